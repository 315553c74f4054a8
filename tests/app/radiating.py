"""Shapes and configs for radiation, in metres and kelvin."""

import json

import numpy as np
from sheets import SheetsTest, sheet
from solids import condition

SIGMA = 5.670374419e-8
STEADY = "steady = true"
# A sixteenth of the rays, for what does not turn on their number.
FEW_RAYS = "solver.mesh_tolerance=0.04"


def square(height, side=1.0, cells=1):
    """Centred on the z axis. Its front faces up."""
    return sheet(np.array([-side / 2, -side / 2, height]), [side, 0, 0], [0, side, 0], cells, cells)


def wall(cells=1):
    """A unit square on the edge of `square(0)` at x = -0.5. Its front faces that one."""
    return sheet(np.array([-0.5, -0.5, 0]), [0, 1, 0], [0, 0, 1], cells, cells)


def cap(radius, angle, rings):
    """The bottom of a sphere about the origin, up to `angle`. Its front is the hollow side."""
    polar = np.concatenate([np.full(max(6 * i, 1), angle * i / rings) for i in range(rings + 1)])
    turn = np.concatenate([np.arange(max(6 * i, 1)) / max(3 * i, 1) for i in range(rings + 1)])
    across = np.sin(polar) * np.exp(1j * np.pi * turn)

    def at(ring, step):
        return 1 + 3 * ring * (ring - 1) + step % (6 * ring) if ring else 0 * step

    triangles = []
    for i in range(1, rings + 1):
        step = np.arange(6 * i)
        inner = step - step // i
        triangles.append(np.c_[at(i, step), at(i, step + 1), at(i - 1, inner)])
        between = np.c_[at(i - 1, inner), at(i, step + 1), at(i - 1, inner + 1)]
        triangles.append(between[step % i < i - 1])
    return radius * np.c_[across.real, across.imag, -np.cos(polar)], np.concatenate(triangles)


def cylinder(radius, length, facets, rings):
    """Open, and centred on the origin, along z."""
    points, triangles = sheet(np.zeros(3), [2 * np.pi, 0, 0], [0, 1, 0], facets, rings)
    angle, along = points[:, 0], points[:, 1] - 0.5
    return np.c_[radius * np.cos(angle), radius * np.sin(angle), length * along], triangles


def area_of(mesh):
    a, b, c = mesh[0][mesh[1]].transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


def radiation(name, emissivity, ambient=0, region=None, **more):
    return condition(
        name, "radiation", region or name, emissivity=emissivity, ambient=ambient, **more
    )


def sunlight(name, direction, absorptivity=1, flux=1000, region=None, **more):
    return condition(
        name,
        "sunlight",
        region or name,
        flux=flux,
        direction=direction,
        absorptivity=absorptivity,
        **more,
    )


def held(region, temperature):
    return condition(f"held_{region}", "fixed", region, temperature=temperature)


class RadiationTest(SheetsTest):
    def model(self, sheets, *tables, time=STEADY, conductivity=50, thickness=1e-3, initial=300):
        """Writes the mesh, and returns a config in which each sheet is a region."""
        self.write_sheets(sheets)
        regions = "".join(f'{name} = {{ group = "{name}" }}\n' for name in sheets)
        wall_line = f"thickness = {thickness}" if thickness else ""
        return f"""temperature_unit = "K"
[output]
preview = false
[geometry]
file = "part.obj"
unit = "m"
[material]
conductivity = {conductivity}
density = 7800
specific_heat = 500
{wall_line}
[initial]
temperature = {initial!r}
[time]
{time}
[regions]
{regions}""" + "".join(tables)

    def run_model(self, config, *settings, output="out"):
        result = self.simulate(config, *settings, output=output)
        self.last = {name: values[-1] for name, values in result.history.items()}
        self.assertNotIn("warning", self.messages)
        return result

    def refuse_model(self, config, *words):
        self.write("case.toml", config)
        self.refuse(["run", "case.toml", "--check", "--set", FEW_RAYS], *words)

    def view_factors(self, config):
        self.write("case.toml", config)
        done = self.succeed("view-factors", "case.toml", "--json")
        self.messages = done.stderr
        return json.loads(done.stdout)["factors"]
