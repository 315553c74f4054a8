"""Runs the program as a user does, and reads what it wrote with h5py."""

import csv
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import h5py
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("SURFHEAT", ROOT / "build/release/surfheat")).resolve()
DATA = Path(os.environ.get("SURFHEAT_DATA", ROOT / "../shared/data")).resolve()
AS_GIVEN = "geometry.refine=false"

needs_real_data = unittest.skipUnless(
    (DATA / "facts.json").exists(), "no real data: set SURFHEAT_DATA to its folder"
)


class Result:
    def __init__(self, folder):
        with h5py.File(folder / "result.vtkhdf") as file:
            root = file["VTKHDF"]
            self.points = root["Points"][()]
            self.triangles = root["Polygons/Connectivity"][()].reshape(-1, 3)
            self.times = root["Steps/Values"][()]
            self.arrays = {name: values[()] for name, values in root["PointData"].items()}
        if "temperature" in self.arrays:
            self.temperature = self.field("temperature")
        self.summary = json.loads((folder / "summary.json").read_text())
        with (folder / "history.csv").open(newline="") as file:
            names, *rows = csv.reader(file)
        self.history = dict(zip(names, np.array(rows, dtype=float).T, strict=True))

    def field(self, name):
        """With a row for each frame."""
        return self.arrays[name].reshape(len(self.times), -1)


class ProgramTest(unittest.TestCase):
    """Each test works in an empty folder of its own."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def call(self, *arguments, environment=None):
        return subprocess.run(
            [PROGRAM, *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | (environment or {}),
            capture_output=True,
            text=True,
            check=False,
        )

    def succeed(self, *arguments):
        done = self.call(*arguments)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def refuse(self, arguments, *words, environment=None):
        """The call exits with 2, says each of the words, and changes no file."""
        before = self.files()
        done = self.call(*arguments, environment=environment)
        self.assertEqual(done.returncode, 2, done.stderr)
        for word in words:
            self.assertIn(word, done.stderr)
        self.assertEqual(done.stdout, "")
        self.assertEqual(self.files(), before)

    def files(self):
        return {path: path.is_file() and path.read_bytes() for path in self.folder.rglob("*")}

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def simulate(self, config, *settings, output="out"):
        """Runs a config, given as its text or as a Path, with these --set overrides."""
        if isinstance(config, str):
            self.write("case.toml", config)
            config = "case.toml"
        overrides = [word for setting in settings for word in ("--set", setting)]
        self.messages = self.succeed("run", config, "--output", output, *overrides).stderr
        return Result(self.folder / output)

    def info(self, file):
        return json.loads(self.succeed("info", file, "--json").stdout)

    def require_gpu(self):
        """Skips the test without a GPU, or fails it if SURFHEAT_REQUIRE_GPU is set."""
        self.write_plate("probe.off", 1, 1, 1, 1)
        self.write("probe.toml", diffusion("probe.off", "0", 1))
        done = self.call("run", "probe.toml", "--check", "--backend", "cuda")
        if done.returncode != 0:
            self.assertIn(os.environ.get("SURFHEAT_REQUIRE_GPU", ""), ("", "0"), done.stderr)
            self.skipTest(done.stderr.strip())

    def write_mesh(self, name, points, triangles):
        lines = ["OFF", f"{len(points)} {len(triangles)} 0"]
        lines += [" ".join(map(repr, point)) for point in np.asarray(points, float).tolist()]
        lines += [f"3 {a} {b} {c}" for a, b, c in triangles]
        self.write(name, "\n".join(lines) + "\n")

    def write_plate(self, name, width, height, columns, rows):
        points, triangles = plate(width, height, columns, rows)
        self.write_mesh(name, points, triangles)
        return points

    def write_mask(self, name, voxels, axes, origin):
        """A NRRD in LPS. `voxels` is indexed [k, j, i]; `axes` has rows for i, j and k."""

        def vector(values):
            return "(" + ",".join(repr(float(value)) for value in values) + ")"

        header = (
            "NRRD0004\ntype: uint8\ndimension: 3\nspace: left-posterior-superior\nencoding: raw\n"
            f"sizes: {' '.join(map(str, voxels.shape[::-1]))}\n"
            f"space directions: {' '.join(map(vector, axes))}\nspace origin: {vector(origin)}\n\n"
        )
        (self.folder / name).write_bytes(header.encode() + voxels.astype(np.uint8).tobytes())


def commands_in_help(text):
    listing = re.search(r"^subcommands:\n((?: .*\n)+)", text, re.IGNORECASE | re.MULTILINE)[1]
    return re.findall(r"^  (\w[\w-]*)", listing, re.MULTILINE)


def plate(width, height, columns, rows):
    """A rectangle in right triangles, with its vertices along x first."""
    x, y = np.meshgrid(np.linspace(0, width, columns + 1), np.linspace(0, height, rows + 1))
    low = np.arange(x.size).reshape(x.shape)[:-1, :-1].ravel()
    high = low + columns + 1
    triangles = np.concatenate([np.c_[low, low + 1, high + 1], np.c_[low, high + 1, high]])
    return np.c_[x.ravel(), y.ravel(), np.zeros(x.size)], triangles


def diffusion(file, initial, end, geometry='unit = "m"', diffusivity=1):
    """A config, with four frames after the first."""
    return f"""[geometry]
file = "{file}"
{geometry}
[material]
diffusivity = {diffusivity}
[initial]
temperature = "{initial}"
[time]
end = {end}
frames = 4
"""


def enclosed(points, triangles):
    """The signed volume inside a closed mesh, and its centroid."""
    origin = points.mean(axis=0)
    corners = points[triangles] - origin
    volumes = np.linalg.det(corners) / 6
    return volumes.sum(), origin + volumes @ corners.sum(axis=1) / 4 / volumes.sum()


def is_closed_and_consistent(triangles):
    """Whether each edge is run along once in each direction."""
    starts, ends = triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()
    forward, backward = np.sort(starts << 32 | ends), np.sort(ends << 32 | starts)
    return np.array_equal(forward, backward) and bool(np.all(np.diff(forward) > 0))
