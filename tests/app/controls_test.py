"""Thermostats, against the closed form of a lumped plate."""

import unittest

import numpy as np
from models import ModelTest, species

# 1 J/K, which loses 0.1 W/K to 0 degrees.
PLATE = {"conductivity": 1e3, "density": 1e3, "specific_heat": 1, "thickness": 1e-3}
FILM = {"type": "convection", "region": "all", "h": 0.1, "ambient": 0}
HEATER = {"name": "heater", "sensor": "mean", "on_below": 5, "off_above": 8}


class Thermostats(ModelTest):
    def config(self, load, controls=(HEATER,), **more):
        return {
            "geometry": self.strip(1),
            "material": PLATE,
            "initial": {"temperature": 0},
            "conditions": [FILM, {"name": "pad", "region": "all"} | load],
            "controls": list(controls),
            "time": {"end": 100, "frames": 50},
        } | more

    def check_cycle(self, result, column="mean"):
        """At 1 W, it heads for 10 degrees with a time constant of 10 s."""
        first, on, off = 10 * np.log(5), 10 * np.log(5 / 2), 10 * np.log(8 / 5)
        phase = np.where(
            result.times < first,
            result.times - first + on,
            (result.times - first + on) % (on + off),
        )
        is_on = phase < on
        exact = np.where(is_on, 10 - 5 * np.exp(-phase / 10), 8 * np.exp(-(phase - on) / 10))
        # Each of the twelve switches hands on the tolerance of its reading as a delay.
        self.assert_near(result.history[column], exact, 12 * 8 * 1e-4)
        np.testing.assert_array_equal(result.history["control:heater"], is_on)
        return is_on

    def test_the_period_is_its_closed_form(self):
        for method in ("auto", "rkc", "implicit"):
            config = self.config({"type": "power", "power": "heater"})
            result = self.solve(f"solver.method={method}", **config)
            self.assert_near(result.history["power:pad"], self.check_cycle(result), 1e-12)
            self.assertLess(result.summary["energy_balance_error"], 1e-9)

    def test_any_value_may_read_it_and_any_column_be_its_sensor(self):
        probe = {"probes": [{"name": "tip", "point": [1, 1, 0]}]}
        cooler = {"name": "heater", "sensor": "power:0", "on_above": -0.5, "off_below": -0.8}
        for load, control in (
            ({"type": "flux", "flux": "heater ? 1 : 0"}, HEATER | {"sensor": "probe:tip"}),
            ({"type": "heating", "heating": "1e3*exp(0*x*t)*heater*exp(0*y*t)"}, cooler),
            (
                {"type": "sunlight", "flux": "heater", "direction": [0, 0, 1], "absorptivity": 1},
                HEATER,
            ),
        ):
            with self.subTest(load=load):
                self.check_cycle(self.solve(**self.config(load, [control], **probe)))

    def test_it_doses_a_species(self):
        result = self.solve(
            geometry=self.strip(1),
            species=[species("u", 1, 0, "heater - u/10")],
            controls=[HEATER | {"sensor": "u.max"}],
            time={"end": 100, "frames": 50},
        )
        self.check_cycle(result, "u.mean")

    def test_a_sensor_that_only_just_gets_there_switches_it(self):
        load = {"type": "power", "power": "0.1*(8.01*sin(t/20)^2) + 8.01*sin(t/10)/20"}
        time = {"end": 36, "frames": 1}
        history = self.solve(**self.config(load, time=time)).history
        self.assertEqual(list(history["control:heater"]), [1, 0])

    def test_a_load_that_chatters_is_pointed_to_it(self):
        with self.assertRaisesRegex(AssertionError, r"\[\[controls\]\]"):
            self.solve(**self.config({"type": "flux", "flux": "T < 5 ? 1 : 0"}, []))

    def test_refusals(self):
        load = {"type": "power", "power": "heater"}
        for config, *words in (
            (self.config(load, [HEATER | {"off_above": 5}]), "controls.0.off_above", "without end"),
            (self.config(load, [HEATER | {"on_above": 9}]), "controls.0", "for a cooler"),
            (self.config(load, [HEATER | {"sensor": "meen"}]), "controls.0.sensor", '"mean"'),
            (self.config(load, time={"steady": True}), "controls.0", "steady"),
            (self.config(load, initial={"temperature": "heater"}), "initial", "a control"),
        ):
            with self.subTest(words=words):
                self.refuse_config(config, *words)


if __name__ == "__main__":
    unittest.main()
