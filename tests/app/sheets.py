"""Meshes of several sheets, as CAD programs export them, and configs for them."""

import numpy as np
from support import ProgramTest, plate

CONDUCTIVITY = 150.0
THICKNESS = 1e-3
SHEET = CONDUCTIVITY * THICKNESS
STEADY = "[time]\nsteady = true\n"


def sheet(origin, along, across, columns=1, rows=1):
    """A parallelogram."""
    points, triangles = plate(1, 1, columns, rows)
    return origin + points[:, :1] * along + points[:, 1:2] * across, triangles


def flat(left, right, columns=1, rows=1, *, width=50, low=0, height=0):
    return sheet(np.array([left, low, height]), [right - left, 0, 0], [0, width, 0], columns, rows)


def box(size):
    """Its six faces."""
    axes = np.diag(np.array(size, float))
    return [
        sheet(end * axes[k], axes[(k + 1) % 3], axes[(k + 2) % 3])
        for k in range(3)
        for end in (0, 1)
    ]


def tube(bottom, top, length, facets):
    """A frustum of those radii in slivers of its whole length, or a cone if `top` is 0."""
    angle = 2 * np.pi * np.arange(facets) / facets
    ring = np.c_[np.cos(angle), np.sin(angle), np.zeros(facets)]
    this, following = np.arange(facets), (np.arange(facets) + 1) % facets
    if top == 0:
        return np.r_[bottom * ring, [[0, 0, length]]], np.c_[this, following, this * 0 + facets]
    return np.r_[bottom * ring, top * ring + [0, 0, length]], np.r_[
        np.c_[this, following, following + facets], np.c_[this, following + facets, this + facets]
    ]


def turned(sheets, digits=7):
    """To no axis, and rounded as a file would have them."""
    rotation = np.linalg.qr(np.array([[1, 2, 3], [-2, 1, 0.5], [0.3, -1, 2]]))[0]
    rounded = np.vectorize(lambda value: float(f"{value:.{digits}g}"))
    return {
        name: (rounded(points @ rotation), faces) for name, (points, faces) in sheets.items()
    }, rotation


class SheetsTest(ProgramTest):
    def write_sheets(self, sheets):
        """Each has vertices of its own, and is the group of its name."""
        lines, first = [], 1
        for name, (points, triangles) in sheets.items():
            lines += [f"v {x!r} {y!r} {z!r}" for x, y, z in np.asarray(points, float).tolist()]
            lines += [f"g {name}"] + [f"f {a} {b} {c}" for a, b, c in triangles + first]
            first += len(points)
        self.write("part.obj", "\n".join(lines) + "\n")

    def config(self, rest):
        return f"""temperature_unit = "C"
[output]
preview = false
[geometry]
file = "part.obj"
unit = "mm"
[material]
conductivity = {CONDUCTIVITY}
density = 2000
specific_heat = 1000
thickness = {THICKNESS}
{rest}"""

    def solve(self, sheets, rest, *settings):
        self.write_sheets(sheets)
        result = self.simulate(self.config(rest), *settings)
        self.last = {name: values[-1] for name, values in result.history.items()}
        return result

    def assert_share(self, found, exact, share):
        self.assertLessEqual(abs(found / exact - 1), share, f"{found} is not {exact}")
