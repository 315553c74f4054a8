"""Sunlight, its shadows and its reflections, against closed forms."""

import unittest

import numpy as np
from radiating import SIGMA, RadiationTest, cap, held, radiation, square, sunlight, wall
from sheets import turned
from solids import box, condition, sphere
from stopping import StoppingTest
from support import Result

FIELDS = 'output.fields=["absorbed_flux", "absorbed_sunlight"]'
TURNING = ["cos(t/100)", 0.3, "sin(t/100)"]


class SunlitBowl(RadiationTest):
    def test_ingersolls_crater(self):
        angle, height = np.radians([40, 15])
        sun = np.array([np.cos(height), 0, np.sin(height)])
        config = self.model(
            {"bowl": cap(1, angle, 50)},
            radiation("bowl", 0.99, side="front"),
            sunlight("sun", sun.tolist(), 0.7, region="bowl", side="front"),
            conductivity=1e-6,
        )
        result = self.run_model(config)
        # A ray towards the sun leaves the sphere at this height.
        leaves = result.points[:, 2] - 2 * (result.points @ sun) * sun[2]
        shadow = result.temperature[0][leaves < -np.cos(angle) - 0.02]
        self.assertLess(np.sqrt(np.mean((shadow - 148.857) ** 2)), 0.5)
        self.assert_share(self.last["max"], 321.663, 0.005)


class Beams(RadiationTest):
    def test_a_plate_takes_the_light_on_either_side_unless_it_names_one(self):
        plate = {"plate": square(0)}
        for direction, more, watts in [
            ([3, 0, 4], {}, 560),
            ([3, 0, -4], {}, 560),
            ([3, 0, -4], {"side": "front"}, 0),
        ]:
            config = self.model(
                plate, sunlight("plate", direction, 0.7, **more), held("plate", 300)
            )
            self.run_model(config)
            self.assertAlmostEqual(self.last["power:plate"], watts, places=8)

    def test_each_side_has_its_absorptivity_as_the_sun_goes_round(self):
        direction = ["cos(t/100)", 0, "sin(t/100)"]
        sides = [
            sunlight(side, direction, share, region="plate", side=side)
            for side, share in [("front", 0.9), ("back", 0.2)]
        ]
        config = self.model({"plate": square(0)}, *sides, time=f"end = {200 * np.pi}\nframes = 1")
        joules = self.run_model(config).summary["energy_in"]
        np.testing.assert_allclose([joules["front"], joules["back"]], [180e3, 40e3], rtol=1e-4)

    def test_an_eclipse_is_a_table_of_the_flux(self):
        sun = sunlight("ball", [0, 1, 0], flux=0).replace(
            "flux = 0",
            'flux = { table = [[0, 1361], [60, 0]], interpolation = "step", period = 100 }',
        )
        config = self.model({"ball": box([0, 0, 0], [1, 2, 3])}, sun, time="end = 250\nframes = 1")
        self.assert_share(self.run_model(config).summary["energy_in"]["ball"], 1361 * 3 * 170, 1e-4)

    def test_the_fields_are_in_watts_for_each_square_metre(self):
        tables = (
            sunlight("sun", [0, 0, 1], 0.5, region="plate"),
            radiation("plate", 0.8, 200, sides=2),
        )
        arrays = self.run_model(self.model({"plate": square(0)}, *tables), FIELDS).arrays
        np.testing.assert_allclose(arrays["absorbed_sunlight"], 500)
        np.testing.assert_allclose(arrays["absorbed_flux"], 500 + 1.6 * SIGMA * 200**4)
        self.assert_share(self.last["max"], (200**4 + 500 / (1.6 * SIGMA)) ** 0.25, 1e-6)

    def test_bad_suns_are_refused(self):
        plate = {"plate": square(0)}
        sink = held("plate", 300)
        for direction, words in [
            ([0, 0, 0], "no length"),
            ([1, 0], "three parts"),
            ([1, 0, "x"], "direction.2"),
        ]:
            self.refuse_model(
                self.model(plate, sunlight("plate", direction), sink), "conditions.0", words
            )
        self.refuse_model(
            self.model(plate, sunlight("plate", [0, 0, 1], 1.2), sink), "absorptivity", "0 to 1"
        )
        self.refuse_model(
            self.model(plate, sunlight("plate", [0, 0, 1], flux=-5), sink), "flux", "0 or more"
        )
        two = sunlight("low", [0, 0, 1]), sunlight("high", [0, 0, 1], flux=999), held("all", 300)
        self.refuse_model(self.model({"low": square(0), "high": square(1)}, *two), "two suns")


