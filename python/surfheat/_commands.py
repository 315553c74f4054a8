"""The program's commands, as functions."""

from __future__ import annotations

import dataclasses
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import PathLike, optional_path, path_of, plain
from ._calls import ProgressChoice, call
from ._config import Config, Overrides, case_of
from ._errors import BadInput
from ._images import as_image
from ._result import Result
from ._surface import Labels, Surface, surface_options


def _run_options(output: PathLike | None, resume: bool, overwrite: bool) -> dict[str, Any]:
    # A result must still find its folder after a change of the working directory.
    folder = optional_path("output", output)
    return plain({"output": folder and folder.absolute(), "resume": resume, "overwrite": overwrite})


def run(
    config: Config,
    *,
    set: Overrides = None,
    output: PathLike | None = None,
    resume: bool = False,
    overwrite: bool = False,
    backend: str | None = None,
    threads: int | None = None,
    progress: ProgressChoice = None,
) -> Result:
    """Simulates a config.

    Parameters
    ----------
    config
        A TOML file, or a dict of the same shape. In a dict, "geometry" or its "file" may be a
        `Surface` or an image. Any value may be an array with a number for each vertex or triangle,
        a region an array of True and False, and a list or a table an array.
    set
        Settings that replace the config's, by dotted key: `{"time.end": 60}`.
    output
        A folder for the result, as the command writes it. Without one, nothing is written.
    resume
        Go on from the result in `output`, or to a later end.
    overwrite
        Replace an unfinished result in `output`.
    """
    case, options = case_of(config, set), _run_options(output, resume, overwrite)
    handle = call(lambda context: _core.run(case, options, context), backend, threads, progress)
    return Result(handle)._opened()


def check(
    config: Config,
    *,
    set: Overrides = None,
    output: PathLike | None = None,
    backend: str | None = None,
    threads: int | None = None,
) -> str:
    """Checks all that `run` would before its first step, and returns the plan. Writes nothing."""
    case, options = case_of(config, set), _run_options(output, False, False)
    return call(lambda context: _core.check(case, options, context), backend, threads)


def view_factors(
    config: Config,
    *,
    set: Overrides = None,
    backend: str | None = None,
    threads: int | None = None,
) -> dict[str, dict[str, float]]:
    """The view factors between the config's regions, as `factors[FROM][TO]`.

    They are from the sides that radiate, and TO may also be "surroundings".
    """
    case = case_of(config, set)
    report = json.loads(call(lambda context: _core.view_factors(case, context), backend, threads))
    factors: dict[str, dict[str, float]] = report["factors"]
    return factors


class Sweep(dict[str, NDArray[Any]]):
    """The columns of sweep.csv, by name, with a row for each case. `pandas.DataFrame` takes it.

    They are "name", the swept keys, "status", the last row of each history, "misfit" and "error".
    """

    _results: list[Result | None]

    def result(self, case: int | str) -> Result:
        """The whole result of a case, by its row or its name."""
        names = self["name"].tolist()
        if case not in names and case not in range(-len(names), len(names)):
            raise BadInput(f"there is no case {case!r} among the {len(names)}")
        row = names.index(case) if isinstance(case, str) else int(case)
        result = self._results[row]
        if result is None:
            cause = self["error"][row] or "give the sweep an output, or keep_results=True"
            raise BadInput(f"{names[row]} has no result: {cause}")
        return result._opened()


def _swept_column(texts: list[str]) -> NDArray[Any]:
    """Numbers if all are, with NaN where a case keeps the config's own."""
    try:
        return np.array([float(text or "nan") for text in texts])
    except ValueError:
        return np.array(texts)


