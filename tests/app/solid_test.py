"""Heat inside masks and closed meshes, against closed forms."""

import itertools
import unittest

import numpy as np
from solids import (
    TILT,
    UPRIGHT,
    SolidTest,
    along,
    blocks,
    box,
    condition,
    ends,
    probe,
    solid,
    sphere,
)
from support import DATA, Result

HOT = "[initial]\ntemperature = 1\n" + probe("centre", (0, 0, 0))
HELD = condition("skin", "fixed", temperature=0)
PENNES = condition("q", "heating", heating=1e4) + condition(
    "b", "perfusion", perfusion=4e4, ambient=0
)
# A sphere of radius 10: quenched, at Fo = 0.1; at Bi = 1 and Fo = 0.2; and perfused, at mR = 2.
SPHERES = {
    "quench": (HOT + HELD, "end = 10\nframes = 1", 0.707100),
    "convection": (
        HOT + condition("air", "convection", h=100, ambient=0),
        "end = 20\nframes = 1",
        0.772312,
    ),
    "pennes": (HOT + HELD + PENNES, "steady = true", 0.112140),
}


class SolidSpheres(SolidTest):
    def error(self, case, file, *settings):
        tables, time, exact = SPHERES[case]
        result = self.simulate(solid(file, tables, time=time), "output.preview=false", *settings)
        self.assertLess(result.summary["energy_balance_error"], 1e-8)
        return abs(result.history["probe:centre"][-1] / exact - 1)

    def test_a_mask_of_twenty_voxels_radius_is_within_a_percent(self):
        self.write_ball("fine.nrrd", [0.5] * 3)
        for case in SPHERES:
            self.assertLess(self.error(case, "fine.nrrd"), 0.01, case)

    def test_the_error_falls_with_the_voxel(self):
        radii = np.arange(1, 10)
        probes = [probe(f"r{r}", r * TILT[0]) for r in radii]
        errors = []
        for spacing in (2, 1, 0.5):
            self.write_ball("ball.nrrd", [spacing] * 3)
            result = self.simulate(solid("ball.nrrd", HELD, PENNES, *probes))
            # The voxels hold a ball of another radius, by chance.
            outer, history = np.cbrt(result.summary["volume"] * 3 / (4 * np.pi)), result.history
            exact = (1 - outer / radii * np.sinh(radii / 5) / np.sinh(outer / 5)) / 4
            errors.append(np.abs([history[f"probe:r{r}"][0] for r in radii] - exact).max())
        np.testing.assert_array_less(errors[1:], np.multiply(errors[:-1], 0.6))

    def test_so_is_an_oblique_one_with_unequal_voxels(self):
        self.write_ball("ball.nrrd", [0.4, 0.55, 0.9], TILT)
        for case in SPHERES:
            self.assertLess(self.error(case, "ball.nrrd"), 0.01, case)

    def test_an_stl_is_within_a_percent_and_the_error_falls_with_the_cell(self):
        self.write_bodies("ball.obj", ball=sphere(10, 60))
        self.succeed("convert", "ball.obj", "ball.stl")
        for case in SPHERES:
            with self.subTest(case):
                self.assertLess(self.error(case, "ball.stl"), 0.01)
        for case in ("quench", "pennes"):
            coarse, fine = (
                self.error(case, "ball.stl", f"geometry.cell_size={h}") for h in (2, 0.7)
            )
            self.assertLess(fine, coarse / 3, case)

    def test_a_cavity_conducts_as_concentric_spheres(self):
        points, triangles = sphere(4, 60)
        self.write_bodies("hollow.obj", outer=sphere(10, 60), inner=(points, triangles[:, ::-1]))
        regions = '[regions]\ninner = { group = "inner" }\nouter = { group = "outer" }\n'
        held = [
            condition(name, "fixed", name, temperature=t)
            for name, t in (("inner", 1), ("outer", 0))
        ]
        result = self.simulate(solid("hollow.obj", regions, *held, probe("mid", (0, 7, 0))))
        self.assert_near(result.history["power:inner"][0], 4e-3 * np.pi / (1 / 4 - 1 / 10), 0.01)
        self.assertAlmostEqual(result.history["probe:mid"][0], (1 / 7 - 0.1) / 0.15, delta=0.01)

    def test_radiation_takes_what_is_put_in(self):
        self.write_ball("ball.nrrd", [0.7] * 3)
        loads = condition("q", "heating", power=1) + condition(
            "sky", "radiation", emissivity=0.8, ambient=20
        )
        history = self.simulate(solid("ball.nrrd", loads, conductivity=200)).history
        kelvins = (1 / (0.8 * 5.670374e-8 * 4e-4 * np.pi) + 293.15**4) ** 0.25
        self.assert_near(history["mean"][0] - 20, kelvins - 293.15, 0.01)


