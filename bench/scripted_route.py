"""Diffusion on a mask's surface, as one would script it without surfheat.

SimpleITK reads the mask, VTK meshes and smooths its largest part, SciPy assembles, and CHOLMOD
factors once for 100 steps of BDF2. It is the baseline of the benchmark's row `command`.
"""

import argparse
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# CHOLMOD asks OpenMP for four threads, which on two cores only get in the way of OpenBLAS's.
os.environ["OMP_THREAD_LIMIT"] = "1"

import numpy as np
import SimpleITK
from numpy.typing import NDArray
from scipy import sparse
from sksparse.cholmod import cholesky
from threadpoolctl import threadpool_limits
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkSMPTools
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkFiltersCore import (
    vtkFlyingEdges3D,
    vtkPolyDataConnectivityFilter,
    vtkWindowedSincPolyDataFilter,
)

Reals = NDArray[np.float64]
Indices = NDArray[np.int32]

STEPS = 100


def largest_surface(image: SimpleITK.Image, threshold: float | None) -> tuple[Reals, Indices]:
    """Points in LPS, and triangles."""
    vtkSMPTools.SetBackend("STDThread")
    vtkSMPTools.Initialize(len(os.sched_getaffinity(0)))
    values = SimpleITK.GetArrayViewFromImage(image)
    # The margin closes the surface at the image's border.
    inside = np.pad(values != 0 if threshold is None else values >= threshold, 1)
    spacing = np.array(image.GetSpacing())
    grid = vtkImageData()
    grid.SetDimensions(inside.shape[::-1])
    grid.SetSpacing(spacing)
    grid.SetOrigin(-spacing)
    grid.GetPointData().SetScalars(numpy_to_vtk(inside.view(np.uint8).ravel()))

    mesher = vtkFlyingEdges3D()
    mesher.SetInputData(grid)
    mesher.SetValue(0, 0.5)
    mesher.ComputeNormalsOff()
    mesher.ComputeScalarsOff()
    # Small parts go first: smoothing shrinks them to points, and CHOLMOD then rejects the matrix.
    largest = vtkPolyDataConnectivityFilter()
    largest.SetInputConnection(mesher.GetOutputPort())
    largest.SetExtractionModeToLargestRegion()
    # As 3D Slicer does by default.
    smoother = vtkWindowedSincPolyDataFilter()
    smoother.SetInputConnection(largest.GetOutputPort())
    smoother.SetNumberOfIterations(40)
    smoother.SetPassBand(0.01)
    smoother.NormalizeCoordinatesOn()
    smoother.Update()

    surface = smoother.GetOutput()
    corners = vtk_to_numpy(surface.GetPolys().GetConnectivityArray())
    is_used = np.bincount(corners, minlength=surface.GetNumberOfPoints()) > 0
    triangles = (np.cumsum(is_used, dtype=np.int32) - 1)[corners].reshape(-1, 3)
    points = vtk_to_numpy(surface.GetPoints().GetData())[is_used]
    return points @ np.reshape(image.GetDirection(), (3, 3)).T + image.GetOrigin(), triangles


def assemble(points: Reals, triangles: Indices, factor: float) -> tuple[Reals, sparse.csc_matrix]:
    """The lumped mass M, and the lower triangle of M + factor K: all that CHOLMOD reads."""
    size = len(points)
    a, b, c = (points[corner] for corner in triangles.T)
    sides = c - b, a - c, b - a
    doubled_area = np.linalg.norm(np.cross(sides[0], sides[1]), axis=1)
    mass = np.bincount(triangles.ravel(), np.repeat(doubled_area / 6, 3), size)

    # Minus half the cotangent at each corner, for the side that faces it.
    dots = [np.einsum("ij,ij->i", sides[k - 2], sides[k - 1]) for k in range(3)]
    entries = (factor * np.array(dots) / (2 * doubled_area)).ravel()
    starts, ends = triangles.T[[1, 2, 0]].ravel(), triangles.T[[2, 0, 1]].ravel()
    diagonal = mass - np.bincount(starts, entries, size) - np.bincount(ends, entries, size)
    places = np.maximum(starts, ends), np.minimum(starts, ends)
    below = sparse.csc_matrix((entries, places), shape=(size, size))
    return mass.astype(np.float64), below + sparse.diags(diagonal, format="csc")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mask", type=Path)
    parser.add_argument("--threshold", type=float, help="voxels at or above this; else all but 0")
    parser.add_argument("--duration", type=float, default=100, help="in mm^2")
    parser.add_argument("--report", type=Path, help="write the seconds by phase, as JSON")
    parser.add_argument(
        "--save", type=Path, help="write x, y, z, and the first and last field, as raw float64"
    )
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    seconds = {}

    @contextmanager
    def phase(name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        seconds[name] = time.perf_counter() - start

    with phase("mesh"):
        points, triangles = largest_surface(
            SimpleITK.ReadImage(str(arguments.mask)), arguments.threshold
        )
    with phase("assemble"):
        # Starting with previous = current loses half a step.
        step = arguments.duration / (STEPS - 0.5)
        mass, matrix = assemble(points, triangles, 2 / 3 * step)
        x, y, z = points.T
        initial = np.sin(x / 10) * np.cos(y / 13) + np.sin(z / 16)
    with phase("factor"):
        solve = cholesky(matrix)
    # The blocks of a solve are too small to share out.
    with phase("step"), threadpool_limits(1, "blas"):
        previous = current = initial
        for _ in range(STEPS):
            previous, current = current, solve(mass * (4 * current - previous) / 3)

    if arguments.report:
        arguments.report.write_text(json.dumps({"seconds": seconds}), encoding="utf-8")
    if arguments.save:
        np.column_stack([points, initial, current]).tofile(arguments.save)


if __name__ == "__main__":
    main()
