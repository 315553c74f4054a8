"""A parameter gives what its value would, written in its place."""

import unittest

import numpy as np
from models import ModelTest, species

WALL = {"conductivity": 1, "density": 1e3, "specific_heat": 1, "thickness": 1e-3}


class Parameters(ModelTest):
    def test_they_stand_in_any_order_in_formulas_and_for_numbers(self):
        result = self.solve(
            "parameters.k.value=2",
            geometry=self.strip(1),
            parameters={"life": "1/k", "floor": "ceil(1.5)", "k": {"value": 5, "unit": "1/day"}},
            species=[
                species("u", 0, "floor", "-k*u"),
                species("v", 0, 0, {"value": 1, "unit": "1/year"}),
            ],
            time={"end": "life", "frames": 1},
        )
        self.assertEqual(result.times[-1], 43200)
        self.assertAlmostEqual(result.history["u.mean"][-1], 2 / np.e, delta=2e-4)
        self.assertAlmostEqual(result.history["v.mean"][-1], 0.5 / 365.25, delta=1e-12)

    def test_a_table_of_time_keeps_its_corners_and_its_period(self):
        duty = {"table": [[0, 0], [10, 0], [10, 1e3], [10.001, 3e3], [10.001, 0]], "period": 50}
        for method in ("auto", "rkc"):
            history = self.solve(
                f"solver.method={method}",
                geometry=self.strip(1),
                parameters={"duty": duty, "gain": 2},
                material=WALL,
                initial={"temperature": 0},
                conditions=[{"type": "flux", "region": "all", "flux": "gain*duty*2*x"}],
                time={"end": 200, "frames": 4},
            ).history
            self.assert_near(history["mean"], 4 * np.arange(5), 1e-6)

    def test_a_beam_follows_a_table(self):
        path = {"table": [[0, 0.2], [1, 0.8], [2, 0.5]]}
        beam = "exp(-((x - path)^2 + (y - 0.5)^2)/0.05^2)/(pi*0.05^2)"
        result = self.solve(
            geometry=self.strip(1),
            parameters={"path": path},
            material=WALL,
            initial={"temperature": 0},
            conditions=[{"type": "flux", "region": "all", "flux": beam}],
            time={"end": 2, "frames": 1},
        )
        heat = result.temperature[-1] * result.arrays["heat_capacity"]
        self.assertAlmostEqual(heat.sum(), 2, delta=0.02)
        self.assertAlmostEqual(heat @ result.points[:, 0] / heat.sum(), 0.575, delta=0.005)

    def test_a_table_of_temperature_is_a_function(self):
        history = self.solve(
            geometry=self.strip(1),
            parameters={"c": {"table": [[0, 1], [10, 1], [10, 2], [20, 4]], "of": "T"}},
            material=WALL | {"specific_heat": "2*c"},
            initial={"temperature": 0},
            conditions=[{"type": "power", "region": "all", "power": 1}],
            time={"times": [20, 80, 160]},
        ).history
        self.assert_near(history["mean"], [0, 10, 20, 30], 1e-3)

    def test_a_map_is_read_at_each_vertex(self):
        geometry = self.strip(1, 4, refine=False)
        growth = np.arange(10) / 10
        np.savetxt(self.folder / "growth.txt", growth)
        result = self.solve(
            geometry=geometry,
            parameters={"growth": {"file": "growth.txt"}, "twice": "2*growth"},
            species=[species("u", 0, "1 + growth", "twice*u"), species("v", 0, "growth")],
            time={"end": 1, "frames": 1},
        )
        self.assert_near(result.field("u")[-1], (1 + growth) * np.exp(2 * growth), 1e-3)
        self.assert_near(result.field("v")[-1], growth, 1e-15)

    def test_random_numbers_are_uniform_and_go_by_seed_and_place(self):
        fields = [
            species(name, 0, f"random({seed})") for name, seed in zip("abc", (1, 2, 1), strict=True)
        ]
        time = {"end": 1, "frames": 1}
        fine, coarse = (
            self.solve(geometry=self.strip(1, cells), species=fields, time=time)
            for cells in (2048, 4)
        )
        a, b, c = (fine.field(name)[0] for name in "abc")
        np.testing.assert_array_equal(a, c)
        np.testing.assert_array_equal(coarse.field("a")[0, :5], a[:2049:512])
        # Kolmogorov's bound, and four standard errors of a correlation.
        self.assert_near(np.sort(a), np.linspace(0, 1, len(a)), 1.63 / np.sqrt(len(a)))
        for other in (b, np.roll(a, 1)):
            self.assertLess(abs(np.corrcoef(a, other)[0, 1]), 4 / np.sqrt(len(a)))

    def test_refusals(self):
        good = {
            "geometry": self.strip(1) | {"unit": "mm"},
            "material": {"diffusivity": "D"},
            "initial": {"temperature": 0},
            "time": {"end": 1},
        }
        converted = {"D": {"value": 1, "unit": "um^2/s"}}
        doubling = {f"p{i + 1}": f"p{i} + p{i}" for i in range(40)} | {"p0": "x"}
        for parameters, more, *words in (
            ({"D": "2*a", "a": "D"}, {}, "parameters.D", "D needs a needs D"),
            ({"D": 1, "T": 2}, {}, "parameters.T", "choose another"),
            ({"d": 1}, {}, "material.diffusivity", "did you mean 'd'"),
            ({"D": "1 + t"}, {"initial": {"temperature": "D"}}, "initial.temperature", "on t"),
            ({"D": "random(x)"}, {}, "parameters.D", "constant seed"),
            ({"D": "1 + random(1)"}, {"regions": {"a": {"where": "D > 1"}}}, "regions.a", "random"),
            ({"D": {"value": 1, "unit": "1/(uM s)"}}, {}, "parameters.D.unit", "concentrations"),
            (converted, {"initial": {"temperature": "exp(-x^2/D)"}}, "'D' has a unit", "metres"),
            (
                converted,
                {"material": {"diffusivity": {"value": "D", "unit": "um^2/s"}}},
                "not both",
            ),
            (doubling, {}, "parameters.p", "more than 10000 parts"),
        ):
            with self.subTest(words=words):
                self.refuse_config(good | {"parameters": parameters} | more, *words)


if __name__ == "__main__":
    unittest.main()