class SolidParts(SolidTest):
    SECOND = '[[material.regions]]\nregion = "b"\nconductivity = 5\n'
    # Through 12 mm at 1 W/(m K) and 8 mm at 5, on 10 x 6 mm.
    RESISTANCE = (12e-3 + 8e-3 / 5) / 6e-5

    def two_bodies(self, frame, *tables, gap=0):
        a, b = box((0, 0, 0), (12, 10, 6)), box((12 + gap, 0, 0), (20 + gap, 10, 6))
        self.write_bodies("bar.obj", frame, a=a, b=b)
        groups = '[regions.a]\ngroup = "a"\n[regions.b]\ngroup = "b"\n'
        return self.simulate(solid("bar.obj", self.SECOND, groups, ends(20 + gap, frame), *tables))

    def test_bodies_that_touch_are_in_series(self):
        for frame in (UPRIGHT, TILT):
            result = self.two_bodies(frame, probe("p", frame @ (6, 3, 2)))
            self.assert_near(result.history["power:hot"][0], 100 / self.RESISTANCE, 0.002)
            self.assert_near(result.history["probe:p"][0], 100 - 100 * 100 / self.RESISTANCE, 0.002)
            self.assert_near(result.summary["region_volumes"]["b"], 480, 1e-6)

    def test_a_contact_adds_its_resistance_also_across_a_gap(self):
        for gap in (0, 0.2):
            contact = '[[contacts]]\nname = "joint"\nbetween = ["a", "b"]\nconductance = 100\n'
            history = self.two_bodies(TILT, contact + "gap = 0.3\n" * (gap > 0), gap=gap).history
            for column in ("power:hot", "power:joint"):
                self.assert_near(history[column][0], 100 / (self.RESISTANCE + 1 / 6e-3), 0.005)

    def test_a_thin_layer_between_two_bodies_stays_within_their_range(self):
        edges = {"a": (0, 12), "b": (12, 12.02), "c": (12.02, 20)}
        parts = {name: box((x0, 0, 0), (x1, 10, 6)) for name, (x0, x1) in edges.items()}
        self.write_bodies("bar.obj", TILT, **parts)
        paste = self.SECOND.replace("5", "1") + '[regions.b]\ngroup = "b"\n'
        history = self.simulate(solid("bar.obj", paste, ends(20, TILT), conductivity=400)).history
        resistances = np.array([12 / 400, 0.02, 7.98 / 400])
        self.assert_near(history["power:hot"][0], 6 / resistances.sum(), 0.005)
        faces = 100 * (1 - resistances.cumsum() / resistances.sum())
        self.assertLess(history["max:b"][0], faces[0] + 1)
        self.assertGreater(history["min:b"][0], faces[1] - 1)

    def test_a_narrow_gap_passes_nothing(self):
        self.assertAlmostEqual(self.two_bodies(TILT, gap=0.01).history["power:hot"][0], 0, places=6)

    def test_a_region_of_one_body_is_a_material(self):
        self.write_bodies("bar.obj", bar=box((0, 0, 0), (20, 10, 6)))
        config = solid("bar.obj", self.SECOND, '[regions.b]\nwhere = "x > 12"\n', ends(20))
        self.assert_near(
            self.simulate(config).history["power:hot"][0], 100 / self.RESISTANCE, 0.005
        )

    def test_labels_are_materials(self):
        labels = np.ones((24, 40, 40)) + (np.arange(40) >= 24)
        self.write_mask("bar.nrrd", labels, np.diag([0.5, 0.25, 0.25]), (0.25, 0.125, 0.125))
        config = solid(
            "bar.nrrd", self.SECOND, '[regions.b]\nimage = "bar.nrrd"\nlabel = 2\n', ends(20)
        )
        history = self.simulate(config, "geometry.smooth=false").history
        self.assert_near(history["power:hot"][0], 100 / self.RESISTANCE, 0.002)

    def test_the_groups_and_arrays_of_volume_meshes_are_materials(self):
        points = [*itertools.product((0, 12, 20), (0, 10), (0, 6))]
        cells = [[first + i for i in (0, 4, 6, 2, 1, 5, 7, 3)] for first in (0, 4)]
        rows = ["{} {} {}".format(*point) for point in points]
        lists = [" ".join(map(str, cell)) for cell in cells]
        vtk = ["# vtk DataFile Version 2.0", "bar", "ASCII", "DATASET UNSTRUCTURED_GRID"]
        vtk += ["POINTS 12 float", *rows, "CELLS 2 18", *("8 " + each for each in lists)]
        vtk += [
            "CELL_TYPES 2",
            "12 12",
            "CELL_DATA 2",
            "SCALARS k float",
            "LOOKUP_TABLE default",
            "1 5",
        ]
        self.write("bar.vtk", "\n".join(vtk) + "\n")
        msh = ["$MeshFormat", "2.2 0 8", "$EndMeshFormat", "$PhysicalNames", "1", '3 2 "b"']
        msh += [
            "$EndPhysicalNames",
            "$Nodes",
            "12",
            *(f"{i + 1} {row}" for i, row in enumerate(rows)),
        ]
        msh += ["$EndNodes", "$Elements", "2"]
        msh += [f"{i} 5 2 {i} {i} " + " ".join(str(n + 1) for n in cells[i - 1]) for i in (1, 2)]
        self.write("bar.msh", "\n".join(msh) + "\n$EndElements\n")
        for config in (
            solid("bar.vtk", ends(20), conductivity='{ array = "k" }'),
            solid("bar.msh", self.SECOND, '[regions.b]\ngroup = "b"\n', ends(20)),
        ):
            self.assert_near(
                self.simulate(config).history["power:hot"][0], 100 / self.RESISTANCE, 0.002
            )

    def test_conductivity_may_follow_the_temperature_or_a_direction(self):
        self.write_bodies("bar.obj", TILT, bar=box((0, 0, 0), (20, 10, 6)))
        for conductivity, mean in (
            ('"1 + T/50"', 2),
            (f"{{ along = 7, across = 1, direction = {TILT[:, 0].tolist()} }}", 7),
            (f"{{ along = 7, across = 1, direction = {TILT[:, 1].tolist()} }}", 1),
        ):
            result = self.simulate(solid("bar.obj", ends(20, TILT), conductivity=conductivity))
            self.assert_near(result.history["power:hot"][0], mean * 100 * 6e-5 / 0.02, 0.005)

    def test_a_thin_layer_on_a_wider_base_has_its_drop_up_to_its_rim(self):
        self.write_bodies(
            "stack.obj",
            base=box((0, 0, 0), (40, 40, 3)),
            paste=box((15, 15, 3), (25, 25, 3.05)),
            die=box((15, 15, 3.05), (25, 25, 3.55)),
        )
        tables = '[[material.regions]]\nregion = "paste"\nconductivity = 3\n[regions]\n'
        tables += 'paste = { group = "paste" }\ndie = { group = "die" }\n'
        tables += 'floor = { where = "z < 0.001" }\n'
        tables += condition("chip", "heating", "die", power=50)
        tables += condition("floor", "fixed", "floor", temperature=0)
        rim = [probe(f"p{x}", (x, 24.998, 3.025)) for x in range(16, 25)]
        # The metals hardly resist, so the paste's middle is at half of its drop.
        result = self.simulate(solid("stack.obj", tables, *rim, conductivity=1e6))
        drop = 50 * 5e-5 / (3 * 1e-4)
        self.assert_near(result.history["mean:die"][0], drop, 0.005)
        for x in range(16, 25):
            self.assert_near(result.history[f"probe:p{x}"][0], drop / 2, 0.005)
        self.assertLess(result.summary["mesh_error"], 0.01)

    def test_closed_groups_may_share_their_edges(self):
        points, triangles = box((8, 0, 0), (20, 10, 6))
        # Their common face is drawn with unlike diagonals.
        turned = points, np.r_[[(0, 1, 2), (1, 3, 2)], triangles[2:]]
        self.write_bodies("bar.obj", left=box((0, 0, 0), (8, 10, 6)), right=turned)
        tables = '[[material.regions]]\nregion = "right"\nconductivity = 4\n'
        tables += '[regions.right]\ngroup = "right"\n' + ends(20)
        watts = self.simulate(solid("bar.obj", tables)).history["power:hot"][0]
        self.assert_near(watts, 100 * 6e-5 / (0.008 + 0.012 / 4), 0.002)

    def test_a_random_medium_of_two_labels_conducts_as_its_network_of_voxels(self):
        labels = np.random.default_rng(4).choice(3, (9, 9, 9), p=(0.25, 0.45, 0.3))
        labels[0] = labels[-1] = 1
        self.write_mask("medium.nrrd", labels, np.eye(3), np.zeros(3))
        k = np.array([0, 1, 200.0])[labels]
        numbers = np.arange(k.size).reshape(k.shape)
        matrix = np.zeros((k.size, k.size))
        for axis in range(3):
            a, b = (np.delete(numbers, end, axis).ravel() for end in (0, -1))
            matrix[a, b] = matrix[b, a] = (
                -2 * k.flat[a] * k.flat[b] / (k.flat[a] + k.flat[b] + 1e-99)
            )
        hot, cold = (2.0 * (np.indices(k.shape)[0] == end).ravel() for end in (0, 8))
        matrix += np.diag(hot + cold - matrix.sum(1) + 1e-12)
        watts = 1e-3 * cold @ np.linalg.solve(matrix, hot)
        tables = '[[material.regions]]\nregion = "metal"\nconductivity = 200\n[regions]\n'
        tables += 'metal = { image = "medium.nrrd", label = 2 }\n'
        tables += 'hot = { where = "z < -0.4" }\ncold = { where = "z > 8.4" }\n'
        tables += condition("hot", "fixed", "hot", temperature=1)
        tables += condition("cold", "fixed", "cold", temperature=0)
        settings = "geometry.smooth=false", "geometry.components=largest"
        result = self.simulate(solid("medium.nrrd", tables), *settings)
        self.assert_near(result.history["power:hot"][0], watts, 0.01)

    def test_a_thin_fin_has_its_efficiency(self):
        self.write_bodies("fin.obj", TILT, fin=box((0, 0, 0), (60, 40, 0.3)))
        regions = f'[regions.root]\nwhere = "{along(TILT, 0)} < 0.001"\n'
        regions += '[regions.wet]\nwhere = "1"\nexcept = ["root"]\n'
        loads = condition("root", "fixed", "root", temperature=1)
        loads += condition("air", "convection", "wet", h=20, ambient=0)
        result = self.simulate(solid("fin.obj", regions, loads, conductivity=200))
        perimeter, area = 2 * 40.3e-3, 40e-3 * 0.3e-3
        m = np.sqrt(20 * perimeter / (200 * area))
        self.assert_near(
            result.history["power:root"][0], 200 * area * m * np.tanh(m * 0.06015), 0.01
        )

    def test_a_slot_keeps_the_arms_of_one_body_apart(self):
        shape = blocks(
            (0, 58, 60),
            (0, 2, 2.02, 4.02),
            (0, 2),
            lambda x, y, _: (x > 58) | (abs(y - 2.01) > 0.1),
        )
        self.write_bodies("fork.obj", fork=shape)
        regions = '[regions]\na = { where = "x < 0.001 and y < 2.01" }\n'
        regions += 'b = { where = "x < 0.001 and y > 2.01" }\n'
        held = [condition(name, "fixed", name, temperature=t) for name, t in (("a", 1), ("b", 0))]
        watts = self.simulate(solid("fork.obj", regions, *held)).history["power:a"][0]
        # A turn round a thin slot's end counts as about 1.4 squares.
        self.assert_near(watts, 2e-3 / (58 + 1.4), 0.015)

    @unittest.skipUnless(
        (DATA / "../cases/model/heat_sink").exists(), "no heat sink beside the data"
    )
    def test_a_heat_sink_agrees_with_finite_elements_at_any_angle(self):
        self.succeed("convert", DATA / "../cases/model/heat_sink/sink.stl", "sink.off")
        rows = [line.split() for line in (self.folder / "sink.off").read_text().splitlines()]
        points = np.array([row for row in rows if len(row) == 3 and row[0] != "#"][1:], float)
        triangles = np.array([row[1:] for row in rows if len(row) == 4 and row[0] == "3"], int)
        for frame in (UPRIGHT, TILT):
            self.write_bodies("sink.obj", frame, sink=(points, triangles))
            x, y, z = (along(frame, axis) for axis in range(3))
            chip = f"max(abs({x} - 30), abs({y} - 30)) < 7.5 and {z} < 0.001"
            regions = f'[regions.chip]\nwhere = "{chip}"\n'
            regions += f'[regions.wet]\nwhere = "{z} > 0.001"\n'
            loads = condition("chip", "power", "chip", power=40)
            loads += condition("air", "convection", "wet", h=25, ambient=25)
            history = self.simulate(solid("sink.obj", regions, loads, conductivity=200)).history
            self.assert_near(history["max"][0] - 25, 56.5, 0.01)
            self.assert_near(history["min"][0] - 25, 43.5, 0.01)


