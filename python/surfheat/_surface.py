"""A triangle mesh, and what can be computed on it without a config."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import (
    Floats,
    PathLike,
    floats,
    is_path,
    name_of,
    numbers,
    path_of,
    plain,
    whole_numbers,
)
from ._calls import ProgressChoice, call
from ._errors import BadInput
from ._gpu import exported_floats, is_on_gpu, like
from ._images import Image, as_image
from ._pictures import THUMBNAIL, Picture, draw

if TYPE_CHECKING:
    import scipy.sparse

Labels: TypeAlias = int | str | Iterable[int | str] | None
Arrays: TypeAlias = Mapping[str, ArrayLike] | None


class Group(NamedTuple):
    """A named part of a mesh file: the indices of its triangles, and its edges' two vertices."""

    triangles: NDArray[np.int32]
    edges: NDArray[np.int32]


class Surface:
    """A triangle mesh with its arrays. It never changes, so it keeps its set-up between calls.

    Parameters
    ----------
    points
        Shape (vertices, 3).
    triangles
        Shape (triangles, 3): indices of points, from 0.
    unit
        What the coordinates measure: "m", "cm", "mm", "um", "nm" or "in". A run needs it.
    space
        "lps" or "ras". It is needed only to meet an image.
    point_data, cell_data
        By name: a number or a row for each vertex, or for each triangle. A config uses one as
        `{"array": name}`. Integers count as labels.
    """

    def __init__(
        self,
        points: ArrayLike,
        triangles: ArrayLike,
        unit: str | None = None,
        *,
        space: str | None = None,
        point_data: Arrays = None,
        cell_data: Arrays = None,
    ) -> None:
        self._mesh = _core.SurfaceMesh.make(
            floats("points", points),
            whole_numbers("triangles", triangles),
            {"unit": unit, "space": space},
        )
        if point_data is not None or cell_data is not None:
            self._mesh = self.with_data(point_data, cell_data)._mesh

    @classmethod
    def _of(cls, mesh: _core.SurfaceMesh) -> Surface:
        surface = cls.__new__(cls)
        surface._mesh = mesh
        return surface

    @classmethod
    def _read(cls, source: Any, options: dict[str, Any], threads: int | None) -> Surface:
        options = surface_options(options)
        return cls._of(
            call(lambda context: _core.read_surface(source, options, context), threads=threads)
        )

    @classmethod
    def read(
        cls,
        path: PathLike,
        *,
        unit: str | None = None,
        space: str | None = None,
        group: str | None = None,
        coordinates: str | None = None,
        time: float | None = None,
        threads: int | None = None,
    ) -> Surface:
        """Reads a mesh in the file's own vertex order, or a result's frame at `time`.

        `unit` and `space` name the coordinates, and never move them. `group` takes only the
        triangles of that group. `coordinates` is "scanner" or "tkr", for a cortex that leaves it
        open.
        """
        options = {"unit": unit, "space": space, "group": group, "coordinates": coordinates}
        return cls._read(path_of("path", path), options | {"time": time}, threads)

    @classmethod
    def from_mask(
        cls,
        mask: Any,
        labels: Labels = None,
        *,
        threshold: float | None = None,
        spacing: ArrayLike | None = None,
        unit: str | None = None,
        space: str | None = None,
        smooth: bool = True,
        open: bool = False,
        largest: bool = False,
        threads: int | None = None,
    ) -> Surface:
        """The surface of a mask, in physical coordinates.

        Parameters
        ----------
        mask
            A path, an array indexed [x, y, z], an `Image`, or one of nibabel, SimpleITK or ITK.
        labels
            Numbers or segments' names, whose union is taken. By default, all that is not 0.
        threshold
            In place of labels: take the voxels at or above it.
        spacing
            A voxel's size along x, y and z. An array needs it to be run on. For an image, it
            replaces the image's own.
        unit
            Of the spacing. By default the image's own, and for an array "mm".
        space
            "lps", the default, or "ras": what the surface's coordinates are to be in.
        smooth
            Whether to remove the voxels' staircase. That keeps the volume.
        open
            Whether to leave the surface open where the image's border cuts it.
        largest
            Whether to keep only the part of greatest area.
        """
        source: Any
        if is_path(mask):
            source = path_of("mask", mask)
        elif image := as_image(mask):
            source = image._load(threads)
        else:
            source = Image(
                mask, spacing=spacing, space=space, unit="mm" if unit is None else unit
            )._load(threads)
            spacing = unit = None
        options = {"labels": labels, "threshold": threshold, "spacing": spacing, "unit": unit}
        shaping = {"space": space, "smooth": smooth, "open": open, "largest": largest}
        return cls._read(source, options | shaping, threads)

    @property
    def points(self) -> Floats:
        """Shape (vertices, 3). It cannot be written to."""
        return self._mesh.points()

    @property
    def triangles(self) -> NDArray[np.int32]:
        """Shape (triangles, 3). It cannot be written to."""
        return self._mesh.triangles()

    @property
    def unit(self) -> str | None:
        """What the coordinates measure, if that is known."""
        return self._mesh.unit()

    @property
    def space(self) -> str | None:
        """Either "lps" or "ras", if that is known."""
        return self._mesh.space()

    @property
    def point_data(self) -> Mapping[str, NDArray[Any]]:
        """The vertices' arrays, by name. `with_data` adds to them."""
        return self._data(on_triangles=False)

    @property
    def cell_data(self) -> Mapping[str, NDArray[Any]]:
        """The triangles' arrays, by name."""
        return self._data(on_triangles=True)

    @property
    def groups(self) -> dict[str, Group]:
        """The file's named parts. A config selects one as `{"group": name}`."""
        return {name: Group(*members) for name, members in self._mesh.groups().items()}

    def _data(self, on_triangles: bool) -> Mapping[str, NDArray[Any]]:
        arrays = {}
        for name, values, is_on_triangles, is_labels in self._mesh.data():
            if is_on_triangles == on_triangles:
                arrays[name] = values.astype(np.int64) if is_labels else values
                arrays[name].flags.writeable = False
        return MappingProxyType(arrays)

    def with_data(self, point_data: Arrays = None, cell_data: Arrays = None) -> Surface:
        """A new surface that has these arrays too, in place of any with the same names."""
        data = []
        for kind, arrays in (("point_data", point_data), ("cell_data", cell_data)):
            if arrays is not None and not hasattr(arrays, "items"):
                raise BadInput(f"{kind}: expected a dict of arrays by name")
            for name, values in () if arrays is None else arrays.items():
                array = numbers(name_of(kind, name), values)
                is_labels = array.dtype.kind != "f"
                data.append((name, floats(name, array), kind == "cell_data", is_labels))
        return self._of(self._mesh.with_data(data))

    def remesh(
        self,
        *,
        max_edge: float | None = None,
        max_triangles: int | None = None,
        largest: bool = False,
        threads: int | None = None,
    ) -> Surface:
        """A new surface, with the arrays and groups carried over.

        It is refined until no edge is longer than `max_edge`, or decimated to `max_triangles`.
        `largest` keeps only the part of greatest area.
        """
        options = {"max_edge": max_edge, "max_triangles": max_triangles, "largest": largest}
        return self._read(self._mesh, options, threads)

    def write(self, path: PathLike, *, ascii: bool = False) -> None:
        """Writes the mesh format that the extension names, whole or not at all."""
        file = path_of("path", path)
        call(lambda context: _core.convert(self._mesh, file, {"ascii": ascii}, context))

    @cached_property
    def _laplacian(self) -> tuple[Floats, NDArray[np.int32], NDArray[np.int64], Floats]:
        return call(self._mesh.laplacian)

    def stiffness(self) -> scipy.sparse.csr_array:
        """K in M du/dt = -D K u: symmetric and positive semi-definite, with rows that sum to 0.

        It is a run's own operator: cotangent weights on the intrinsic Delaunay triangulation.
        Vertices that lie at one point share their weights evenly.
        """
        import scipy.sparse

        values, columns, starts, mass = self._laplacian
        # Most sparse solvers take only indices of 32 bits.
        rows = starts.astype(np.int32) if starts[-1] < 2**31 else starts
        return scipy.sparse.csr_array((values, columns, rows), (mass.size, mass.size), copy=True)

    def mass(self) -> Floats:
        """The diagonal of M: the area that each vertex stands for, in the unit squared."""
        return self._laplacian[3].copy()

    def diffuse(
        self,
        values: ArrayLike,
        diffusivity: ArrayLike,
        times: ArrayLike,
        *,
        backend: str | None = None,
        threads: int | None = None,
        progress: ProgressChoice = None,
    ) -> Floats:
        """Diffuses values over the surface, with no flow across its rim.

        It is exact in time, to about 1e-10 of the values' span, on the mesh as it is. `run` also
        controls the error from the mesh. A second call costs only its steps. With a diffusivity
        that varies, or with parts that must be bonded, each column is a whole run, to 1e-8.

        Parameters
        ----------
        values
            Those at time 0, of shape (vertices,) or (vertices, columns). A NaN is a hole: it
            stays, and nothing flows to it.
        diffusivity
            In the surface's unit squared a second: one number, or one for each vertex or triangle.
        times
            In seconds, in any order.

        Returns
        -------
        Shape (times, vertices) or (times, vertices, columns). A single number for `times` gives
        the shape of `values`. For values of CuPy or PyTorch on a GPU, it is such an array too.
        """
        on_gpu = is_on_gpu(values)
        start = exported_floats("values", values) if on_gpu else floats("values", values)
        rates = np.atleast_1d(floats("diffusivity", diffusivity))
        when = floats("times", times)
        if when.ndim > 1:
            raise BadInput(f"times: expected a number or a list, not the shape {when.shape}")
        frames = call(
            lambda context: self._mesh.diffuse(start, rates, when.reshape(-1).tolist(), context),
            backend,
            threads,
            progress,
        )
        frames = like(values, frames) if on_gpu else frames
        return frames if when.ndim else frames[0]

    def smooth(
        self,
        columns: ArrayLike,
        fwhm: float | None = None,
        *,
        sigma: float | None = None,
        roi: ArrayLike | PathLike | None = None,
        backend: str | None = None,
        threads: int | None = None,
        progress: ProgressChoice = None,
    ) -> NDArray[np.floating[Any]]:
        """Smooths each column along the surface, with a Gaussian of that width.

        Parameters
        ----------
        columns
            Shape (vertices,) or (vertices, columns). The result has the same, in float32 if they
            are, and else in float64. A NaN stays, and has no part in its neighbours. For an array
            of CuPy or PyTorch on a GPU, the result is one too.
        fwhm, sigma
            One of the two, in the surface's unit.
        roi
            The vertices that take part: true or above 0 for each, their indices, or a file. The
            others keep their values.
        """
        if on_gpu := is_on_gpu(columns):
            data = exported_floats("columns", columns, keeps_single=True)
        else:
            data = numbers("columns", columns)
            is_single = data.dtype.kind == "f" and data.itemsize == 4
            data = floats("columns", data, np.float32 if is_single else np.float64)
        options = plain({"fwhm": fwhm, "sigma": sigma}) | {"roi": self._roi(roi)}
        smoothed: NDArray[np.floating[Any]] = call(
            lambda context: self._mesh.smooth(data, options, context), backend, threads, progress
        )
        return like(columns, smoothed) if on_gpu else smoothed

    def _roi(self, roi: Any) -> Any:
        if roi is None or is_path(roi):
            return roi and path_of("roi", roi)
        array = numbers("roi", roi)
        count = len(self.points)
        # Indices are all different, which the values of a mask or of labels never are.
        if array.dtype.kind not in "iu" or array.ndim != 1 or np.unique(array).size < array.size:
            return floats("roi", array)
        if array.size and (array.min() < 0 or array.max() >= count):
            raise BadInput(f"roi: an index is not that of one of the {count} vertices")
        inside = np.zeros(count)
        inside[array] = 1
        return inside

    def render(
        self,
        path: PathLike | None = None,
        *,
        values: ArrayLike | str | None = None,
        name: str = "values",
        view: str | Sequence[float] | None = None,
        size: Sequence[int] | None = None,
        range: Sequence[float] | None = None,
        colormap: str | None = None,
        background: str | None = None,
        title: str | None = None,
        backend: str | None = None,
    ) -> Picture | None:
        """Draws the surface to a .png, or without a path returns the picture.

        `values` colours it: one for each vertex, with `name` beside the colour bar, or the name
        of one of `point_data`. The other options are those of `Result.render`.
        """
        surface, field = self, values
        if values is not None and not isinstance(values, str):
            surface, field = self.with_data({name: values}), name
        look = {"view": view, "size": size, "range": range, "colormap": colormap, "title": title}
        options = look | {"field": field, "background": background, "backend": backend}
        return draw(_core.Result.of_surface(surface._mesh), path, options)

    def to_pyvista(self) -> Any:
        """A `pyvista.PolyData` with copies of the points, the triangles and the arrays."""
        import pyvista

        mesh = pyvista.PolyData.from_regular_faces(self.points.copy(), self.triangles, deep=True)
        for own, theirs in ((self.point_data, mesh.point_data), (self.cell_data, mesh.cell_data)):
            for name, values in own.items():
                theirs[name] = values.copy()
        return mesh

    def __reduce__(self) -> tuple[Any, ...]:
        return Surface._deserialize, (self._mesh.serialize(),)

    @classmethod
    def _deserialize(cls, data: bytes) -> Surface:
        return cls._of(_core.SurfaceMesh.deserialize(data))

    def __repr__(self) -> str:
        facts = [f"{len(self.points)} vertices", f"{len(self.triangles)} triangles"]
        return f"<Surface of {', '.join(filter(None, [*facts, self.unit, self.space]))}>"

    def _repr_png_(self) -> bytes:
        return bytes(self.render(size=THUMBNAIL, backend="cpu") or b"")


def surface_options(options: dict[str, Any]) -> dict[str, Any]:
    """With one label as a list, and with whole numbers for labels such as 5.0."""
    options = plain(options)
    if (labels := options.get("labels")) is not None:
        is_one = isinstance(labels, str) or not isinstance(labels, Iterable)
        each = [_label(label) for label in ([labels] if is_one else labels)]
        if not each:
            raise BadInput("labels: expected at least one; without it, every non-zero voxel counts")
        options["labels"] = each
    if options.get("join_tolerance") is False:
        options["join_tolerance"] = -1
    return options


def _label(label: Any) -> Any:
    label = label.item() if isinstance(label, np.generic) else label
    return int(label) if isinstance(label, float) and label.is_integer() else label
