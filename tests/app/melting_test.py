"""Heat capacities that vary, and latent heat, against closed forms."""

import math
import unittest

import numpy as np
from models import ModelTest
from references import root, second_difference
from solids import box

METHODS = ("solver.method=rkc", "solver.method=implicit")
UNIT_SOLID = {"conductivity": 1, "density": 1, "specific_heat": 1}
UNIT_WALL = UNIT_SOLID | {"thickness": 1e-3}


def stefans_root(number):
    return root(lambda s: s * math.exp(s * s) * math.erf(s) - number / math.sqrt(math.pi), 1e-6, 3)


class Melting(ModelTest):
    def stefan(self, number, geometry, *overrides, wall=UNIT_WALL):
        return self.solve(
            *overrides,
            geometry=geometry,
            material=wall | {"latent_heat": {"value": 1 / number, "solidus": 0, "liquidus": 0}},
            initial={"temperature": 0},
            regions={
                "hot": {"where": "x < 1e-9"}
                if "thickness" not in wall
                else {"boundary": "x < 1e-9"}
            },
            conditions=[{"type": "fixed", "region": "hot", "temperature": 1}],
            time={"end": (0.4 / stefans_root(number)) ** 2, "frames": 4},
        )

    def check_neumann(self, result, number):
        front = 0.8 * np.sqrt(result.times / result.times[-1])
        self.assert_near(result.history["melt_fraction"][1:] / front[1:], 1, 0.01)
        s, x = stefans_root(number), result.points[:, 0]
        exact = np.maximum(1 - np.vectorize(math.erf)(s * x / 0.8) / math.erf(s), 0)
        self.assert_near(result.temperature[-1], exact, 0.01)

    def test_stefans_front_is_where_neumann_puts_it(self):
        for number in (0.05, 1):
            for method in ("solver.method=auto", METHODS[1]):
                with self.subTest(number=number, method=method):
                    result = self.stefan(number, self.strip(1, 10, width=0.02), method)
                    self.check_neumann(result, number)
                    self.assertLess(result.summary["energy_balance_error"], 1e-8)

    def test_a_solid_melts_as_neumann_says_without_endless_refinement(self):
        self.write_mesh("bar.off", *box((0, 0, 0), (1, 0.1, 0.1)))
        result = self.stefan(0.2, {"file": "bar.off", "unit": "m"}, wall=UNIT_SOLID)
        self.check_neumann(result, 0.2)
        self.assertNotIn("warning", self.messages)
        self.assertLess(result.summary["cells"], 20_000)

    def test_long_steps_between_frames_leave_fronts_within_ten_tolerances(self):
        # A front from one end, and then the whole tube thawing and freezing a dozen times.
        cells, steps = 100, 20_000
        for h, ambient, find_ambient in (
            (0.02, "1.5 - 2*x", lambda x, t: 1.5 - 2 * x),
            (1, "sin(400*t)", lambda x, t: np.sin(400 * t)),
        ):
            melt = {"value": 0.5, "solidus": 0, "liquidus": 0}
            result = self.solve(
                geometry=self.tube(1, cells),
                material=UNIT_WALL | {"layers": 1, "latent_heat": melt},
                initial={"temperature": -0.5},
                conditions=[{"type": "convection", "region": "all", "h": h, "ambient": ambient}],
                time={"end": 0.2, "frames": 4},
            )
            x, step = np.linspace(0, 1, cells + 1), 0.2 / steps

            def slope(heat, t, x=x, h=h, find_ambient=find_ambient):
                own = heat - np.clip(heat, 0, 0.5)
                return second_difference(own, 1 / cells) + 1e3 * h * (find_ambient(x, t) - own)

            heat, exact = np.full(cells + 1, -0.5), []
            for i in range(steps):
                heat = heat + step * slope(
                    heat + step / 2 * slope(heat, i * step), (i + 0.5) * step
                )
                if (i + 1) % (steps // 4) == 0:
                    exact.append(np.repeat(heat - np.clip(heat, 0, 0.5), 3))
            self.assert_near(result.temperature[1:], exact, 10 * 1e-4 * 2)
            self.assertGreater(result.summary["rejected_steps"], 30)

    def heat_evenly(self, material, end, *overrides, start=20, **more):
        """At 1 W/m^3, so that the time is the joules in a cubic metre."""
        return self.solve(
            *overrides,
            **{
                "geometry": self.strip(1),
                "material": UNIT_WALL | material,
                "initial": {"temperature": start},
                "conditions": [{"type": "heating", "region": "all", "heating": 1}],
                "time": {"end": end, "frames": 7},
            }
            | more,
        )

    def test_no_step_jumps_over_a_melt_or_a_peak(self):
        melt = {"latent_heat": {"value": 50, "solidus": 30, "liquidus": 30.001}}
        peak = {"specific_heat": "1 + 50/(0.01*sqrt(pi))*exp(-((T - 30)/0.01)^2)"}
        for material in (melt, peak):
            for setting in (*METHODS, "solver.precision=float32"):
                history = self.heat_evenly(material, 700, setting).history
                # The peak is followed in straight pieces, to 1e-5 of its height.
                self.assert_near(history["mean"][1:], history["time"][1:] - 30, 1e-3)
                self.assert_near(
                    history["energy"] - history["energy"][0], 1e-3 * history["time"], 1e-6
                )

    def test_density_and_specific_heat_multiply(self):
        material = {
            "density": "2*(1 + T/100)",
            "specific_heat": {"table": [[0, 1], [100, 3]], "of": "T"},
        }
        history = self.heat_evenly(material, 400, start=0).history
        rise = history["mean"]
        self.assert_near(
            2 * rise + 0.03 * rise**2 + 4e-4 / 3 * rise**3, history["time"], 400 * 1e-5
        )

    def test_a_capacity_that_vanishes_in_the_cold_cools_by_its_law(self):
        film = {"type": "convection", "region": "all", "h": 1e-3, "ambient": 0}
        history = self.heat_evenly(
            {"specific_heat": "T^3"}, 333, start=10, conditions=[film], temperature_unit="K"
        ).history
        self.assert_near(history["mean"][:-1], np.cbrt(1000 - 3 * history["time"][:-1]), 1e-3)

    def test_each_region_melts_by_its_own_mass(self):
        wax = {
            "region": "wax",
            "density": 3,
            "latent_heat": {"value": 10, "solidus": 25, "liquidus": 26},
        }
        base = {"conductivity": 1e4, "regions": [wax], "specific_heat": 1}
        for geometry, material, share in (
            (self.strip(1, 3), UNIT_WALL | base, 0.3),
            (self.strip(1, 3), UNIT_WALL | base | {"layers": 4}, 0.3),
            (self.ball(3), UNIT_SOLID | base, 0.5 + 0.75 * 0.3 - 0.25 * 0.3**3),
        ):
            history = self.solve(
                geometry=geometry,
                material=material,
                initial={"temperature": 20},
                regions={"wax": {"where": "x < 0.3"}},
                conditions=[{"type": "heating", "region": "all", "heating": 1}],
                time={"end": 20 * (1 + 2 * share) + 30 * share, "frames": 1},
            ).history
            # A faceted ball has a little less beyond the cut than a round one.
            self.assertAlmostEqual(history["mean"][-1], 40, delta=0.05)
            self.assertEqual(list(history["melt_fraction"]), [0, 1])

    def test_peaks_and_cooling_times_are_of_the_temperature(self):
        melt = {"latent_heat": {"value": 50, "solidus": 30, "liquidus": 40}}
        pulse = {"type": "heating", "region": "all", "heating": "t < 40 ? 1 : -1"}
        output = {
            "fields": ["peak_temperature", "peak_melt_fraction"],
            "thresholds": [32, {"back_to": 25}, {"back_to": 50}],
        }
        result = self.heat_evenly(melt, 78, conditions=[pulse], output=output)
        for name, exact in (
            ("peak_temperature", 35),
            ("peak_melt_fraction", 0.5),
            ("melt_fraction", 0),
            ("time_to:32", 22),
            ("time_back_to:25", 75),
        ):
            self.assert_near(result.field(name)[-1], exact, 1e-6)
        self.assertTrue(np.isnan(result.field("time_back_to:25")[-2]).all())
        self.assertTrue(np.isnan(result.field("time_back_to:50")).all())

    def test_a_steady_state_shows_what_is_molten(self):
        ends = {"left": {"boundary": "x < 1e-9"}, "right": {"boundary": "x > 0.999999"}}
        held = [{"type": "fixed", "region": name, "temperature": "100*x"} for name in ends]
        melt = {"latent_heat": {"value": 50, "solidus": 20, "liquidus": 40}}
        result = self.heat_evenly(
            melt,
            0,
            geometry=self.strip(1, 10),
            regions=ends,
            conditions=held,
            time={"steady": True},
        )
        exact = np.clip(5 * result.points[:, 0] - 1, 0, 1)
        self.assert_near(result.field("melt_fraction")[0], exact, 1e-6)

    def test_a_formula_that_fails_on_the_way_ends_the_run_by_name(self):
        with self.assertRaisesRegex(AssertionError, "material.specific_heat.*above T = 100"):
            self.heat_evenly({"specific_heat": "1 - T/100"}, 100)

    def test_refusals(self):
        good = {"geometry": self.strip(1), "initial": {"temperature": 0}, "time": {"end": 1}}
        melt = {"value": 1, "solidus": 2, "liquidus": 3}
        rate = [{"type": "rate", "region": "all", "rate": 1}]
        for material, more, *words in (
            ({"latent_heat": 5}, {}, "material.latent_heat", "solidus"),
            ({"latent_heat": melt | {"liquidus": 1}}, {}, "liquidus", "at least the solidus"),
            ({"latent_heat": melt}, {"conditions": rate}, "conditions.0", "heating"),
            ({"specific_heat": "1 + x*T"}, {}, "material.specific_heat", "factor for place"),
            ({"specific_heat": "1 + t"}, {}, "material.specific_heat", "'t' makes no sense"),
            ({"density": {"table": [[0, 1]], "of": "t"}}, {}, "material.density.of", "on t"),
            ({}, {"output": {"fields": "melt_fraction"}}, "output.fields", "latent_heat"),
        ):
            with self.subTest(material=material):
                self.refuse_config(good | {"material": UNIT_WALL | material} | more, *words)


if __name__ == "__main__":
    unittest.main()
