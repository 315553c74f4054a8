"""Reads each frame of a result.vtkhdf with VTK, and compares it with the raw HDF5 data."""

# ParaView, h5py and VTK's NumPy bridge have no type annotations.
# mypy: disable-error-code="import-not-found, import-untyped, no-untyped-call"

import sys
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from history import check_frame, check_times, read_history, require
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkVersion
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline
from vtkmodules.vtkIOHDF import vtkHDFReader


def require_same(label: str, array: Any, raw: Any) -> None:
    require(array is not None, f"VTK did not read {label}")
    same = np.array_equal(vtk_to_numpy(array), raw, equal_nan=True)
    require(same, f"VTK's {label} differs from the stored one")


def compare_step(mesh: Any, root: Any, step: int) -> None:
    require_same("Points", mesh.GetPoints().GetData(), root["Points"][:])
    polygons = mesh.GetPolys()
    require_same("Offsets", polygons.GetOffsetsArray(), root["Polygons/Offsets"][:])
    require_same(
        "Connectivity",
        polygons.GetConnectivityArray(),
        root["Polygons/Connectivity"][:],
    )
    for section, arrays, count in (
        ("PointData", mesh.GetPointData(), mesh.GetNumberOfPoints()),
        ("CellData", mesh.GetCellData(), mesh.GetNumberOfCells()),
    ):
        for name, stored in root[section].items():
            # From the array's length, so as not to trust the offsets that VTK goes by.
            first = 0 if len(stored) == count else step * count
            raw = stored[first : first + count]
            require_same(f"{name} of frame {step}", arrays.GetArray(name), raw)


def main(folder: Path) -> None:
    version = (vtkVersion.GetVTKMajorVersion(), vtkVersion.GetVTKMinorVersion())
    require(version >= (9, 3), "time steps in VTKHDF need VTK 9.3 or later")
    history = read_history(folder)
    path = folder / "result.vtkhdf"
    reader: Any = vtkHDFReader()
    reader.SetFileName(str(path))
    reader.UpdateInformation()
    key = vtkStreamingDemandDrivenPipeline.TIME_STEPS()
    check_times(path.name, reader.GetOutputInformation(0).Get(key) or (), history)
    with h5py.File(path, "r") as file:
        for step, row in enumerate(history):
            reader.UpdateTimeStep(row.time)
            mesh = reader.GetOutputDataObject(0)
            compare_step(mesh, file["VTKHDF"], step)
            temperature, area = (
                vtk_to_numpy(mesh.GetPointData().GetArray(name))
                for name in ("temperature", "vertex_area")
            )
            check_frame(path.name, temperature, area, row)
    print(f"VTK {vtkVersion.GetVTKVersion()} read all {len(history)} frames of {path.name} exactly")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
