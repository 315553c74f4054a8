"""A sheet whose nearest points and values are known in closed form, and grids to sample it on."""

import csv
import gzip
import re

import numpy as np
from support import ProgramTest, diffusion, plate

FLIP = np.array([-1, -1, 1])


def rotation(axis, angle):
    cross = np.cross(np.eye(3), np.array(axis) / np.linalg.norm(axis))
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross


# In LPS and mm. The first two rows lie along the sheet's sides, and the third is its normal.
SHEET_AXES = rotation([1, 2, 0.5], 0.7)
SHEET_CORNER = np.array([40.0, -25, 12])
SHEET_SIZE = np.array([14, 9, 0])
SHEET_CENTRE = SHEET_CORNER + SHEET_SIZE / 2 @ SHEET_AXES
GRADIENT = np.array([1, -2, 0.5])


def nearest_on_sheet(points):
    """The first frame's value at the nearest point of the sheet, and the distance to that."""
    local = np.clip((points - SHEET_CORNER) @ SHEET_AXES.T, 0, SHEET_SIZE)
    nearest = SHEET_CORNER + local @ SHEET_AXES
    return nearest @ GRADIENT, np.linalg.norm(points - nearest, axis=-1)


class Grid:
    """Around the sheet, in LPS and mm. `axes` has rows for i, j and k."""

    def __init__(self, axes, size=(37, 29, 18)):
        self.axes, self.size = axes, size
        self.origin = SHEET_CENTRE - (np.array(size) - 1) / 2 @ axes

    def centres(self):
        """Indexed [i, j, k]."""
        return self.origin + np.moveaxis(np.indices(self.size), 0, -1) @ self.axes

    def ras_affine(self):
        return np.r_[FLIP[:, None] * np.c_[self.axes.T, self.origin], [[0, 0, 0, 1]]]


# Left-handed, with unequal spacing.
OBLIQUE = Grid(np.diag([0.6, -0.8, 1.3]) @ rotation([3, -1, 2], 0.5))
SKEWED = Grid(np.array([[1, 0, 0], [0, 1, 0], [0.1, 0.4, 1]]) @ OBLIQUE.axes)


class SheetTest(ProgramTest):
    def run_sheet(
        self, *settings, space="lps", unit="mm", output="out", cells=(5, 3), unused=SHEET_CENTRE
    ):
        """The same sheet and field in any coordinates, with an unused vertex."""
        scale = {"mm": 1, "m": 1e-3}[unit] * (FLIP if space == "ras" else np.ones(3))
        points, triangles = plate(*SHEET_SIZE[:2], *cells)
        points = np.r_[SHEET_CORNER + points @ SHEET_AXES, [unused]]
        self.write_mesh("sheet.off", points * scale, triangles)
        field = "({})*x + ({})*y + ({})*z".format(*(GRADIENT / scale))
        geometry = f'unit = "{unit}"' + (f'\nspace = "{space}"' if space else "")
        config = diffusion("sheet.off", field, 8, geometry, diffusivity=1e-6)
        return self.simulate(config, "solver.backend=cpu", *settings, output=output)

    def write_scan(self, name, grid):
        self.write_mask(name, np.zeros(grid.size[::-1]), grid.axes, grid.origin)

    def read_nrrd(self, name):
        """The voxels by [i, j, k], the axes and the origin."""
        header, data = (self.folder / name).read_bytes().split(b"\n\n", 1)
        fields = dict(line.split(": ") for line in header.decode().splitlines()[1:])
        self.assertEqual((fields["type"], fields["space"]), ("float", "left-posterior-superior"))
        size = [int(word) for word in fields["sizes"].split()]
        text = fields["space directions"] + fields["space origin"]
        vectors = np.array([v.split(",") for v in re.findall(r"\((.*?)\)", text)], dtype=float)
        voxels = np.frombuffer(gzip.decompress(data), "<f4").reshape(size, order="F")
        return voxels, vectors[:3], vectors[3]

    def read_table(self, name):
        with (self.folder / name).open(newline="", encoding="utf-8") as file:
            names, *rows = csv.reader(file)
        columns = dict(zip(names, zip(*rows, strict=True), strict=True))
        return {k: list(v) if k == "label" else np.array(v, float) for k, v in columns.items()}

    def assert_band(self, voxels, grid, band, fill=np.nan):
        """But for voxels so near the band's edge that a float32 header leaves them in doubt."""
        values, distances = nearest_on_sheet(grid.centres())
        is_clear = np.abs(distances - band) > 1e-4
        self.assertGreater(np.sum(distances < band), 50)
        expected = np.where(distances < band, values, fill)
        np.testing.assert_allclose(voxels[is_clear], expected[is_clear], rtol=1e-6)
