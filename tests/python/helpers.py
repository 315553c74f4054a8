"""Meshes with known answers, and a base for the package's tests."""

import contextlib
import os
import subprocess
import sys
import tempfile
import textwrap
import unittest
import warnings
from pathlib import Path

import numpy as np
import surfheat as sh

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("SURFHEAT", ROOT / "build/release/surfheat")).resolve()


class PackageTest(unittest.TestCase):
    """Each test works in an empty folder of its own, and any warning of surfheat's fails it."""

    def setUp(self):
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.callback(os.chdir, Path.cwd())
        os.chdir(self.folder)
        stack.enter_context(warnings.catch_warnings())
        warnings.simplefilter("error", sh.SurfheatWarning)

    @contextlib.contextmanager
    def refused(self, *words):
        with self.assertRaises(sh.BadInput) as caught:
            yield
        for word in words:
            self.assertIn(word, str(caught.exception))

    def assert_close(self, found, expected, tolerance):
        np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance)

    def command(self, *arguments):
        done = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def require_gpu(self):
        try:
            square(2).diffuse(np.zeros(9), 1, 1, backend="cuda")
        except sh.BadInput as cause:
            self.assertIn(os.environ.get("SURFHEAT_REQUIRE_GPU", ""), ("", "0"), str(cause))
            self.skipTest(str(cause))


def script(code):
    """The command that runs it in a Python of its own, with all of this module's names."""
    start = f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r}); from helpers import *"
    return [sys.executable, "-B", "-c", start + "\n" + textwrap.dedent(code)]


def grid(columns, rows, width=1.0, height=1.0):
    """A rectangle in right triangles, with its vertices along x first."""
    x, y = np.meshgrid(np.linspace(0, width, columns + 1), np.linspace(0, height, rows + 1))
    low = np.arange(x.size).reshape(x.shape)[:-1, :-1].ravel()
    high = low + columns + 1
    triangles = np.concatenate([np.c_[low, low + 1, high + 1], np.c_[low, high + 1, high]])
    return np.c_[x.ravel(), y.ravel(), np.zeros(x.size)], triangles


def square(cells, **options):
    return sh.Surface(*grid(cells, cells), unit="m", **options)


def mode(surface):
    """On the unit square, it decays as exp(-pi^2 D t)."""
    return np.cos(np.pi * surface.points[:, 0])


def decay(surface, **sections):
    """A config for `mode`, to 0.1 s at unit diffusivity."""
    return {
        "geometry": surface,
        "material": {"diffusivity": 1},
        "initial": {"temperature": "cos(pi*x)"},
        "time": {"end": 0.1, "frames": 4},
    } | sections


def ellipsoid(shape=(40, 30, 20), spacing=(0.5, 0.8, 1.0), radii=(8, 10, 7)):
    """A mask, indexed [x, y, z], and the position of its centre."""
    centre = (np.array(shape) - 1) / 2 * spacing
    places = np.stack(np.indices(shape), axis=-1) * spacing
    return (((places - centre) / radii) ** 2).sum(axis=-1) < 1, centre


def enclosed(surface):
    """The signed volume inside it, and the centroid of that."""
    corners = surface.points[surface.triangles]
    volumes = np.linalg.det(corners) / 6
    return volumes.sum(), volumes @ corners.sum(axis=1) / 4 / volumes.sum()