def sweep(
    config: Config,
    *,
    set: Overrides = None,
    output: PathLike | None = None,
    resume: bool = False,
    overwrite: bool = False,
    check: bool = False,
    keep_results: bool = False,
    backend: str | None = None,
    threads: int | None = None,
    progress: ProgressChoice = None,
) -> Sweep:
    """Runs every case of a config's "sweep", such as `{"material.conductivity": [0.4, 0.5]}`.

    The options are those of `run`. A case that fails is a warning, and has its cause in the column
    "error". With `check`, the cases are only checked. Without an `output`, only the table is kept,
    unless `keep_results` is true.
    """
    case = case_of(config, set)
    options = _run_options(output, resume, overwrite)
    options |= plain({"check": check, "keep_results": keep_results})
    keys, cases = call(
        lambda context: _core.sweep(case, options, context), backend, threads, progress
    )
    names, statuses, settings, columns, numbers, misfits, errors, results = zip(*cases, strict=True)
    table = Sweep(name=np.array(names))
    for key, texts in zip(keys, zip(*settings, strict=True), strict=True):
        table["sweep.time" if key == "time" else key] = _swept_column(list(texts))
    table["status"] = np.array(statuses)
    for column in () if any(columns) else ("time", "min", "max", "mean", "energy"):
        table[column] = np.full(len(cases), np.nan)
    for row, (own_columns, own_numbers) in enumerate(zip(columns, numbers, strict=True)):
        for column, number in zip(own_columns, own_numbers, strict=True):
            if column not in table:
                table[column] = np.full(len(cases), np.nan)
            table[column][row] = number
    table["misfit"] = np.array(misfits, dtype=float)
    table["error"] = np.array(errors)
    table._results = [handle and Result(handle) for handle in results]
    return table


@dataclasses.dataclass(frozen=True)
class Fit:
    """What `fit` has found. Each parameter is in its own unit."""

    #: The best value of each parameter, by name.
    values: dict[str, float]
    #: Its 95% interval.
    intervals: dict[str, tuple[float, float]]
    #: The root mean square distance between the best run and the measured curves.
    misfit: float
    #: What fit.json holds.
    report: dict[str, Any] = dataclasses.field(repr=False)
    #: For each measured curve, its "time", and the "measured" and the "fitted" values then.
    curves: list[dict[str, NDArray[np.float64]]] = dataclasses.field(repr=False)
    #: The best run.
    result: Result = dataclasses.field(repr=False)
    #: The data with the fit, as the text of an SVG. A notebook shows it.
    plot: str = dataclasses.field(repr=False)

    def _repr_svg_(self) -> str:
        return self.plot


def fit(
    config: Config,
    *,
    set: Overrides = None,
    output: PathLike | None = None,
    overwrite: bool = False,
    backend: str | None = None,
    threads: int | None = None,
    progress: ProgressChoice = None,
) -> Fit:
    """Fits the parameters in a config's "fit", such as `{"D": [0.01, 10]}`, to its "measured".

    The options are those of `run`. A parameter that ends on a bound, or that cannot be told from
    another, is a warning.
    """
    case, options = case_of(config, set), _run_options(output, False, overwrite)
    parameters, curves, misfit, text, plot, handle = call(
        lambda context: _core.fit(case, options, context), backend, threads, progress
    )
    keys = ("time", "measured", "fitted")
    return Fit(
        values={name: value for name, value, _, _ in parameters},
        intervals={name: (low, high) for name, _, low, high in parameters},
        misfit=misfit,
        report=json.loads(text),
        curves=[dict(zip(keys, map(np.array, curve), strict=True)) for curve in curves],
        result=Result(handle)._opened(),
        plot=plot,
    )


def _result(name: str, result: Result | PathLike) -> _core.Result:
    return result._handle if isinstance(result, Result) else _core.Result(path_of(name, result))