class SolidDoses(SolidTest):
    def test_the_dose_of_a_ramp_and_the_volumes_above_it(self):
        self.write_bodies("bar.obj", bar=box((0, 0, 0), (20, 10, 6)))
        tables = '[initial]\ntemperature = 37\n[output]\nfields = ["cem43"]\n'
        tables += "doses = [2]\nthresholds = [47]\n"
        # It hardly conducts, so each place rises at x / 60 K/s.
        tables += condition("q", "heating", heating="x * 1e6 / 60")
        config = solid("bar.obj", tables, time="end = 60\nframes = 2", conductivity=1e-9)
        result = self.simulate(config, "geometry.cell_size=0.5")
        x = np.linspace(6, 20, 10_000)
        minutes = ((1 - 4.0**-6) / np.log(4) + (2 ** (x - 6) - 1) / np.log(2)) / x
        self.assert_near(
            result.history["volume_above_cem43:2"][-1], 60 * (20 - np.interp(2, minutes, x)), 0.01
        )
        self.assert_near(result.history["volume_above:47"][-1], 600, 0.01)
        self.assert_near(result.summary["energy_in"]["q"], 12, 0.001)

    def test_a_shell_has_a_dose_too(self):
        self.write_plate("plate.off", 10, 10, 2, 2)
        tables = 'thickness = 0.001\n[initial]\ntemperature = 37\n[output]\nfields = ["cem43"]\n'
        config = solid(
            "plate.off", tables, condition("up", "rate", rate=0.1), time="end = 100\nframes = 1"
        )
        minutes = ((1 - 4.0**-6) / np.log(4) + 15 / np.log(2)) / 6
        np.testing.assert_allclose(self.simulate(config).arrays["cem43"][-1], minutes, rtol=0.002)


