"""The examples in configs/ run as their comments say, and give sensible answers."""

import csv
import shutil
import unittest

import numpy as np
import references
from cases import CaseTest, make_meshes
from numpy.testing import assert_allclose
from support import ROOT


class Examples(CaseTest):
    def setUp(self):
        super().setUp()
        self.configs = self.folder / "configs"
        generated = shutil.ignore_patterns("meshes", "phantom.nii.gz")
        shutil.copytree(ROOT / "configs", self.configs, ignore=generated)

    def test_every_example_has_a_test(self):
        for config in self.configs.glob("*.toml"):
            self.assertTrue(hasattr(self, f"test_{config.stem}"), config.name)

    def test_every_verification_case_finds_its_mesh(self):
        make_meshes.write_all(self.configs / "verification/meshes")
        for config in self.configs.glob("verification/*.toml"):
            self.assertNotIn("warning", self.succeed("run", config, "--check").stderr)

    def test_demo(self):
        self.succeed("phantom", "configs/phantom.nii.gz")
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

    def test_photobleaching(self):
        times, measured = np.loadtxt(
            self.configs / "photobleaching.csv", delimiter=",", skiprows=1
        ).T
        (self.configs / "verification/meshes").mkdir()
        make_meshes.write_vesicle(self.configs / "verification/meshes/vesicle.nrrd")
        trials, squares = [0.45, 0.5, 0.55], []
        for trial in trials:
            result = self.solve(
                self.configs / "photobleaching.toml", f"material.diffusivity.value={trial}"
            )
            squares.append(result.summary["misfit"] ** 2)
            # The spot takes whole triangles, so its outline is only as fine as the voxels.
            error = result.history["mean:spot"] - references.recovery(result.times, trial)
            self.assert_within(f"recovery at {trial}", error, 0.005)
        noise = np.sqrt(np.mean((measured - references.recovery(times, 0.5)) ** 2))
        self.assertAlmostEqual(noise, 0.005, delta=0.001)
        curvature, slope, _ = np.polyfit(trials, squares, 2)
        # The noise alone leaves the fit uncertain by 1%.
        self.assert_within("fitted diffusivity", -slope / (2 * curvature) - 0.5, 0.03 * 0.5)

    def test_photobleaching_sweep(self):
        (self.configs / "verification/meshes").mkdir()
        make_meshes.write_vesicle(self.configs / "verification/meshes/vesicle.nrrd")
        config = self.configs / "photobleaching.toml"
        done = self.succeed("sweep", config, "--set", "output.preview=false")
        with (self.folder / "photobleaching/sweep.csv").open(newline="") as file:
            best = min(csv.DictReader(file), key=lambda row: float(row["misfit"]))
        self.assertIn(f"in {best['name']}\n", done.stderr)
        error = float(best["material.diffusivity.value"]) - 0.5
        self.assert_within("swept diffusivity", error, 0.02 * 0.5)

    def test_kidney_laplace(self):
        self.succeed("phantom", "configs/phantom.nii.gz")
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
