"""Fits to curves that are known in closed form, beside SciPy's fits of those forms."""

import json
import unittest
import xml.etree.ElementTree as ElementTree

import numpy as np
from models import ModelTest, species, toml
from scipy import optimize, stats
from support import Result

TIMES = np.linspace(0, 4, 41)


def noisy(curve, seed=1, sigma=0.01):
    values = curve + np.random.default_rng(seed).normal(0, sigma, len(TIMES))
    return np.c_[TIMES, values].tolist()


class FitTest(ModelTest):
    def decay(self, table, model="a*[u.mean] + b", rate="-k*u", **changes):
        """The curve is a exp(-k t) + b."""
        return {
            "geometry": self.strip(1),
            "parameters": {"k": 0.3, "a": 1, "b": 0},
            "species": [species("u", 1, 1, rate)],
            "time": {"end": 4, "frames": 2},
            "measured": {"table": table, "model": model},
            "fit": {"k": [0.01, 100], "a": [0, 1e5], "b": [-1e4, 1e4]},
            "output": {"preview": False},
        } | changes

    def fit(self, settings, *arguments):
        self.write("fit.toml", toml(**settings))
        self.output = self.folder / self.fresh()
        self.done = self.succeed("fit", "fit.toml", "--output", self.output, *arguments)
        self.report = json.loads((self.output / "fit.json").read_text())
        return self.report["parameters"]

    def refuse_fit(self, settings, *words, arguments=()):
        self.write("bad.toml", toml(**settings))
        self.refuse(["fit", "bad.toml", "--output", "refused", *arguments], *words)


class Fits(FitTest):
    def test_values_and_intervals_are_scipys_for_the_closed_form(self):
        table = noisy(3000 * np.exp(-1.2 * TIMES) + 500, sigma=30)
        found = self.fit(self.decay(table, fit={"k": [0, 50], "a": [0, 1e5], "b": [-1e4, 1e4]}))
        best, covariance = optimize.curve_fit(
            lambda t, k, a, b: a * np.exp(-k * t) + b, *np.transpose(table), p0=[1, 3000, 500]
        )
        reaches = stats.t.ppf(0.975, len(TIMES) - 3) * np.sqrt(np.diag(covariance))
        for name, value, reach in zip("kab", best, reaches, strict=True):
            self.assertAlmostEqual(found[name]["value"], value, delta=0.05 * reach)
            self.assertAlmostEqual(
                found[name]["high"] - found[name]["low"], 2 * reach, delta=0.04 * reach
            )
            self.assertIn(f"{name} = {found[name]['value']:.5g}", self.done.stdout)
        self.assertNotIn("warning", self.done.stderr)
        self.assertTrue(self.report["converged"])
        # Only k costs simulations.
        self.assertLess(self.report["simulations"], 20)
        result = Result(self.output)
        self.assertEqual(result.summary["misfit"], self.report["misfit"])
        self.assertAlmostEqual(result.history["u.mean"][-1], np.exp(-4 * best[0]), delta=2e-4)
        dots = ElementTree.parse(self.output / "fit.svg").findall(".//{*}circle")
        self.assertGreaterEqual(len(dots), len(TIMES))

    def test_the_interval_holds_the_truth_in_90_of_100_noisy_curves(self):
        held = {"k": 0, "a": 0, "b": 0}
        for seed in range(100):
            found = self.fit(self.decay(noisy(2 * np.exp(-TIMES) + 0.5, seed, 0.05)))
            for name, truth in zip(held, (1, 2, 0.5), strict=True):
                held[name] += found[name]["low"] <= truth <= found[name]["high"]
        for count in held.values():
            self.assertIn(count, range(90, 100))

    def test_a_diffusivity_with_a_unit_from_a_start_far_off_on_a_mesh_of_two_triangles(self):
        settings = {
            "geometry": self.strip(1, width=0.2, unit="mm"),
            "parameters": {"D": {"value": 2, "unit": "mm^2/s"}},
            "material": {"diffusivity": "D"},
            "initial": {"temperature": "cos(pi*x)"},
            "probes": [{"name": "end", "point": [0, 0, 0]}],
            "time": {"end": 4, "frames": 2},
            "measured": {"table": noisy(np.exp(-0.05 * np.pi**2 * TIMES)), "column": "probe:end"},
            "fit": {"D": [1e-3, 10]},
        }
        found = self.fit(settings)["D"]
        self.assertEqual(found["unit"], "mm^2/s")
        self.assertAlmostEqual(found["value"], 0.05, delta=0.001)

    def test_curves_in_different_units_each_count_by_their_own_noise(self):
        loud = noisy(1000 * np.exp(-TIMES), 2, 200)
        quiet = noisy(1 - np.exp(-TIMES), 3, 0.002)
        curves = [
            {"table": loud, "model": "1000*[u.mean]"},
            {"table": quiet, "model": "1 - [u.mean]"},
        ]
        settings = self.decay([], measured=curves, fit={"k": [0.01, 100]})
        # The quiet curve all but decides it.
        reach = 1.99 * 0.002 / np.linalg.norm(TIMES * np.exp(-TIMES))
        found = self.fit(settings)["k"]
        self.assertAlmostEqual(found["value"], 1, delta=1.5 * reach)
        self.assertAlmostEqual(found["high"] - found["value"], reach, delta=0.3 * reach)
        curves[0]["sigma"], curves[1]["sigma"] = 2000, 0.02
        found = self.fit(settings)["k"]
        self.assertAlmostEqual(found["high"] - found["value"], 10 * reach, delta=0.3 * reach)

    def test_the_size_of_a_region(self):
        settings = {
            "geometry": self.strip(1, 20),
            "parameters": {"w": 0.7},
            "regions": {"left": {"where": "x < w"}},
            "species": [species("u", 0, "x", "-u")],
            "time": {"end": 4, "frames": 2},
            "measured": {"table": noisy(0.2 * np.exp(-TIMES), sigma=1e-3), "column": "u.mean:left"},
            "fit": {"w": [0.1, 1]},
        }
        self.assertAlmostEqual(self.fit(settings)["w"]["value"], 0.4, delta=0.01)


