"""Imports packages in the order given, and has them read what the others write.

Usage: work.py PACKAGE...
"""

import importlib
import os
import sys
import tempfile
from typing import Any

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

RADIUS, SPACING, END = 10.0, 0.5, 20.0
BALL = (np.sum((np.indices((51, 51, 51)) - 25) ** 2, axis=0) < (RADIUS / SPACING) ** 2).astype("u1")


def assert_is_ball(surface: Any) -> None:
    # A smoothed surface is within half a voxel of the sphere.
    radii = np.linalg.norm(surface.points - 25 * SPACING, axis=1)
    assert_allclose(radii, RADIUS, atol=SPACING / 2)


def simulate(sh: Any) -> Any:
    surface = sh.Surface.from_mask(BALL, spacing=[SPACING] * 3)
    assert_is_ball(surface)
    for name in ("ball.vtp", "ball.vtk"):
        surface.write(name)
        assert_is_ball(sh.Surface.read(name))
    height = surface.points[:, 2] - 25 * SPACING
    config = {
        "geometry": surface,
        "material": {"diffusivity": 1e-6},
        "initial": {"temperature": 300 + height},
        "time": {"end": END, "frames": 2},
    }
    sh.run(config, set={"geometry.refine": False}, output="out")
    result = sh.Result.read("out")
    # The sphere's first harmonic, as nearly as the radius is right.
    expected = 300 + height * np.exp(-2 * END / RADIUS**2)
    assert_allclose(result["temperature"][-1], expected, rtol=0, atol=SPACING / 2)
    result.render("frame.png")
    return result


def work_with_vtk(vtk: Any, sh: Any, result: Any) -> None:
    arrays = importlib.import_module("vtkmodules.util.numpy_support")
    reader = vtk.vtkHDFReader(file_name="out/result.vtkhdf")
    reader.Update()
    points = arrays.vtk_to_numpy(reader.GetOutput().GetPoints().GetData())
    assert_array_equal(points, result.surface.points)
    source = vtk.vtkXMLPolyDataReader(file_name="ball.vtp")
    for writer, name in (vtk.vtkXMLPolyDataWriter, "a.vtp"), (vtk.vtkPolyDataWriter, "a.vtk"):
        writer(file_name=name, input_connection=source.GetOutputPort()).Write()
        assert_is_ball(sh.Surface.read(name))
    image = vtk.vtkImageData(dimensions=BALL.shape, spacing=[SPACING] * 3)
    image.GetPointData().SetScalars(arrays.numpy_to_vtk(BALL.ravel()))
    vtk.vtkXMLImageDataWriter(file_name="ball.vti", input_data=image).Write()
    assert_is_ball(sh.Surface.from_mask("ball.vti", unit="mm"))


def work_with_h5py(h5py: Any, sh: Any, result: Any) -> None:
    with h5py.File("out/result.vtkhdf") as file, h5py.File("copy.vtkhdf", "w") as copy:
        stored = file["VTKHDF/PointData/temperature"][()]
        file.copy("VTKHDF", copy)
        assert_array_equal(stored, sh.Result.read("out")["temperature"].ravel())
    assert_array_equal(sh.Surface.read("copy.vtkhdf").points, result.surface.points)


def work_with_simpleitk(itk: Any, sh: Any, result: Any) -> None:
    image = itk.GetImageFromArray(BALL)
    image.SetSpacing([SPACING] * 3)
    assert_is_ball(sh.Surface.from_mask(image))
    for name in ("ball.nrrd", "ball.dcm", "ball.gipl", "ball.nii.gz"):
        itk.WriteImage(image, name)
        assert_is_ball(sh.Surface.from_mask(name))
    itk.WriteImage(image, "ball.tif", useCompression=True)
    assert_is_ball(sh.Surface.from_mask("ball.tif", spacing=[SPACING] * 3, unit="mm"))
    result.sample(like="ball.nrrd", output="heat.nrrd", fill=300)
    heat = itk.GetArrayFromImage(itk.ReadImage("heat.nrrd"))
    assert_allclose(heat.max(), result["temperature"][-1].max(), rtol=0, atol=SPACING / 2)


def main(names: list[str]) -> None:
    packages = {name: importlib.import_module(name) for name in names}
    sh = packages.pop("surfheat")
    result = simulate(sh)
    jobs = {"vtk": work_with_vtk, "h5py": work_with_h5py, "SimpleITK": work_with_simpleitk}
    for name, package in packages.items():
        jobs[name](package, sh, result)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(sys.argv[1:])
