"""The error from the mesh: its estimate, its control, and what a refined result keeps."""

import unittest

import h5py
import numpy as np
import plates
from plates import condition
from sheets import SHEET, STEADY, SheetsTest, box, flat, tube
from support import AS_GIVEN, ROOT, ProgramTest, Result, diffusion, plate

FIN = (
    '[regions]\nroot = { boundary = "x < 1e-6" }\n'
    + condition("root", "fixed", "root", temperature=100)
    + condition("air", "convection", "all", h=200, ambient=0)
)
WARMING = FIN + "[initial]\ntemperature = 0\n[time]\nend = 4\nframes = 2\n"


class DrawnPlates(ProgramTest):
    def errors(self, seed, cells, *settings):
        """The true one, and the estimate."""
        random = np.random.default_rng(seed)
        width, height = random.uniform(0.05, 0.3, 2)
        drawn = plates.KINDS[seed % len(plates.KINDS)](random, width, height)
        self.write_mesh(
            "plate.off", *plates.rough_plate(random, width, height, random.integers(*cells))
        )
        result = self.simulate(drawn.config("plate.off"), "output.preview=false", *settings)
        return plates.true_error(drawn, result, random), result.summary["mesh_error"]

    def assert_estimate(self, error, estimate, tolerance):
        if max(error, estimate) > 0.75 * tolerance:
            self.assertLess(max(error / estimate, estimate / error), 3, (error, estimate))

    def test_coarse_plates_meet_the_tolerance(self):
        for seed in range(30):
            with self.subTest(seed=seed):
                tolerance = 0.01 if seed < 24 else 0.002
                error, estimate = self.errors(seed, (1, 7), f"solver.mesh_tolerance={tolerance}")
                self.assertNotIn("warning", self.messages)
                self.assertLess(error, 2 * tolerance)
                self.assertLessEqual(estimate, tolerance)
                self.assert_estimate(error, estimate, tolerance)

    def test_plates_as_given_are_told_how_far_off_they_are(self):
        for seed in range(100, 124):
            with self.subTest(seed=seed):
                error, estimate = self.errors(seed, (25, 140), AS_GIVEN, "material.layers=1")
                self.assertEqual("too coarse" in self.messages, estimate > 0.01)
                self.assert_estimate(error, estimate, 0.01)


