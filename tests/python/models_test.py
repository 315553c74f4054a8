"""Parameters, species, controls and melts, from configs that hold arrays."""

import pickle
import unittest

import numpy as np
import surfheat as sh
from helpers import PackageTest, ellipsoid, mode, square

#: The error of 20 x 20 cells on a mode: (pi h)^2 / 12 inside, and up to thrice that at corners.
ELEMENTS = 3 * (np.pi / 20) ** 2 / 12
#: The default error in time, as a share of the span.
TOLERANCE = 1e-4


def model(surface, *species, **sections):
    geometry = {"file": surface, "refine": False}
    time = {"end": 1, "frames": 2}
    return {"geometry": geometry, "species": list(species), "time": time} | sections


class Models(PackageTest):
    def setUp(self):
        super().setUp()
        self.surface = square(20)
        self.x = self.surface.points[:, 0]

    def test_a_parameter_may_be_a_map_or_a_table(self):
        parameters = {
            "loss": 1 + self.x,
            "slow": {"value": 60 * self.x, "unit": "1/min"},
            "ramp": {"table": np.array([[0, 0], [1, 2]])},
            "gain": np.float32(0.5),
        }
        u = {"name": "u", "diffusivity": 0, "initial": 1, "rate": "-(loss + slow)*u"}
        v = {"name": "v", "diffusivity": 0, "initial": "loss", "rate": "gain*ramp"}
        config = model(self.surface, u, v, parameters=parameters)
        result = sh.run(config)
        self.assert_close(result["u"], np.exp(-np.outer(result.times, 1 + 2 * self.x)), TOLERANCE)
        self.assert_close(result.field("v"), 1.5 + self.x, TOLERANCE)

        # The surface keeps its set-up between runs, but not their maps.
        other = sh.run(config, set={"parameters.loss": 2 - self.x})
        self.assert_close(other.field(), np.exp(-2), TOLERANCE)

    def test_each_species_has_its_own_start_and_fibres(self):
        def along(name, direction):
            fibres = np.tile(direction, (len(self.surface.triangles), 1))
            diffusivity = {"along": 0.1, "across": 0.05, "direction": fibres}
            return {"name": name, "diffusivity": diffusivity, "initial": mode(self.surface)}

        result = sh.run(model(self.surface, along("u", [1, 0, 0]), along("v", [0, 1, 0])))
        for name, diffusivity in (("u", 0.1), ("v", 0.05)):
            decay = np.exp(-diffusivity * np.pi**2 * result.times)
            self.assert_close(result[name], np.outer(decay, mode(self.surface)), ELEMENTS)
            self.assert_close(result.history[f"{name}.max"], decay, ELEMENTS)

    def test_maps_are_carried_along_when_the_mesh_is_refined(self):
        coarse = square(4)
        u = {"name": "u", "diffusivity": 0.1, "initial": "cos(pi*x)"}
        v = {"name": "v", "diffusivity": 0, "initial": coarse.points[:, 1], "rate": "source"}
        config = model(coarse, u, v, geometry=coarse, parameters={"source": coarse.points[:, 0]})
        result = sh.run(config)
        points = result.surface.points
        self.assertGreater(len(points), len(coarse.points))
        self.assert_close(result.field("v"), points[:, 0] + points[:, 1], TOLERANCE)

    def test_without_a_temperature_the_first_species_is_the_default(self):
        u = {"name": "u", "diffusivity": 1, "initial": self.x}
        v = {"name": "v", "diffusivity": 0, "initial": 1 - self.x}
        in_memory = sh.run(model(self.surface, u, v))
        in_memory.save("out")
        in_memory.save("out", overwrite=True)
        for result in (in_memory, sh.Result.read("out"), pickle.loads(pickle.dumps(in_memory))):
            self.assertEqual(result.fields, ["u", "v"])
            self.assert_close(result.field(frame=0), self.x, 1e-12)
            self.assert_close(result.history["u.mean"], 0.5, 1e-12)
            self.assert_close(result.sample([[0.32, 0.5, 0]], time=0), [0.32], 1e-12)
            self.assertEqual(result.to_pyvista().active_scalars_name, "u")
            first, same, other = (result.render(field=f, size=(99, 99)) for f in (None, "u", "v"))
            self.assertTrue(first == same != other)
            with self.refused("temperature", "u, v"):
                result.field("temperature")

    def test_a_solids_species_are_in_its_cells(self):
        mask, _ = ellipsoid((12, 12, 12), (1, 1, 1), (4, 4, 4))
        image = sh.Image(mask, spacing=(1, 1, 1), unit="mm")
        u = {"name": "u", "diffusivity": 1e-6, "initial": "x", "rate": "-u"}
        geometry = {"file": image, "model": "solid", "refine": False}
        result = sh.run(model(image, u, geometry=geometry))
        start, end = (result.volume_field(frame=i) @ result.cell_volumes for i in (0, -1))
        self.assertAlmostEqual(end / start, np.exp(-1), delta=2 * TOLERANCE)

    def test_a_thermostat_holds_a_melt(self):
        # 10 K/s outside the melt, and the melt takes 1 s.
        config = {
            "geometry": square(2),
            "material": {"conductivity": 1, "density": 1000, "thickness": 0.001, "layers": 1}
            | {"specific_heat": {"table": np.array([[0, 1000], [99, 1000]]), "of": "T"}}
            | {"latent_heat": {"value": 1e4, "solidus": 10, "liquidus": 10}},
            "initial": {"temperature": 0},
            "controls": [
                {"name": "heater", "sensor": "melt_fraction", "on_below": 0.2, "off_above": 0.7}
            ],
            "conditions": [{"type": "flux", "region": "all", "flux": "1e4*(2*heater - 1)"}],
            "time": {"end": 3, "frames": 3},
        }
        result = sh.run(config)
        # Each switch is found to 1e-5 of the gap.
        self.assert_close(result.summary["controls"]["heater"]["switches"], [1.7, 2.2, 2.7], 1e-4)
        self.assertEqual(list(result.history["control:heater"]), [1, 1, 0, 0])
        self.assert_close(result["melt_fraction"][2:], np.outer([0.4, 0.4], np.ones(9)), 1e-4)

    def test_resuming_goes_by_a_maps_contents(self):
        u = {"name": "u", "diffusivity": 0, "rate": "source"}
        config = model(self.surface, u, parameters={"source": self.x})
        sh.run(config, output="out")
        with self.refused("parameters.source", "changed"):
            sh.run(config, set={"parameters.source": 2 * self.x}, output="out", resume=True)
        result = sh.run(config, set={"time.end": 2}, output="out", resume=True)
        self.assert_close(result.field(), 2 * self.x, TOLERANCE)

    def test_a_fit_finds_the_factor_of_a_map(self):
        times = np.linspace(0, 1, 30)
        measured = np.exp(-2 * times) + np.random.default_rng(1).normal(0, 0.01, len(times))
        config = model(
            self.surface,
            {"name": "u", "diffusivity": 0, "initial": 1, "rate": "-k*shape*u"},
            parameters={"k": {"value": 600, "unit": "1/min"}, "shape": 1 + self.x},
            measured={"table": np.c_[times, measured], "column": "u.min"},
            fit={"k": [1, 1000]},
        )
        found = sh.fit(config)
        low, high = found.intervals["k"]
        self.assertTrue(58 < low < 60 < high < 62, (low, high))
        rate = 2 * found.values["k"] / 60
        (curve,) = found.curves
        self.assert_close(curve["measured"], measured, 1e-15)
        self.assert_close(curve["fitted"], np.exp(-rate * times), TOLERANCE)
        self.assert_close(found.result.field(), np.exp(-rate * (1 + self.x) / 2), TOLERANCE)
        with self.assertWarnsRegex(Warning, "k ends on its lower bound"):
            self.assertEqual(sh.fit(config, set={"fit.k": [61, 1000]}).values, {"k": 61})

    def test_a_bad_array_is_named(self):
        u = {"name": "u", "diffusivity": 1, "rate": "k"}
        with self.refused("parameters.k", "3 rows"):
            sh.run(model(self.surface, u, parameters={"k": np.ones(3)}))
        with self.refused("parameters.k"):
            sh.run(model(self.surface, u, parameters={"k": np.where(self.x > 0, 1, np.nan)}))
        with self.refused("species.0.initial", "3 rows"):
            sh.run(model(self.surface, u | {"initial": np.ones(3)}, parameters={"k": 1}))


if __name__ == "__main__":
    unittest.main()