class SolidRefusals(SolidTest):
    def refuse_solid(self, tables, *words):
        self.write("case.toml", solid("part.obj", tables, HELD))
        self.refuse(["run", "case.toml"], *words)

    def test_a_hole_is_named(self):
        points, triangles = box((0, 0, 0), (3, 4, 5))
        self.write_bodies("part.obj", part=(points, triangles[2:]))
        self.refuse_solid("", "part.obj", "hole", "4 open edges", "(0, ", "material.thickness")

    def test_bodies_that_overlap_are_refused(self):
        self.write_bodies("part.obj", a=box((0, 0, 0), (3, 4, 5)), b=box((1, 1, 1), (6, 7, 8)))
        self.refuse_solid("", "overlap")

    def test_what_is_for_shells_is_refused_by_name(self):
        self.write_bodies("part.obj", part=box((0, 0, 0), (3, 4, 5)))
        self.refuse_solid("layers = 3\n", "material.layers", "solid")
        self.refuse_solid(condition("a", "flux", flux=1, side="back"), "side")
        self.refuse_solid(condition("a", "convection", h=1, ambient=0, sides=2), "sides")
        self.refuse_solid(condition("a", "heating", heating="nx"), "no nx")
        self.refuse_solid(probe("far", (30, 0, 0)), "probes.0")


