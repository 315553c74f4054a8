"""Shows each frame of a result in ParaView. Run it with pvpython."""

# ParaView, h5py and VTK's NumPy bridge have no type annotations.
# mypy: disable-error-code="import-not-found, import-untyped, no-untyped-call"

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from history import Row, check_frame, check_times, read_history, require
from paraview import servermanager, simple
from scene import capture, save_picture, show
from vtkmodules.util.numpy_support import vtk_to_numpy


def open_index(path: Path) -> Any:
    # With a relative path, the XDMF reader does not find the HDF5 file.
    name = str(path.resolve())
    if path.suffix == ".xdmf":
        return simple.XDMFReader(FileNames=[name])
    return simple.PVDReader(FileName=name)


def play(path: Path, history: Sequence[Row]) -> None:
    source = open_index(path)
    times = [float(time) for time in np.atleast_1d(source.TimestepValues[:])]
    check_times(path.name, times, history)
    view = show(source, history, (320, 320))
    for row in history:
        pixels = capture(view, row.time)
        covered = (pixels != 255).any(axis=2).mean()
        require(covered > 0.001, f"{path.name} at {row.time} s shows a blank picture")
        # Not updated again, so these are the values that were just drawn.
        arrays = source.GetClientSideObject().GetOutputDataObject(0).GetPointData()
        temperature, area = (
            vtk_to_numpy(arrays.GetArray(name)) for name in ("temperature", "vertex_area")
        )
        check_frame(path.name, temperature, area, row)
    simple.Delete(view)
    version = servermanager.vtkSMProxyManager.GetParaViewSourceVersion()
    print(f"{version} showed all {len(history)} frames of {path.name}")


def main(folder: Path, picture: Path | None) -> None:
    history = read_history(folder)
    indices = [path for path in (folder / "result.xdmf", folder / "result.pvd") if path.exists()]
    require(bool(indices), f"{folder} holds neither result.xdmf nor result.pvd")
    for path in indices:
        play(path, history)
    if picture:
        save_picture(open_index(indices[0]), history, picture)
        print(f"Saved {picture}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]) if len(sys.argv) > 2 else None)