class Refinement(SheetsTest):
    def test_nafems_t4_from_two_triangles(self):
        self.write_plate("plate.off", 0.6, 1, 1, 1)
        result = self.simulate(
            ROOT / "configs/verification/nafems_t4.toml",
            'geometry={ file = "plate.off", unit = "m" }',
        )
        probe = next(name for name in result.history if name.startswith("probe:"))
        self.assert_share(result.history[probe][-1], 18.2538, 0.01)

    def test_a_fixed_wave_that_the_corners_miss_is_found(self):
        wave = condition("rim", "fixed", "boundary", temperature="y*sin(pi*x/100)")
        self.solve({"plate": flat(0, 100, width=100)}, wave + STEADY)
        self.assertAlmostEqual(self.last["mean"], 200 / np.pi**2 * np.tanh(np.pi / 2), delta=1)

    def test_a_front_keeps_its_pace(self):
        self.write_plate("strip.off", 120, 4, 30, 1)
        growth = condition("growth", "rate", "all", rate="T*(1 - T)")
        result = self.simulate(
            diffusion("strip.off", "(1 + exp((x - 20)/sqrt(6)))^-2", 30) + growth
        )
        exact = (1 + np.exp((result.points[:, 0] - 20 - 30 * 5 / np.sqrt(6)) / np.sqrt(6))) ** -2
        self.assertLess(np.max(np.abs(result.temperature[-1] - exact)), 0.02)

    def test_a_tube_of_slivers_is_a_fin(self):
        rest = FIN.replace("x < 1e-6", "z < 1e-6") + STEADY
        for facets in (12, 90, 2000):
            result = self.solve({"tube": tube(10, 10, 200, facets)}, rest)
            perimeter, m = 0.02 * facets * np.sin(np.pi / facets), np.sqrt(200 / SHEET)
            self.assert_share(self.last["power:root"], 100 * SHEET * perimeter * m, 0.01)
            self.assert_share(result.summary["area"], 2e5 * perimeter, 0.002)

    def test_the_files_vertices_come_first_with_their_arrays(self):
        points, triangles = plate(100, 50, 2, 1)
        soup = np.r_[points[triangles.ravel()], [[7, 7, 7]]]
        labels = np.where(soup[:, 0] > 99, 2.5, 0.5)
        lines = ["ply", "format ascii 1.0", f"element vertex {len(soup)}"]
        lines += [f"property double {name}" for name in ("x", "y", "z", "label", "temperature")]
        lines += ["element face 4", "property list uchar int vertex_indices", "end_header"]
        lines += [
            " ".join(map(str, row)) for row in np.c_[soup, labels, soup[:, 0] + 3 * soup[:, 1]]
        ]
        self.write(
            "soup.ply", "\n".join(lines + [f"3 {i} {i + 1} {i + 2}" for i in (0, 3, 6, 9)]) + "\n"
        )
        config = self.config(
            WARMING.replace("[regions]\n", '[regions]\ntip = { array = "label", value = 2.5 }\n')
        )
        result = self.simulate(config, "geometry.file=soup.ply")

        self.assertEqual(result.summary["input_vertices"], 13)
        self.assertGreater(len(result.points), 100)
        np.testing.assert_array_equal(result.points[:13], soup)
        np.testing.assert_array_equal(result.arrays["label"][:13], labels)
        self.assertEqual(set(result.arrays["label"]), {0.5, 2.5})
        np.testing.assert_allclose(
            result.arrays["input_temperature"], result.points @ [1, 3, 0], atol=1e-12
        )
        np.testing.assert_array_equal(np.flatnonzero(np.isnan(result.temperature[-1])), [12])
        np.testing.assert_allclose(result.temperature[-1, :12][soup[:12, 0] == 0], 100)
        self.assert_share(result.arrays["vertex_area"].sum(), 5000, 1e-12)

    def test_noise_in_per_vertex_data_is_no_cause_to_refine(self):
        points = self.write_plate("plate.off", 1, 1, 40, 40)
        np.savetxt(self.folder / "noise.txt", np.random.default_rng(1).normal(size=len(points)))
        for end in (1e-5, 1e-3):
            result = self.simulate(
                diffusion("plate.off", "0", end), 'initial.temperature={ file = "noise.txt" }'
            )
            self.assertEqual(len(result.points), len(points))
            self.assertNotIn("warning", self.messages)

    def test_a_formula_for_noise_keeps_its_values_on_a_large_mesh(self):
        x, y, _ = self.write_plate("plate.off", 1, 1, 100, 100).T
        result = self.simulate(diffusion("plate.off", "sin(37000*x*y + 5300*y)", 0.01))
        self.assertEqual(len(result.points), len(x))
        np.testing.assert_allclose(
            result.temperature[0], np.sin(37000 * x * y + 5300 * y), atol=1e-9
        )

    def test_the_necks_of_a_scan_are_no_cause_to_refine(self):
        noise = np.random.default_rng(1).normal(size=(40, 40, 40))
        blurred = np.fft.ifftn(
            np.fft.fftn(noise) * np.exp(-40 * sum(np.ix_(*[np.fft.fftfreq(40) ** 2] * 3)))
        )
        self.write_mask("sponge.nrrd", blurred.real > 0, np.eye(3), (0, 0, 0))
        result = self.simulate(diffusion("sponge.nrrd", "x > 20", 60, "", 1e-6))
        self.assertEqual(len(result.points), result.summary["input_vertices"])
        self.assertNotIn("warning", self.messages)
        # A source that is narrow beside the voxels is no roughness.
        x, y, z = result.points[len(result.points) // 2]
        spot = f"exp(-((x - {x})^2 + (y - {y})^2 + (z - {z})^2))"
        heated = diffusion("sponge.nrrd", 0, 4, "", 1e-6) + condition(
            "spot", "rate", "all", rate=spot
        )
        result = self.simulate(heated)
        self.assertGreater(len(result.points), result.summary["input_vertices"])
        self.assertLessEqual(result.summary["mesh_error"], 0.01)

    def test_a_fine_mesh_stays_as_it_is(self):
        result = self.solve({"fin": flat(0, 100, 100, 20)}, FIN + STEADY)
        self.assertEqual(len(result.points), 101 * 21)
        self.assertNotIn("refined", self.messages)

    def test_a_large_mesh_that_proves_too_coarse_is_run_again(self):
        result = self.solve({"fin": flat(0, 100, 12, 100)}, WARMING)
        self.assertIn("starts again", self.messages)
        self.assertEqual(len(result.times), 3)
        self.assertLessEqual(result.summary["mesh_error"], 0.01)

    def test_a_jump_between_fixed_edges_is_named_and_not_chased(self):
        rest = (
            '[regions]\nleft = { boundary = "x < 1e-6" }\n'
            + condition("cold", "fixed", "boundary", temperature=0)
            + condition("hot", "fixed", "left", temperature=100)
            + STEADY
            + '[[probes]]\nname = "centre"\npoint = [50, 50, 20]\n'
        )
        result = self.solve({"plate": flat(0, 100, width=100)}, rest)
        self.assertRegex(self.messages, r"singular near \(0(\.\d+)?, ")
        self.assertNotIn("too coarse", self.messages)
        self.assertAlmostEqual(self.last["probe:centre"], 25, delta=1)
        self.assertLess(len(result.points), 20_000)

    def test_the_budget_ends_refinement_and_says_so(self):
        rest = WARMING.replace("end = 4", "end = 4e-7")
        result = self.solve({"fin": flat(0, 100, width=5000)}, rest)
        self.assertIn("may add 250000 vertices", self.messages)
        self.assertGreater(result.summary["mesh_error"], 0.01)
        self.assertLess(len(result.points), 300_000)

    def test_an_extended_run_keeps_its_mesh(self):
        for formats in ('["vtkhdf"]', '["pvd", "vtkhdf"]'):
            first = self.solve({"fin": flat(0, 100)}, WARMING, f"output.formats={formats}")
            settings = [
                "--set",
                f"output.formats={formats}",
                "--set",
                "time.end=8",
                "--set",
                "time.frames=4",
            ]
            self.succeed("run", "case.toml", "--output", "out", "--resume", *settings)
            longer = Result(self.folder / "out")
            np.testing.assert_array_equal(longer.points, first.points)
            np.testing.assert_array_equal(longer.temperature[:3], first.temperature)
            self.assertEqual(longer.summary["mesh_error"], first.summary["mesh_error"])
            self.assertLess(longer.summary["energy_balance_error"], 1e-8)
            self.assertEqual(len(longer.times), 5)

    def test_convert_remeshes_a_cone_of_slivers(self):
        self.write_mesh("cone.off", *tube(50, 0, 100, 180))
        self.succeed("convert", "cone.off", "cone.vtkhdf", "--max-edge", 5)
        with h5py.File(self.folder / "cone.vtkhdf") as file:
            points = file["VTKHDF/Points"][()]
            corners = points[file["VTKHDF/Polygons/Connectivity"][()].reshape(-1, 3)]
        lengths = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2)
        self.assertLessEqual(lengths.max(), 5)
        # The rim's own edges are 1.75 long. Slivers cut to length would be down to 0.05.
        self.assertGreater(lengths.min(), 0.5)
        # Between the cone and its facets.
        np.testing.assert_allclose(np.hypot(*points[:, :2].T), 50 - points[:, 2] / 2, atol=0.008)
        area = np.linalg.norm(
            np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1
        )
        self.assert_share(area.sum() / 2, np.pi * 50 * np.hypot(50, 100), 1e-3)


