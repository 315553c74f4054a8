"""What the tests of cortical surfaces share. nibabel and wb_command make and read the files."""

import subprocess

import nibabel as nib
import numpy as np
from nibabel.gifti import GiftiCoordSystem, GiftiDataArray, GiftiImage
from smoothing import icosphere
from support import ProgramTest

STRUCTURE = "AnatomicalStructurePrimary"
C_RAS = np.array([-1.0, -17, 19])
# The axes of a conformed scan, as columns: left, inferior and anterior.
LIA = np.array([[-1.0, 0, 0], [0, 0, 1], [0, -1, 0]])


def volume_geometry(axes=LIA, centre=C_RAS):
    """As mris_convert writes it."""
    keys = {f"VolGeom{name}": "256" for name in ("Width", "Height", "Depth")}
    for name, vector in zip("XYZC", [*axes.T, centre], strict=True):
        keys |= {f"VolGeom{name}_{a}": f"{x:.6f}" for a, x in zip("RAS", vector, strict=True)}
    return keys


def still(file, initial, rest="", geometry=""):
    """A config in which next to nothing happens."""
    return f"""[geometry]
file = "{file}"
{geometry}
[material]
diffusivity = 1e-15
[initial]
temperature = {initial}
[time]
end = 1
frames = 1
[output]
preview = false
{rest}
"""


class CortexTest(ProgramTest):
    """`points` and `triangles` are a ball with a radius of 20 mm."""

    levels = 2

    def setUp(self):
        super().setUp()
        points, self.triangles = icosphere(self.levels, 20)
        self.points = (points + np.array([3, 2, 1])).astype("f4").astype(float)

    def workbench(self, *arguments):
        done = subprocess.run(
            ["wb_command", *map(str, arguments)],
            cwd=self.folder,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def save_surface(self, name, metadata=None, system=None, points=None):
        points = self.points if points is None else points
        system = system or GiftiCoordSystem("unknown", "talairach")
        arrays = [
            GiftiDataArray(points.astype("f4"), "pointset", coordsys=system, meta=metadata),
            GiftiDataArray(self.triangles.astype("i4"), "triangle"),
        ]
        GiftiImage(darrays=arrays).to_filename(self.folder / name)

    def load(self, name):
        return nib.load(self.folder / name)

    def save_cifti(self, name, listed, maps, dtype="f4"):
        """Both cortices, around some voxels. The right one lists its vertices backwards."""
        models, count = nib.cifti2.BrainModelAxis, len(self.points)
        rows = (
            models.from_surface(listed, count, "CortexLeft")
            + models.from_mask(np.ones((2, 3, 2)), "ThalamusLeft", np.eye(4))
            + models.from_surface(listed[::-1], count, "CortexRight")
        )
        values = np.random.default_rng(3).normal(size=(len(maps), len(rows))) * 100
        image = nib.Cifti2Image(values.astype(dtype), (maps, rows))
        image.nifti_header.set_intent(3002 if "dtseries" in name else 3006)
        image.to_filename(self.folder / name)
        return values.astype(dtype)
