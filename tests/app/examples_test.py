"""The examples in configs/ run as their comments say, and give sensible answers."""

import gzip
import json
import re
import shutil
import subprocess
import unittest

import numpy as np
import references
from cases import CaseTest, make_meshes
from numpy.testing import assert_allclose
from support import ROOT


class ExampleTest(CaseTest):
    """On a copy of configs/ as a fresh clone has it."""

    def setUp(self):
        super().setUp()
        self.configs = self.folder / "configs"
        shutil.copytree(ROOT / "configs", self.configs)
        if (ROOT / ".git").exists():
            command = ["git", "ls-files", "--others", "-z", "configs"]
            untracked = subprocess.check_output(command, cwd=ROOT, text=True)
            for name in untracked.split("\0")[:-1]:
                (self.folder / name).unlink()


class FreshClone(ExampleTest):
    def test_every_config_runs_as_it_is(self):
        # These take seconds, and run as they are in their own tests.
        slow = {self.configs / f"{name}.toml" for name in ("satellite", "weld", "pattern", "wave")}
        configs = sorted(set(self.configs.rglob("*.toml")) - slow)
        self.assertGreater(len(configs), 10)
        for config in configs:
            with self.subTest(config.name):
                command = "sweep" if "\n[sweep]" in config.read_text() else "run"
                self.assertNotIn("warning", self.succeed(command, config).stderr)

    def test_a_gaussian_needs_no_more_than_two_triangles(self):
        result = self.simulate(self.configs / "verification/anisotropic_gaussian.toml")
        error = result.temperature[-1] - references.gaussian(result.points, 4, [2, 1, 0])
        self.assert_within("Gaussian, refined by the run", error, 0.01 * 100)

    def test_the_committed_inputs_are_what_their_generators_give(self):
        (self.folder / "made").mkdir()
        make_meshes.write_all(self.folder / "made/verification")
        self.succeed("phantom", "made/phantom.nii.gz")

        def both(name):
            return [(self.folder / each / name).read_bytes() for each in ("configs", "made")]

        # Compressed bytes depend on zlib's version, and the last digit of a sine on the machine.
        self.assertEqual(*map(gzip.decompress, both("phantom.nii.gz")))
        stacks = [each.split(b"\n\n", 1) for each in both("vesicle.nrrd")]
        self.assertEqual(*((header, gzip.decompress(voxels)) for header, voxels in stacks))
        number = rb"-?\d[\d.e+-]*"
        for name in ("verification/ring.msh", "verification/icosphere.msh"):
            self.assertEqual(*(re.sub(number, b"", each) for each in both(name)))
            kept, made = ([*map(float, re.findall(number, each))] for each in both(name))
            assert_allclose(kept, made, rtol=0, atol=1e-14)