class ThickWalls(SolidTest):
    def wall(self, *tables, **settings):
        self.write_plate("plate.off", 100, 100, 4, 4)
        return solid("plate.off", "thickness = 0.005\n", *tables, conductivity=0.2, **settings)

    def test_two_fluids_and_the_wall_are_in_series(self):
        result = self.simulate(
            self.wall(
                condition("in", "convection", h=100, ambient=100, side="back"),
                condition("out", "convection", h=100, ambient=20, side="front"),
            )
        )
        self.assert_near(result.history["power:in"][0], 0.8 / 0.045, 1e-4)
        np.testing.assert_allclose(result.arrays["temperature_front"], 20 + 0.8 / 0.045, rtol=1e-4)
        np.testing.assert_allclose(result.arrays["temperature_back"], 100 - 0.8 / 0.045, rtol=1e-4)

    def test_without_sides_they_are_refused_unless_the_wall_is_thin(self):
        fluids = [
            condition(name, "convection", h=100, ambient=t)
            for name, t in (("in", 100), ("out", 20))
        ]
        self.write("case.toml", self.wall(*fluids))
        self.refuse(["run", "case.toml"], "side", '"in"', '"out"')
        for setting in ("material.conductivity=200", "material.layers=1"):
            result = self.simulate(self.wall(*fluids), setting)
            self.assertEqual(result.summary["layers"], 1)
            self.assert_near(result.history["power:in"][0], 40, 1e-4)

    def test_a_table_of_conductivity_follows_kirchhoff_across_the_wall(self):
        faces = condition("in", "fixed", temperature=100, side="back")
        faces += condition("out", "fixed", temperature=0, side="front")
        table = 'material.conductivity={ table = [[0, 2], [100, 4]], of = "T" }'
        self.assert_near(self.simulate(self.wall(faces), table).history["power:in"][0], 600, 1e-3)

    def test_any_layers_give_the_faces_of_a_wall_that_warms_evenly(self):
        tables = "[initial]\ntemperature = 0\n", condition("lamp", "flux", flux=1000)
        for layers in (3, 4, 30):
            config = self.wall(*tables, time="end = 250\nframes = 1")
            arrays = self.simulate(config, f"material.layers={layers}").arrays
            np.testing.assert_allclose(arrays["temperature_front"][-1], 50 + 25 / 3, rtol=1e-4)
            np.testing.assert_allclose(arrays["temperature_back"][-1], 50 - 25 / 6, rtol=1e-4)

    def test_the_peak_within_a_heated_wall_is_found(self):
        faces = [condition(side, "fixed", temperature=0, side=side) for side in ("front", "back")]
        history = self.simulate(self.wall(*faces, condition("up", "rate", rate=1))).history
        self.assert_near(history["max"][0], 125 / 8, 0.01)

    def test_a_flux_takes_time_to_cross(self):
        tables = "[initial]\ntemperature = 0\n", condition("lamp", "flux", flux=1000)
        result = self.simulate(self.wall(*tables, time="end = 20\nframes = 4"))
        # Carslaw and Jaeger's slab under a constant flux, at Fo = 0.16.
        n = np.arange(1, 50)
        for name, depth in (("temperature_front", 1), ("temperature_back", 0)):
            modes = (
                (-1.0) ** n / n**2 * np.exp(-((n * np.pi) ** 2) * 0.16) * np.cos(n * np.pi * depth)
            )
            exact = 25 * (0.16 + (3 * depth**2 - 1) / 6 - 2 / np.pi**2 * modes.sum())
            self.assertAlmostEqual(result.arrays[name][-1], exact, delta=0.01 * 11.3)
        self.assertLess(result.summary["energy_balance_error"], 1e-8)
        longer = self.wall(*tables, time="end = 40\nframes = 8")
        self.write("case.toml", longer)
        self.succeed("run", "case.toml", "--output", "out", "--resume")
        self.assert_near(Result(self.folder / "out").history["mean"][-1], 8, 1e-6)


