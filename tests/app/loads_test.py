"""Loads, the forms of a value, and the misfit: each where the mesh adds no error."""

import unittest

import numpy as np
from cases import CaseTest
from numpy.testing import assert_allclose, assert_array_equal
from support import diffusion, plate

# 0.1 x 0.04 m and 2000 J/(m^2 K), so it holds 8 J/K.
SHEET = """temperature_unit = "C"
geometry = { file = "plate.off", unit = "mm" }
material = { conductivity = 20, density = 4000, specific_heat = 500, thickness = 0.001, layers = 1 }
initial.temperature = 20
time = { end = 10, frames = 5 }
"""
METHODS = ("solver.method=auto", "solver.method=rkc", "solver.method=implicit")


def condition(kind, region="all", **keys):
    lines = [f"{key} = {value}" for key, value in keys.items()]
    return "\n".join(["[[conditions]]", f'type = "{kind}"', f'region = "{region}"', *lines, ""])


def gain(result):
    return result.history["energy"] - result.history["energy"][0]


class SheetTest(CaseTest):
    def setUp(self):
        super().setUp()
        self.points = self.write_plate("plate.off", 100, 40, 20, 8)


class Energy(SheetTest):
    def test_power_delivers_its_watts_however_coarse_the_mesh(self):
        spot = "regions.spot.sphere = { center = [33, 17, 0], radius = 3 }\n"
        for method in METHODS:
            result = self.solve(SHEET + spot + condition("power", "spot", power=7), method)
            assert_allclose(result.history["power:0"], 7, rtol=1e-14)
            self.assert_within(f"power, {method}", gain(result) / 70 - result.times / 10, 1e-8)

    def test_fluxes_act_on_area_and_on_length_times_thickness(self):
        loads = condition("flux", flux=1000) + condition("flux", "boundary", flux=-5000)
        result = self.solve(SHEET + loads)
        assert_allclose(result.history["power:0"], 1000 * 0.004, rtol=1e-13)
        assert_allclose(result.history["power:1"], -5000 * 0.28 * 0.001, rtol=1e-13)
        assert_allclose(gain(result), 2.6 * result.times, rtol=1e-8)

    def test_a_microsecond_pulse_between_frames_is_not_missed(self):
        for table, joules in [
            ('{ table = [[0, 0], [3, 1e7], [3.000001, 0]], interpolation = "step" }', 10),
            ("{ table = [[3, 0], [3.000001, 1e7], [3.000003, 0]] }", 15),
        ]:
            for method in METHODS:
                result = self.solve(SHEET + condition("power", power=table), method)
                self.assert_within(
                    f"pulse, {method}", gain(result) / joules - (result.times > 3), 1e-8
                )

    def test_a_moving_laser_spot_delivers_its_energy_along_its_path(self):
        self.write_plate("plate.off", 100, 40, 50, 20)
        # 5 W in a Gaussian of 2.5 mm. Its sum over a 2 mm grid errs by exp(-2 pi^2 1.25^2) = 4e-14.
        spot = '"5 / (2*pi*0.0025^2) * exp(-((x - 35 - 3*t)^2 + (y - 20)^2) / (2*2.5^2))"'
        config = SHEET + condition("flux", flux=spot)
        for method in METHODS[:2]:
            result = self.solve(config, method, "material.conductivity=2")
            assert_allclose(result.history["power:0"], 5, rtol=1e-10)
            self.assert_within(f"laser, {method}", gain(result) / 50 - result.times / 10, 1e-8)
            # Conduction moves no centroid while the heat is far from the edges.
            heat = (result.temperature[-1] - 20) * result.arrays["heat_capacity"]
            centroid = heat @ result.points / heat.sum()
            self.assert_within(f"laser's centroid, {method}", centroid - [50, 20, 0], 1e-4 * 30)

    def test_convection_from_both_sides_follows_newtons_law(self):
        result = self.solve(SHEET + condition("convection", h=100, ambient=120, sides=2))
        exact = 120 - 100 * np.exp(-0.1 * result.times)
        self.assert_within("Newton's law", result.temperature - exact[:, None], 1e-4 * 100)
        assert_allclose(result.history["power:0"], 0.8 * (120 - result.history["mean"]), rtol=1e-12)

    def test_a_fixed_temperature_reports_the_watts_that_it_takes(self):
        result = self.solve(SHEET + condition("fixed", temperature='"20 + 3*t"'))
        assert_allclose(result.history["power:0"], 8 * 3, rtol=1e-6)
        assert_allclose(gain(result), 8 * 3 * result.times, rtol=1e-12)


