"""What a run has found."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Floats, PathLike, floats, is_path, name_of, optional_path, path_of, plain
from ._calls import call
from ._errors import BadInput
from ._images import as_image
from ._pictures import THUMBNAIL, Picture, draw
from ._surface import Surface


class Result:
    """The frames, the history and the summary of a run, from `run` or `Result.read`.

    `result["temperature"]` has the shape (times, vertices), and so has a species, by its name. The
    vertices are those of `surface`. If the run refined its mesh, the first
    `summary["input_vertices"]` are the input's.
    """

    def __init__(self, handle: _core.Result) -> None:
        if not isinstance(handle, _core.Result):
            raise BadInput("a Result comes from `run`, or from `Result.read(path)`")
        self._handle = handle

    @classmethod
    def read(cls, path: PathLike) -> Result:
        """Opens a result's folder, or its .vtkhdf, .xdmf or .pvd. Fields are read on demand."""
        return cls(_core.Result(path_of("path", path).absolute()))._opened()

    def _opened(self) -> Result:
        """A folder's frames are those that it has now."""
        self._handle.times()
        return self

    @property
    def path(self) -> Path | None:
        """Where it is stored. None for one in memory."""
        return self._handle.path()

    @cached_property
    def times(self) -> Floats:
        """Of the frames, in seconds. A steady state has one frame, at 0."""
        times = self._handle.times()
        times.flags.writeable = False
        return times

    @property
    def fields(self) -> list[str]:
        """The names of the arrays that change with time."""
        return self._handle.field_names()

    @cached_property
    def surface(self) -> Surface:
        """What the run computed on. Its `point_data` has "vertex_area" and "heat_capacity"."""
        return Surface._of(self._handle.surface())

    @cached_property
    def history(self) -> dict[str, Floats]:
        """The columns of history.csv, by name: "time", "max", "probe:tip", "u.mean" and so on."""
        columns = self._handle.history().T.copy()
        return dict(zip(self._handle.history_columns(), columns, strict=True))

    @cached_property
    def summary(self) -> dict[str, Any]:
        """summary.json. It is empty while the run goes on, and after it was killed."""
        return json.loads(self._handle.summary()) or {}

    def __getitem__(self, name: str) -> Floats:
        """A field at all times. In memory that is no copy, and cannot be written to."""
        name_of("field", name)
        return call(lambda context: self._handle.all_frames(name, context))

    def __contains__(self, name: object) -> bool:
        return name in self.fields

    def field(
        self, name: str | None = None, *, time: float | None = None, frame: int | None = None
    ) -> Floats:
        """A field at the frame nearest to `time`, or with that index. By default, the last.

        Without a name it is the temperature, or else the first species.
        """
        return self._handle.one_frame(self._name(name), self._frame(time, frame))

    @cached_property
    def _cells(self) -> Floats:
        return self._handle.cells()

    @cached_property
    def cell_points(self) -> Floats:
        """Where the values of a solid's cells hold: cells by 3. A shell has none."""
        return self._cells[:, :3]

    @cached_property
    def cell_volumes(self) -> Floats:
        """Of a solid's cells, in the geometry's unit, cubed."""
        return self._cells[:, 3]

    def volume_field(
        self, name: str | None = None, *, time: float | None = None, frame: int | None = None
    ) -> Floats:
        """As `field`, in a solid's cells."""
        return self._handle.volume_field(self._name(name), self._frame(time, frame))

    def _name(self, name: str | None) -> str:
        return self.fields[0] if name is None else name_of("field", name)

    def _frame(self, time: float | None, frame: int | None) -> int:
        if time is not None and frame is not None:
            raise BadInput("time and frame both choose a frame; give only one")
        if time is not None:
            seconds = floats("time", time)
            if seconds.ndim:
                raise BadInput("time: expected one number of seconds")
            return call(lambda context: self._handle.frame_at(float(seconds), context))
        count = len(self.times)
        if frame is not None and not (isinstance(frame, Integral) and -count <= frame < count):
            raise BadInput(f"there is no frame {frame!r}: they run from 0 to {count - 1}")
        return (-1 if frame is None else int(frame)) % count

    def surface_at(self, time: float | None = None, *, frame: int | None = None) -> Surface:
        """The surface with one frame's fields among its `point_data`. By default, the last."""
        return Surface._of(self._handle.surface_at(self._frame(time, frame)))

    def to_pyvista(self, time: float | None = None, *, frame: int | None = None) -> Any:
        """One frame as a `pyvista.PolyData`. By default, the last."""
        mesh = self.surface_at(time, frame=frame).to_pyvista()
        mesh.set_active_scalars(self.fields[0])
        return mesh

    def render(
        self,
        path: PathLike | None = None,
        *,
        field: str | None = None,
        time: float | None = None,
        frame: int | None = None,
        view: str | Sequence[float] | None = None,
        size: Sequence[int] | None = None,
        range: Sequence[float] | None = None,
        colormap: str | None = None,
        background: str | None = None,
        title: str | None = None,
        fps: float | None = None,
        slice: str | None = None,
        backend: str | None = None,
        threads: int | None = None,
    ) -> Picture | None:
        """Draws one frame to a .png, or all to a .gif. Without a path it returns the picture.

        Parameters
        ----------
        field
            Any point array. By default the temperature, or else the first species.
        time, frame
            Which frame. By default the last.
        view
            "+x" to "-z", "iso", a side such as "anterior", or (azimuth, elevation) in degrees.
        size
            (width, height) in pixels.
        range
            (low, high): the colour bar's ends.
        colormap
            "inferno", "viridis", "magma", "plasma", "coolwarm" or "grey". With "_r" it is reversed.
        background
            "white", "black", "transparent" or "#RRGGBB".
        slice
            A solid's inside, on a plane such as "z=12.5". "z" alone is the middle.
        """
        what = {"field": field, "time": time, "frame": frame, "fps": fps, "title": title}
        look = {"view": view, "size": size, "range": range, "colormap": colormap, "slice": slice}
        rest = {"background": background, "backend": backend, "threads": threads}
        return draw(self._handle, path, what | look | rest)

    def sample(
        self,
        points: ArrayLike | PathLike | None = None,
        *,
        like: Any = None,
        output: PathLike | None = None,
        field: str | None = None,
        time: float | None = None,
        band: float | None = None,
        fill: float | None = None,
        space: str | None = None,
        result_space: str | None = None,
        coordinates: str | None = None,
        backend: str | None = None,
        threads: int | None = None,
    ) -> NDArray[np.floating[Any]] | None:
        """One frame's values at the nearest place on the surface, as `surfheat sample` gives them.

        Parameters
        ----------
        points
            Shape (n, 3), or a file of points. The result has a value for each.
        like
            In place of points: an image or its path. The result has its grid, indexed [x, y, z],
            with `fill` or NaN for the voxels farther than `band` from the surface.
        output
            A file to write. For an image, nothing is returned then.
        space
            That of the points. By default they are in the result's own coordinates.
        """
        options = plain({"field": field, "time": time, "band": band, "fill": fill})
        options |= {"space": space, "result_space": result_space, "coordinates": coordinates}
        options["output"] = optional_path("output", output)
        if points is not None:
            options["points"] = (
                path_of("points", points) if is_path(points) else floats("points", points)
            )
        if like is not None:
            image = as_image(like)
            options["like"] = image._load(threads) if image else path_of("like", like)
        values, _, voxels = call(
            lambda context: _core.sample(self._handle, options, context), backend, threads
        )
        found: NDArray[np.floating[Any]] | None = values if voxels is None else voxels.T
        return found

    def write(self, path: PathLike, *, time: float | None = None, field: str | None = None) -> None:
        """Writes one frame as a mesh, or a field as per-vertex data, by the extension.

        .func.gii, .shape.gii, .mgh, .mgz, .csv and .npy get every frame unless `time` is given.
        """
        file, options = path_of("path", path), plain({"time": time, "field": field})
        call(lambda context: _core.convert(self._handle, file, options, context))

    def save(self, folder: PathLike, *, overwrite: bool = False) -> None:
        """Writes a result that is in memory to a folder, for ParaView and `Result.read`."""
        place = path_of("folder", folder)
        call(lambda context: self._handle.save(place, bool(overwrite), context))

    def __reduce__(self) -> tuple[Any, ...]:
        return Result._deserialize, (self._handle.serialize(),)

    @classmethod
    def _deserialize(cls, data: bytes) -> Result:
        return cls(_core.Result.deserialize(data))

    def __repr__(self) -> str:
        frames = f"{len(self.times)} frames to {self.times[-1]:g} s"
        when = frames if self.times[-1] > 0 else "one frame"
        return f"<Result of {when}, in {self.path or 'memory'}>"

    def _repr_png_(self) -> bytes:
        return bytes(self.render(size=THUMBNAIL, backend="cpu") or b"")