class Anisotropy(SheetsTest):
    def test_circular_fibres_conduct_across_as_a_ring_does(self):
        rest = (
            "[regions]\ncore = { sphere = { center = [50, 50, 0], radius = 15 } }\n"
            'rest = { where = "(x - 50)^2 + (y - 50)^2 > 1600" }\n'
            + condition("hot", "fixed", "core", temperature=100)
            + condition("cold", "fixed", "rest", temperature=0)
            + STEADY
        )
        for along, across, direction in (
            (1000, 10, '["50 - y", "x - 50", 0]'),
            (10, 0.1, '["x - 50", "y - 50", 0]'),
        ):
            table = f"along = {along}, across = {across}, direction = {direction}"
            tensor = f"material.conductivity={{ {table} }}"
            result = self.solve({"plate": flat(0, 100, width=100)}, rest, tensor)
            self.assert_share(self.last["power:hot"], 200 * np.pi * 0.01 / np.log(40 / 15), 0.02)
            self.assertLess(np.max(np.abs(result.temperature - 50)), 50.5)

    def test_a_coarse_curved_surface_keeps_the_range_of_its_data(self):
        angles = np.random.default_rng(3).uniform(0, 1, 2)
        points, triangles = plate(2, 2, 24, 24)
        points[:, 2] = (
            0.4 * np.sin(2 * points[:, 0] + angles[0]) * np.cos(2 * points[:, 1] + angles[1])
        )
        self.write_mesh("hills.off", points, triangles)
        tensor = "material.diffusivity={ along = 1, across = 0.01, direction = [1, 0.37, 0.8] }"
        config = diffusion("hills.off", "(x - 1)^2 + (y - 1)^2 < 0.04", 0.2)
        result = self.simulate(config, tensor, AS_GIVEN)
        self.assertGreater(result.temperature.min(), -1e-4)
        self.assertLess(result.temperature.max(), 1 + 1e-4)


class ShellModel(SheetsTest):
    COOLING = condition("air", "convection", "all", h=10, ambient=0) + STEADY

    def write_box(self, size):
        self.write_sheets({f"face{k}": face for k, face in enumerate(box(size))})
        self.write("case.toml", self.config(self.COOLING))

    def test_a_wall_thicker_than_the_part_is_refused(self):
        self.write_sheets({"plate": flat(0, 100)})
        self.write("case.toml", self.config(self.COOLING))
        arguments = ["run", "case.toml", "--set", "material.thickness=1.5"]
        self.refuse(arguments, "material.thickness", "1500 mm", "unit")
        self.succeed(*arguments, "--set", "geometry.model=shell")

    def test_both_faces_of_a_thin_solid_are_refused_whatever_the_thickness(self):
        self.write_box([100, 80, 2])
        for thickness in (1e-6, 0.002):
            arguments = ["run", "case.toml", "--set", f"material.thickness={thickness}"]
            self.refuse(arguments, "both faces of a solid", "about 2 mm", 'model = "shell"')
        self.succeed(*arguments, "--set", "geometry.model=shell")

    def test_boxes_and_ducts_are_shells(self):
        for size in ([100, 60, 20], [150, 70, 9], [2000, 10, 10]):
            self.write_box(size)
            self.succeed("run", "case.toml", "--check")


if __name__ == "__main__":
    unittest.main()