class SolidsOnTheGpu(SolidTest):
    def test_it_agrees_with_the_cpu(self):
        self.require_gpu()
        self.write_ball("ball.nrrd", [0.6, 0.6, 1], TILT)
        self.write_bodies("ball.obj", ball=sphere(10))
        self.write_plate("plate.off", 20, 20, 20, 20)
        loads = "[initial]\ntemperature = 37\n" + condition(
            "q", "heating", heating="3e6*exp(-(x - 3)^2/20)"
        )
        loads += condition("b", "perfusion", perfusion=4e4, ambient=37)
        loads += condition("air", "convection", h=500, ambient=30)
        doses = '[output]\nfields = ["cem43", "peak_temperature"]\nthresholds = [40]\n'
        for file, k, (time, output) in itertools.product(
            ("ball.nrrd", "ball.obj", "plate.off"),
            (1, '"1 + T/100"'),
            (("steady = true", ""), ("end = 5\nframes = 2", doses)),
        ):
            with self.subTest(file=file, k=k, time=time):
                wall = "thickness = 0.004\nlayers = 9\n" * (file == "plate.off")
                config = solid(file, wall, loads, output, time=time, conductivity=k)
                cpu, gpu = (
                    self.simulate(
                        config, f"solver.backend={each}", "geometry.refine=false", output=each
                    )
                    for each in ("cpu", "cuda")
                )
                for name, values in cpu.arrays.items():
                    np.testing.assert_allclose(gpu.arrays[name], values, rtol=1e-6, err_msg=name)
                for name, values in cpu.history.items():
                    np.testing.assert_allclose(
                        gpu.history[name], values, rtol=1e-6, atol=1e-9, err_msg=name
                    )


if __name__ == "__main__":
    unittest.main()