class Values(SheetTest):
    def test_a_file_an_array_and_an_image_equal_their_expression(self):
        x, y, _ = self.points.T
        values = 300 + 2 * x + 3 * y
        self.write("values.csv", "".join(f"{value}\n" for value in values))
        vertices = [
            f"{x} {y} {z} {value}" for (x, y, z), value in zip(self.points, values, strict=True)
        ]
        faces = (self.folder / "plate.off").read_text().splitlines()[2 + len(vertices) :]
        header = ["ply", "format ascii 1.0", f"element vertex {len(vertices)}"]
        header += [f"property double {name}" for name in ("x", "y", "z", "ramp")]
        header += [f"element face {len(faces)}", "property list uchar int vertex_indices"]
        self.write("plate.ply", "\n".join([*header, "end_header", *vertices, *faces, ""]))
        # Linear interpolation is exact on a ramp, on this turned grid too.
        axes, origin = np.array([[0, 10, 0], [-10, 0, 0], [0, 0, 4]]), np.array([113, -16, -3])
        _, j, i = np.indices((3, 14, 9))
        ramp = 2 * (113 - 10 * j) + 3 * (-16 + 10 * i)
        self.write_mask("ramp.nrrd", (ramp + 152) // 10, axes, origin)

        geometry = 'geometry={ file = "plate.ply", unit = "mm", space = "lps" }'
        config = SHEET + condition("flux", flux=0)
        for value, expression in [
            ('{ file = "values.csv" }', "300 + 2*x + 3*y"),
            ('{ array = "ramp" }', "300 + 2*x + 3*y"),
            ('{ image = "ramp.nrrd" }', "(152 + 2*x + 3*y) / 10"),
        ]:
            keys = ["initial.temperature", "material.conductivity", "conditions.0.flux"]
            for refinement in ([], ["geometry.max_edge=4"]):
                with self.subTest(value, refinement=refinement):
                    given, written = (
                        self.solve(
                            config, geometry, *refinement, *(f"{key}={form}" for key in keys)
                        )
                        for form in (value, expression)
                    )
                    # Single precision holds an image's values.
                    assert_allclose(given.temperature, written.temperature, rtol=1e-6)

    def check_images(self, backend):
        """A ramp and labels in a skewed, left-handed grid, on a tilted plate."""
        axes, origin = np.array([[1, 9, 1], [10, -1, 2], [-2, 1, 8]]), np.array([20, -40, -70])
        k, j, i = np.indices((18, 16, 14))
        self.write_mask("ramp.nrrd", 60 + 7 * i - 3 * j + 5 * k, axes, origin)
        self.write_mask("labels.nrrd", 1 + (j > 7), axes, origin)
        flat, triangles = plate(1, 1, 20, 8)
        indices = [2.1, 3.2, 4.3] + flat[:, :2] @ [[2.3, 9.7, 3.1], [7.1, 0, 6.9]]
        self.write_mesh("tilted.off", origin + indices @ axes, triangles)
        tilted = 'geometry={ file = "tilted.off", unit = "mm", space = "lps" }'
        settings = [tilted, f"solver.backend={backend}", "solver.precision=float64"]

        ramp = 'initial.temperature={ image = "ramp.nrrd" }'
        result = self.simulate(SHEET, *settings, ramp)
        # At the vertices that refinement adds too.
        exact = 60 + (result.points - origin) @ np.linalg.inv(axes) @ [7, -3, 5]
        assert_allclose(result.temperature[0], exact, rtol=0, atol=1e-5 * np.ptp(exact))

        region = 'regions.far = { image = "labels.nrrd", label = 2 }\n'
        held = SHEET + region + condition("fixed", "far", temperature=90)
        last = self.simulate(held, *settings).temperature[-1, : len(indices)]
        assert_array_equal(last == 90, indices[:, 1] > 7.5)

    def test_oblique_images_are_exact(self):
        self.check_images("cpu")

    def test_oblique_images_are_exact_on_the_gpu(self):
        self.require_gpu()
        self.check_images("cuda")

    def test_a_csv_table_repeats_and_holds_its_ends(self):
        self.write("watts.csv", "time,watts\n1,0\n2,8\n3,4\n")
        for options, joules in [
            ("", [0, 4, 14, 22, 30, 38]),
            (', interpolation = "step"', [0, 0, 12, 20, 28, 36]),
            (", period = 4", [0, 4, 14, 18, 28, 32]),
        ]:
            with self.subTest(options):
                table = f'{{ table = "watts.csv"{options} }}'
                result = self.solve(SHEET + condition("power", power=table))
                assert_allclose(gain(result), joules, atol=1e-8 * joules[-1])

    def test_a_table_of_temperature_gives_a_rate(self):
        table = '{ table = [[0, 0], [100, -30]], of = "T" }'
        result = self.solve(SHEET + condition("rate", rate=table), is_linear=False)
        exact = 20 * np.exp(-0.3 * result.times)
        self.assert_within("decay", result.temperature - exact[:, None], 3e-4 * np.ptp(exact))

    def test_the_misfit_is_taken_at_the_measured_times(self):
        times, offsets = np.array([0, 0.7, 3.1, 4, 9.9]), np.array([1, -2, 0, 4, 2])
        rows = zip(times, 20 + times**2 + offsets, strict=True)
        self.write("curve.csv", "time,value\n" + "".join(f"{t},{value}\n" for t, value in rows))
        measured = 'measured = { file = "curve.csv", column = "mean" }\n'
        result = self.solve(SHEET + measured + condition("rate", rate='"2*t"'))
        # A second-order method integrates 2 t exactly.
        self.assertAlmostEqual(result.summary["misfit"], np.sqrt(5), places=8)
        assert_allclose(result.times, [0, 2, 4, 6, 8, 10])


class DoubtfulProblems(SheetTest):
    def test_a_steady_state_needs_something_to_fix_its_level(self):
        self.write("case.toml", SHEET + condition("power", power=1))
        self.refuse(["run", "case.toml", "--set", "time={ steady = true }"], "steady")

    def test_an_empty_region_is_refused_with_the_geometrys_bounds(self):
        self.write(
            "case.toml",
            SHEET + 'regions.far.where = "x > 200"\n' + condition("flux", "far", flux=1),
        )
        self.refuse(["run", "case.toml"], "far", "100", "40")

    def test_an_h_whose_watts_would_be_lost_in_rounding_is_refused(self):
        for h in ("1e20", '"1e20 * (1 + x)"'):
            self.write("case.toml", SHEET + condition("convection", h=h, ambient=100))
            self.refuse(["run", "case.toml"], "1e12", "fixed")

    def test_a_mask_without_a_spacing_is_not_run_on_voxels_of_1_mm(self):
        header = "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 2 2 2\nencoding: raw\n\n"
        self.write("block.nrrd", header + 8 * "\1")
        self.write("case.toml", diffusion("block.nrrd", 1, 1, ""))
        self.refuse(["run", "case.toml"], "geometry.spacing", "block.nrrd")
        self.succeed("run", "case.toml", "--set", "geometry.spacing=[1, 1, 2]")

    def test_a_fall_below_absolute_zero_draws_a_warning(self):
        self.simulate(SHEET + condition("power", power=-400))
        self.assertRegex(self.messages, "warning: .*below absolute zero")

    def test_a_runaway_is_a_failure_and_not_a_result(self):
        self.write("case.toml", SHEET + condition("rate", rate='"T^2 / 100"'))
        done = self.call("run", "case.toml")
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertRegex(done.stderr, r"t = (4\.99|5)")


if __name__ == "__main__":
    unittest.main()