def compare(
    a: Result | PathLike,
    b: Result | PathLike,
    *,
    field: str | None = None,
    time: float | None = None,
    max_distance: float | None = None,
    coordinates: str | None = None,
    output: PathLike | None = None,
    picture: PathLike | None = None,
    view: str | None = None,
    backend: str | None = None,
    threads: int | None = None,
) -> dict[str, Any]:
    """Measures a - b at the vertices of `a`, and returns what `surfheat compare --json` prints.

    Its "rms" and "max" are the greatest over the frames, and "frames" has each. The two may have
    different meshes and units. `output` is a folder for the difference, and `picture` a .png.
    """
    first, second = _result("a", a), _result("b", b)
    options = plain({"field": field, "time": time, "max_distance": max_distance, "view": view})
    options["coordinates"] = coordinates
    options["output"] = optional_path("output", output)
    options["picture"] = optional_path("picture", picture)
    report: dict[str, Any] = json.loads(
        call(lambda context: _core.compare(first, second, options, context), backend, threads)
    )
    return report


def _input(source: Any) -> Any:
    if isinstance(source, Surface):
        return source._mesh
    if isinstance(source, Result):
        return source._handle
    image = as_image(source)
    return image._load() if image else path_of("source", source)


def info(source: Any) -> dict[str, Any]:
    """Describes a mask, a mesh or a result, in a file or in memory, as `surfheat info --json`."""
    subject = _input(source)
    report: dict[str, Any] = json.loads(call(lambda context: _core.info(subject, context)))
    return report


def convert(
    source: Any,
    output: PathLike,
    *,
    labels: Labels = None,
    each_label: bool = False,
    threshold: float | None = None,
    spacing: ArrayLike | None = None,
    smooth: bool | None = None,
    open: bool | None = None,
    group: str | None = None,
    largest: bool = False,
    max_edge: float | None = None,
    max_triangles: int | None = None,
    join_tolerance: float | None = None,
    unit: str | None = None,
    space: str | None = None,
    coordinates: str | None = None,
    time: float | None = None,
    ascii: bool = False,
    field: str | None = None,
    surface: PathLike | None = None,
    threads: int | None = None,
) -> list[Path]:
    """Makes a mesh file of a mask, a mesh or a result, and returns the files that it wrote.

    The options are the flags of `surfheat convert`. With `each_label`, "{label}" in `output`
    stands for each label's name.
    """
    subject, file = _input(source), path_of("output", output)
    options = surface_options(
        {"labels": labels, "each_label": each_label, "threshold": threshold, "spacing": spacing}
        | {"smooth": smooth, "open": open, "group": group, "largest": largest}
        | {"max_edge": max_edge, "max_triangles": max_triangles, "join_tolerance": join_tolerance}
        | {"unit": unit, "space": space, "coordinates": coordinates, "time": time}
        | {"ascii": ascii, "field": field, "surface": optional_path("surface", surface)}
    )
    return call(lambda context: _core.convert(subject, file, options, context), threads=threads)


def smooth(
    surface: PathLike,
    data: PathLike,
    output: PathLike,
    *,
    fwhm: float | None = None,
    sigma: float | None = None,
    roi: PathLike | None = None,
    backend: str | None = None,
    threads: int | None = None,
    progress: ProgressChoice = None,
) -> None:
    """Smooths a file of per-vertex data into another. `Surface.smooth` takes arrays."""
    mesh, source, file = (
        path_of("surface", surface),
        path_of("data", data),
        path_of("output", output),
    )
    options = plain({"fwhm": fwhm, "sigma": sigma, "roi": optional_path("roi", roi)})
    call(
        lambda context: _core.smooth(mesh, source, file, options, context),
        backend,
        threads,
        progress,
    )


def init(geometry: PathLike) -> str:
    """A commented config in TOML that suits a mask or a mesh, to start from."""
    file = path_of("geometry", geometry)
    return call(lambda context: _core.init(file, context))


def phantom(path: PathLike) -> Path:
    """Writes the examples' mask, a kidney (label 1) and its adrenal gland (2). Returns `path`."""
    file = path_of("path", path)
    call(lambda context: _core.phantom(file, context))
    return file
