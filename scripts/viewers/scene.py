"""Draws a result's temperature in ParaView."""

# ParaView, h5py and VTK's NumPy bridge have no type annotations.
# mypy: disable-error-code="import-not-found, import-untyped, no-untyped-call"

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from history import Row
from numpy.typing import NDArray
from paraview import simple
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkIOImage import vtkPNGWriter

Pixels = NDArray[np.uint8]

INK = [0.1, 0.1, 0.1]
PANEL_COUNT = 4
# Drawn at twice the final size, then averaged, which smooths edges and text.
PANEL_SIZE = (560, 600)
LEGEND_WIDTH = 200


def aim_camera(view: Any, source: Any, time: float) -> None:
    """Looks at the hottest point, with z up."""
    source.UpdatePipeline(time)
    mesh = source.GetClientSideObject().GetOutputDataObject(0)
    points = vtk_to_numpy(mesh.GetPoints().GetData())
    temperature = vtk_to_numpy(mesh.GetPointData().GetArray("temperature"))
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    radius = float(np.linalg.norm(points - centre, axis=1).max())
    # The tilt keeps a flat mesh from being seen edge on.
    direction = (points[np.nanargmax(temperature)] - centre) / radius + [0.1, -0.2, 0.3]
    view.CameraParallelProjection = 1
    view.CameraFocalPoint = centre.tolist()
    view.CameraPosition = (centre + 4 * radius * direction / np.linalg.norm(direction)).tolist()
    view.CameraViewUp = [0, 0, 1]
    view.CameraParallelScale = 1.1 * radius


def show(source: Any, history: Sequence[Row], size: tuple[int, int]) -> Any:
    """A new view on white, with one colour scale for all frames."""
    simple._DisableFirstRenderCameraReset()
    view = simple.CreateRenderView()
    view.ViewSize = list(size)
    view.UseColorPaletteForBackground = 0
    view.Background = [1, 1, 1]
    view.OrientationAxesVisibility = 0
    display = simple.Show(source, view)
    simple.ColorBy(display, ("POINTS", "temperature"))
    display.Ambient = 0.35
    display.Diffuse = 0.8
    colours = simple.GetColorTransferFunction("temperature")
    colours.ApplyPreset("Plasma (matplotlib)", True)
    colours.AutomaticRescaleRangeMode = "Never"
    colours.RescaleTransferFunction(
        min(row.low for row in history), max(row.high for row in history)
    )
    aim_camera(view, source, max(history, key=lambda row: row.high).time)
    return view


def capture(view: Any, time: float) -> Pixels:
    """Rows of RGB pixels, from the bottom up."""
    view.ViewTime = time
    simple.Render(view)
    image = view.SMProxy.CaptureWindow(1)
    width, height, _ = image.GetDimensions()
    pixels = vtk_to_numpy(image.GetPointData().GetScalars())
    return np.array(pixels, dtype=np.uint8).reshape(height, width, -1)[:, :, :3]


def capture_legend(view: Any, time: float) -> Pixels:
    bar = simple.GetScalarBar(simple.GetColorTransferFunction("temperature"), view)
    bar.Title, bar.ComponentTitle = "temperature", ""
    bar.TitleColor = bar.LabelColor = INK
    bar.TitleFontSize = bar.LabelFontSize = 28
    bar.RangeLabelFormat = bar.LabelFormat = "%.4g"
    bar.AddRangeLabels = 0
    bar.WindowLocation = "Any Location"
    bar.Position = [0.04, 0.15]
    bar.ScalarBarLength = 0.7
    bar.ScalarBarThickness = 28
    bar.Visibility = 1
    # Looking away from the mesh leaves the bar alone in the picture.
    view.CameraFocalPoint = (
        2 * np.array(view.CameraPosition[:]) - view.CameraFocalPoint[:]
    ).tolist()
    return capture(view, time)[:, :LEGEND_WIDTH]


def write_png(pixels: Pixels, path: Path) -> None:
    height, width, _ = pixels.shape
    image = vtkImageData()
    image.SetDimensions(width, height, 1)
    image.GetPointData().SetScalars(numpy_to_vtk(pixels.reshape(-1, 3), deep=True))
    writer = vtkPNGWriter()
    writer.SetInputData(image)
    writer.SetFileName(str(path))
    writer.SetCompressionLevel(9)
    writer.Write()


def save_picture(source: Any, history: Sequence[Row], path: Path) -> None:
    """A few frames side by side, closer together at the start, where diffusion is fastest."""
    smooth = simple.GenerateSurfaceNormals(Input=simple.ExtractSurface(Input=source))
    smooth.Splitting = 0
    view = show(smooth, history, PANEL_SIZE)
    caption = simple.Text()
    style = simple.Show(caption, view)
    style.Color, style.FontSize, style.WindowLocation = INK, 32, "Lower Center"
    shares = np.linspace(0, 1, PANEL_COUNT) ** 2
    panels = []
    for frame in sorted({round(share * (len(history) - 1)) for share in shares}):
        caption.Text = f"t = {history[frame].time:.4g} s"
        panels.append(capture(view, history[frame].time))
    caption.Text = ""
    panels.append(capture_legend(view, history[-1].time))
    large = np.concatenate(panels, axis=1)
    height, width, _ = large.shape
    small = large.reshape(height // 2, 2, width // 2, 2, 3).mean(axis=(1, 3))
    write_png(small.round().astype(np.uint8), path)
