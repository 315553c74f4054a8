"""Configs written as dicts, and the meshes that models of several fields are checked on."""

import json

import numpy as np
from support import ProgramTest


def inline(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {inline(each)}" for key, each in value.items()) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(inline, value)) + "]"
    return json.dumps(value)


def toml(**settings):
    return "".join(f"{key} = {inline(value)}\n" for key, value in settings.items())


def icosphere(subdivisions):
    golden = (1 + 5**0.5) / 2
    points = np.array(
        [np.roll([0, a, b], k) for a in (-1, 1) for b in (-golden, golden) for k in range(3)]
    )
    near = np.isclose(np.linalg.norm(points[:, None] - points, axis=2), 2)
    triangles = np.array(
        [
            (a, b, c)
            for a, b, c in np.argwhere(near[:, :, None] & near[:, None, :] & near[None, :, :])
            if a < min(b, c) and np.linalg.det(points[[a, b, c]]) > 0
        ]
    )
    for _ in range(subdivisions):
        sides = np.sort(np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=2), axis=2)
        edges, index = np.unique(sides.reshape(-1, 2), axis=0, return_inverse=True)
        (a, b, c), (ab, bc, ca) = triangles.T, (index.reshape(-1, 3) + len(points)).T
        points = np.r_[points, points[edges].mean(axis=1)]
        points /= np.linalg.norm(points, axis=1)[:, None]
        triangles = np.r_[np.c_[a, ab, ca], np.c_[b, bc, ab], np.c_[c, ca, bc], np.c_[ab, bc, ca]]
    return points, triangles


def species(name, diffusivity, initial=0, rate=0, **more):
    return {"name": name, "diffusivity": diffusivity, "initial": initial, "rate": rate} | more


class ModelTest(ProgramTest):
    def strip(self, length, cells=1, width=1, **more):
        """The [geometry] of a strip along x, which is written."""
        self.write_plate("strip.off", length, width, cells, 1)
        return {"file": "strip.off", "unit": "m"} | more

    def tube(self, length, cells):
        """On its rings, linear elements are the three-point difference along x."""
        ring = np.array([[0, 0, 0], [0, 1, 0], [0, 0, 1]])
        points = np.concatenate(
            [np.add(ring, [x, 0, 0]) for x in np.linspace(0, length, cells + 1)]
        )
        own = np.arange(3 * cells)
        following = own - own % 3 + (own + 1) % 3
        triangles = np.r_[np.c_[own, own + 3, following + 3], np.c_[own, following + 3, following]]
        self.write_mesh("tube.off", points, triangles)
        return {"file": "tube.off", "unit": "m", "refine": False}

    def ball(self, subdivisions, **more):
        self.write_mesh("ball.off", *icosphere(subdivisions))
        return {"file": "ball.off", "unit": "m"} | more

    def solve(self, *overrides, **settings):
        return self.simulate(
            toml(**settings), "output.preview=false", *overrides, output=self.fresh()
        )

    def fresh(self):
        return f"out{len(list(self.folder.glob('out*')))}"

    def refuse_config(self, settings, *words):
        self.write("bad.toml", toml(**settings))
        self.refuse(["run", "bad.toml", "--output", "refused"], *words)

    def assert_near(self, found, expected, tolerance):
        self.assertLess(np.abs(found - expected).max(), tolerance)