class Shadows(RadiationTest):
    def test_a_shade_on_two_triangles(self):
        sheets, rotation = turned({"floor": square(0), "shade": square(0.5, 0.3)})
        direction = (np.array([0.3, 0.1, 1]) @ rotation).tolist()
        air = condition("air", "convection", h=10, ambient=300)
        config = self.model(sheets, sunlight("floor", direction), air, conductivity=5)
        result = self.run_model(config, FIELDS)
        flux = 1000 / np.linalg.norm([0.3, 0.1, 1])
        self.assert_share(self.last["power:floor"], 0.91 * flux, 0.001)
        x, y, z = (result.points @ rotation.T).T
        beyond = np.maximum(abs(x + 0.15), abs(y + 0.05))[z < 0.1] - 0.15
        absorbed = result.arrays["absorbed_sunlight"][z < 0.1]
        np.testing.assert_allclose(absorbed[beyond < -0.05], 0, atol=1)
        np.testing.assert_allclose(absorbed[beyond > 0.08], flux, rtol=0.01)

    def test_a_sensor_under_a_slit_is_not_stepped_over(self):
        (points, triangles), slit = square(1, 4), 0.04
        halves = [(np.add(points, [side * (2 + slit / 2), 0, 0]), triangles) for side in (-1, 1)]
        sheets = {"sensor": square(0, 0.05), "left": halves[0], "right": halves[1]}
        sun = sunlight("sensor", ["sin(t/100 - 1)", 0, "cos(t/100 - 1)"], side="front")
        config = self.model(sheets, sun, time="end = 200\nframes = 1")
        joules = self.run_model(config).summary["energy_in"]["sensor"]
        self.assert_share(joules, 1000 * 0.05**2 * 100 * slit, 0.01)

    def test_a_face_without_a_condition_is_white(self):
        sun = sunlight("floor", [1, 0, 0], side="front")
        config = self.model({"floor": square(0), "wall": wall()}, sun, held("all", 300))
        self.run_model(config)
        self.assert_share(self.last["power:floor"], 1000 * 0.2000438, 0.005)

    def test_a_solid_takes_its_outline(self):
        tables = sunlight("sun", [1, 1, 1], region="all"), radiation("all", 1)
        config = self.model(
            {"cube": box([0, 0, 0], [0.1, 0.1, 0.1])}, *tables, conductivity=1e4, thickness=None
        )
        self.run_model(config, FIELDS)
        self.assert_share(self.last["mean"], (1000 * 3**0.5 / 6 / SIGMA) ** 0.25, 1e-4)


class Repeats(RadiationTest):
    assert_same_answer = StoppingTest.assert_same_answer

    def setUp(self):
        super().setUp()
        config = self.model(
            {"dish": cap(1, 1.2, 3), "feed": sphere(0.2, 4)},
            radiation("dish", 0.4, 3, sides=2),
            radiation("feed", 0.9, 3),
            sunlight("sun", TURNING, 0.6, region="all"),
            time="end = 100\nframes = 2",
        )
        self.write("case.toml", config + "[solver]\nmesh_tolerance = 0.08\ntolerance = 1e-3\n")

    def result_of(self, output, *options):
        self.succeed("run", "case.toml", "-o", output, "--set", FIELDS, *options)
        return Result(self.folder / output)

    def test_to_the_bit_on_any_threads_and_after_a_resume(self):
        whole = self.result_of("whole", "--threads", 1)
        self.assertGreater(whole.summary["vertices"], whole.summary["input_vertices"])
        self.assert_same_answer(self.result_of("threads", "--threads", 3), whole)
        (self.folder / "threads/summary.json").unlink()
        self.assert_same_answer(self.result_of("threads", "--resume"), whole)

    def test_a_sweep_gives_what_single_runs_do(self):
        with (self.folder / "case.toml").open("a") as file:
            file.write('[sweep]\n"conditions.dish.emissivity" = [0.1, 0.7]\n')
        self.succeed("sweep", "case.toml", "-o", "study")
        swept = Result(sorted(self.folder.glob("study/*/summary.json"))[1].parent)
        alone = self.result_of("alone", "--set", "conditions.dish.emissivity=0.7")
        np.testing.assert_array_equal(swept.temperature, alone.temperature)

    def test_the_gpu_agrees_with_the_cpu(self):
        self.require_gpu()
        for method in ("rkc", "implicit"):
            cpu, gpu = (
                self.result_of(
                    backend + method, "--backend", backend, "--set", f"solver.method={method}"
                )
                for backend in ("cpu", "cuda")
            )
            np.testing.assert_allclose(gpu.temperature, cpu.temperature, rtol=1e-7)


if __name__ == "__main__":
    unittest.main()