class DoubtfulFits(FitTest):
    def test_a_parameter_on_its_bound(self):
        table = noisy(2 * np.exp(-TIMES) + 0.5)
        found = self.fit(self.decay(table), "--set", "fit.k=[0.1, 0.8]")
        self.assertEqual((found["k"]["value"], found["k"]["on_bound"]), (0.8, True))
        self.assertIn("k ends on its upper bound", self.done.stderr)
        a, b = np.polyfit(np.exp(-0.8 * TIMES), np.array(table)[:, 1], 1)
        self.assert_near(np.array([found["a"]["value"], found["b"]["value"]]), [a, b], 2e-3)

    def test_a_start_on_a_bound_leaves_it(self):
        settings = self.decay(noisy(2 * np.exp(-TIMES) + 0.5))
        found = self.fit(settings, "--set", "parameters.k=0", "--set", "fit.k=[0, inf]")
        self.assertAlmostEqual(found["k"]["value"], 1, delta=0.03)

    def test_two_that_count_only_as_a_product(self):
        settings = self.decay(noisy(np.exp(-TIMES) + 0.5), "[u.mean] + b", "-k*a*u")
        found = self.fit(settings)
        self.assertAlmostEqual(found["k"]["value"] * found["a"]["value"], 1, delta=0.03)
        self.assertEqual([each["confounded_with"] for each in found.values()], ["a", "k", None])
        self.assertEqual((found["k"]["low"], found["k"]["high"]), (0.01, 100))
        self.assertIn("cannot tell k from a", self.done.stderr)
        self.assertLess(found["b"]["high"] - found["b"]["low"], 0.05)

    def test_one_without_effect(self):
        found = self.fit(self.decay(noisy(np.exp(-TIMES)), "[u.mean] + b + 0*a"))
        self.assertEqual((found["a"]["low"], found["a"]["high"]), (0, 1e5))
        self.assertIn("do not tell a", self.done.stderr)

    def test_a_model_that_lacks_something(self):
        self.fit(
            self.decay(noisy(np.exp(-TIMES) + 0.5), "a*[u.mean]", fit={"k": [0, 9], "a": [0, 9]})
        )
        self.assertIn("the model may lack something", self.done.stderr)

    def test_a_sweep_whose_best_is_at_an_end(self):
        settings = self.decay(noisy(np.exp(-TIMES)))
        for values, is_at_end in (([0.2, 0.6, 0.4], True), ([1.1, 0.5, 2], False)):
            self.write("sweep.toml", toml(**settings) + f'[sweep]\n"parameters.k" = {values}\n')
            done = self.succeed("sweep", "sweep.toml", "--output", self.fresh())
            self.assertEqual("an end of the list for parameters.k" in done.stderr, is_at_end)


class FitRefusals(FitTest):
    def test_bad_configs(self):
        table = noisy(np.exp(-TIMES))
        for changes, words in (
            ({"fit": {"kk": [0, 1]}}, ["fit.kk", "did you mean 'k'"]),
            ({"fit": {"k": [1, 2]}}, ["fit.k", "starts from 0.3"]),
            ({"fit": {"k": [1, 0]}}, ["fit.k", "less than"]),
            ({"fit": {"k": 1}}, ["fit.k", "least and its greatest"]),
            ({"fit": {}}, ["fit", "bounds"]),
            ({"parameters": {"k": "a/2", "a": 1, "b": 0}}, ["fit.k", "only a number"]),
            ({"model": "a*[u.mean]"}, ["fit.b", "nothing in the config depends"]),
            ({"model": "a*u + b"}, ["measured.model", "in brackets"]),
            ({"model": "a*[u.maen] + b"}, ["measured.model", "u.maen"]),
            ({"model": "a*[u.mean]/b"}, ["cannot start", "not finite"]),
            (
                {"measured": {"table": table[:3], "model": "a*[u.mean] + b"}},
                ["more measured values"],
            ),
            ({"sweep": {"cases": "none.csv"}}, ["sweep", "one case"]),
        ):
            with self.subTest(changes):
                self.refuse_fit(self.decay(table, **changes), *words)
        self.refuse_fit(self.decay(table), "cannot be resumed", arguments=["--resume"])

    def test_a_file_of_the_users_is_kept_and_an_earlier_fit_replaced(self):
        self.fit(self.decay(noisy(np.exp(-TIMES))))
        self.succeed("fit", "fit.toml", "--output", self.output)
        (self.output / "fit.json").write_text("mine")
        self.refuse(["fit", "fit.toml", "--output", self.output], "fit.json", "in the way")
        self.assertEqual((self.output / "fit.json").read_text(), "mine")


if __name__ == "__main__":
    unittest.main()