class Examples(ExampleTest):
    def test_every_example_has_a_test(self):
        for config in self.configs.glob("*.toml"):
            self.assertTrue(hasattr(self, f"test_{config.stem}"), config.name)

    def test_demo(self):
        history = self.solve(self.configs / "demo.toml").history
        self.assertTrue(np.all(np.diff(history["max"]) < 0))

    def test_enclosure(self):
        result = self.solve(self.configs / "enclosure.toml", is_linear=False)
        history, times = result.history, result.times
        is_between_switches = (times % 300 != 0) & (times % 300 != 60)
        assert_allclose(
            history["power:resistor"][is_between_switches],
            40 * (times % 300 < 60)[is_between_switches],
        )
        exposed = 0.2 * 0.12 + 2 * 0.06 * (0.2 + 0.12)
        # Flipped edges move a little area between neighbours, for a load but not for a mean.
        assert_allclose(
            history["power:air"], 6 * exposed * (25 - history["mean:exposed"]), rtol=1e-4
        )
        # Six pulses come in. The trapezoid rule over 30 s, against a time constant of 400 s, errs
        # by under 1% even with the losses' kinks.
        losses = history["power:air"] + history["power:room"]
        lost = -30 * (losses[1:] + losses[:-1]).sum() / 2
        assert_allclose(history["energy"][-1] - history["energy"][0] + lost, 6 * 40 * 60, rtol=0.01)
        self.assertEqual(times[history["max:pad"].argmax()], 5 * 300 + 60)
        self.assertEqual(history["max:pad"].max(), history["max"].max())

    def as_it_is(self, name):
        result = self.simulate(self.configs / f"{name}.toml")
        self.assertNotIn("warning", self.messages)
        return result

    def test_pattern(self):
        result = self.as_it_is("pattern")
        # At rest, the two rates add up to a + b - u.
        self.assertAlmostEqual(result.history["u.mean"][-1], 1, delta=0.01)
        u = result.field("u")[-1]
        self.assertGreater(np.ptp(u), 2)
        slopes, areas = references.gradients(result.points, result.triangles, u)
        spread = np.cov(u, aweights=result.arrays["vertex_area"])
        squared_wavenumber = 15 * np.average(np.sum(slopes**2, axis=1), weights=areas) / spread
        # Turing's band: where the determinant of J - q diag(1, 20) is negative.
        low, high = sorted(np.roots([20, -(20 * 0.8 - 1), 1]))
        print(f"pattern: D k^2 is {squared_wavenumber:.2f}, between {low:.2f} and {high:.2f}")
        self.assertTrue(low < squared_wavenumber < high)

    def test_wave(self):
        result = self.as_it_is("wave")
        milliseconds = 1e3 * result.field("v.time_to:0.5")[-1]
        self.assertTrue(np.isfinite(milliseconds).all())
        slopes, _ = references.gradients(result.points, result.triangles, milliseconds)
        # The fibres are z, projected onto each triangle.
        a, b, c = result.points[result.triangles].transpose(1, 0, 2)
        normals = np.cross(b - a, c - a)
        share = 1 - normals[:, 2] ** 2 / np.sum(normals**2, axis=1)
        slowness = np.sqrt(40 * np.sum(slopes**2, axis=1) + 60 * slopes[:, 2] ** 2 / share)
        # While the gate is open the front is Nagumo's, between the roots of the rate.
        low, high = sorted(np.roots([1, -1, 0.3 / 6]))
        speed = (high - 2 * low) / np.sqrt(2 * 0.3)
        is_travelling = abs(milliseconds[result.triangles].mean(axis=1) - 6) < 2
        self.assert_within("wave", np.median(slowness[is_travelling]) * speed - 1, 0.1)

    def test_weld(self):
        result = self.as_it_is("weld")
        self.assertAlmostEqual(result.summary["energy_in"]["torch"], 300, delta=0.03)
        peak, cooling = references.weld()
        (row,) = np.nonzero(np.abs(result.points[:, 1]) < 1e-9)
        row = row[np.argsort(result.points[row, 0])]

        def midway(name):
            return np.interp(15, result.points[row, 0], result.field(name)[-1, row])

        self.assert_within("weld's peak", midway("peak_temperature") / peak - 1, 0.01)
        found = midway("time_back_to:500") - midway("time_back_to:800")
        self.assert_within("t8/5", found / cooling - 1, 0.01)

    def test_thermostat(self):
        result = self.as_it_is("thermostat")
        history, switches = result.history, result.summary["controls"]["heater"]["switches"]
        self.assertGreater(len(switches), 4)
        is_on = history["control:heater"] == 1
        self.assertLess(history["probe:sensor"][is_on].max(), 8)
        self.assertGreater(history["probe:sensor"][~is_on].min(), 5 - 1e-3)
        seconds_on = result.summary["controls"]["heater"]["share_on"] * 1200
        self.assertAlmostEqual(result.summary["energy_in"]["heater"] / seconds_on, 30, places=6)

    def test_satellite(self):
        result = self.as_it_is("satellite")
        self.assertLess(result.summary["energy_balance_error"], 1e-10)
        history, turn = result.history, 2 * np.pi * result.times / 5670
        # Nothing shades the cells, and only the white flanges lie beside them.
        on_cells = 0.7 * 1361 * 0.18 * np.maximum(0.866 * np.cos(turn), 0)
        assert_allclose(history["power:sun on cells"], on_cells, rtol=1e-3, atol=0.01)
        self.assertTrue(np.all(history["power:sun on bus"][np.cos(turn) < -0.432] == 0))
        assert_allclose(history["power:inside"], -history["power:tray"], atol=1e-9)

    def test_photobleaching(self):
        times, measured = np.loadtxt(
            self.configs / "photobleaching.csv", delimiter=",", skiprows=1
        ).T
        recovery = references.recovery(times, 0.5)
        noise = np.sqrt(np.mean((measured - 0.8 * recovery - 0.2 * recovery[0]) ** 2))
        self.assertAlmostEqual(noise, 0.005, delta=0.001)
        config = self.configs / "photobleaching.toml"
        result = self.solve(config, "parameters.D.value=0.5")
        error = result.history["free.mean:spot"] - references.recovery(result.times, 0.5)
        self.assert_within("recovery", error, 0.005)
        self.assertNotIn("warning", self.succeed("fit", config, "--output", "fit").stderr)
        found = json.loads((self.folder / "fit/fit.json").read_text())["parameters"]
        for name, truth in (("D", 0.5), ("mobile", 0.8)):
            self.assertLess(found[name]["low"], truth)
            self.assertGreater(found[name]["high"], truth)
            self.assert_within(f"fitted {name}", found[name]["value"] - truth, 0.03 * truth)

    def test_kidney_laplace(self):
        result = self.solve(self.configs / "kidney_laplace.toml")
        field, history = result.temperature[0], result.history
        self.assertEqual((field.min(), field.max()), (0, 1))
        for value, z in ((0, -58), (1, 58)):
            rim = result.points[field == value]
            self.assertGreater(len(rim), 50)
            # A chord of 1.5 mm sags by 0.02 mm.
            assert_allclose(np.linalg.norm(rim - [-8, 0, z], axis=1), 16, atol=0.02)
        assert_allclose(history["power:upper"], -history["power:lower"], rtol=1e-8)
        # The poles are nearly each other's mirror images.
        self.assertAlmostEqual(history["probe:waist"][0], 0.5, delta=0.1)
        is_body = result.points[:, 0] > -20
        self.assertGreater(np.corrcoef(field[is_body], result.points[is_body, 2])[0, 1], 0.97)


if __name__ == "__main__":
    unittest.main()
