"""Masks and scans in memory: from arrays, nibabel, SimpleITK and ITK."""

import sys
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import floats, numbers
from ._calls import call
from ._errors import BadInput
from ._gpu import exported_voxels, is_on_gpu


class Image:
    """An array of voxels, with their place in space.

    Images of nibabel, SimpleITK and ITK can be given wherever this can, just as they are.

    Parameters
    ----------
    voxels
        Indexed [x, y, z]. For a microscope's stack, which is [z, y, x], give `stack.T`. One of CuPy
        or PyTorch on a GPU stays there.
    spacing, origin
        A voxel's size along x, y and z, and the centre of voxel [0, 0, 0]. Without a spacing, a
        surface is in voxels, and has no unit.
    affine
        In place of those two: the 4 x 4 matrix from (i, j, k, 1) to a voxel's centre.
    space
        "lps" or "ras". An affine needs one, and nibabel's is "ras". Else the default is "lps".
    unit
        Of the spacing or the affine: "m", "cm", "mm", "um", "nm" or "in".
    """

    def __init__(
        self,
        voxels: ArrayLike,
        *,
        spacing: ArrayLike | None = None,
        origin: ArrayLike | None = None,
        affine: ArrayLike | None = None,
        space: str | None = None,
        unit: str = "mm",
    ) -> None:
        self._voxels = _volume(voxels)
        if affine is not None and (spacing is not None or origin is not None):
            raise BadInput("give either affine, or spacing and origin")
        if affine is not None and space is None:
            raise BadInput(
                'space: say whether the affine is in "lps", or in "ras" as nibabel\'s is'
            )
        matrix = _matrix(spacing, origin) if affine is None else floats("affine", affine)
        if matrix is not None and matrix.shape != (4, 4):
            raise BadInput(f"affine: expected the shape (4, 4), not {matrix.shape}")
        self._placing = {
            "affine": None if matrix is None else matrix[:3].tolist(),
            "space": space,
            "unit": unit,
        }

    def __repr__(self) -> str:
        return f"<Image of {' x '.join(map(str, self._voxels.shape))} voxels>"

    def _load(self, threads: int | None = None) -> _core.VoxelImage:
        voxels = exported_voxels(self._voxels) if is_on_gpu(self._voxels) else self._voxels
        return call(
            lambda context: _core.VoxelImage.make(voxels, self._placing, context), threads=threads
        )


def _volume(voxels: Any) -> Any:
    array = voxels if is_on_gpu(voxels) else numbers("voxels", voxels)
    shape = tuple(array.shape)
    if len(shape) < 3 or np.prod(shape) != np.prod(shape[:3]):
        raise BadInput(f"voxels: expected three dimensions, [x, y, z], not the shape {shape}")
    if is_on_gpu(array):
        return array
    array = array.reshape(array.shape[:3])
    if array.dtype.kind == "b":
        return array.view(np.uint8)
    is_odd_float = array.dtype.kind == "f" and array.itemsize not in (4, 8)
    return np.require(array, np.float64 if is_odd_float else array.dtype.newbyteorder("="), ["A"])


def _three(name: str, values: Any) -> NDArray[np.float64]:
    array = floats(name, values)
    if array.shape != (3,):
        raise BadInput(f"{name}: expected three numbers, for x, y and z")
    return array


def _matrix(spacing: Any, origin: Any) -> NDArray[np.float64] | None:
    if spacing is None:
        if origin is not None:
            raise BadInput("origin: it needs a spacing")
        return None
    steps = _three("spacing", spacing)
    if not np.all(steps > 0):
        raise BadInput(f"spacing: expected three positive numbers, not {steps.tolist()}")
    matrix = np.diag([*steps, 1])
    matrix[:3, 3] = 0 if origin is None else _three("origin", origin)
    return matrix


def _from_nibabel(image: Any) -> Image:
    unit = image.header.get_xyzt_units()[0] if hasattr(image.header, "get_xyzt_units") else "mm"
    return Image(
        image.dataobj, affine=image.affine, space="ras", unit="mm" if unit == "unknown" else unit
    )


def _from_itk(image: Any) -> Image:
    simple = sys.modules.get("SimpleITK")
    is_simple = simple is not None and isinstance(image, simple.Image)
    voxels = simple.GetArrayFromImage(image) if simple and is_simple else np.asarray(image)
    if len(image.GetSpacing()) != 3 or voxels.ndim != 3:
        raise BadInput("the image must have three dimensions, and one value a voxel")
    affine = np.eye(4)
    affine[:3, :3] = np.reshape(image.GetDirection(), (3, 3)) * tuple(image.GetSpacing())
    affine[:3, 3] = tuple(image.GetOrigin())
    return Image(voxels.T, affine=affine, space="lps")


def as_image(value: Any) -> Image | None:
    """None unless it is an image that knows where its voxels lie."""
    if isinstance(value, Image):
        return value
    if hasattr(value, "dataobj") and hasattr(value, "affine"):
        return _from_nibabel(value)
    if hasattr(value, "GetSpacing") and hasattr(value, "GetDirection"):
        return _from_itk(value)
    return None
