"""The program on real masks and meshes."""

import unittest

import numpy as np
from numpy.testing import assert_allclose
from support import DATA, ProgramTest, diffusion, is_closed_and_consistent, needs_real_data

# Stripes that are rough at the scale of the mesh, diffused over about ten voxel widths.
STRIPES = "37 + (sin(x / 5) * sin(y / 7) * sin(z / 6) > 0)"
LIVER = diffusion(DATA / "masks/abdomen_ct_labels.nii.gz", STRIPES, 900, "labels = [5]", 1e-6)
BRAIN = diffusion(
    DATA / "masks/brain_tissue_probability.nii.gz", STRIPES, 100, "threshold = 0.5", 1e-6
)


@needs_real_data
class Organs(ProgramTest):
    def test_the_liver_and_the_brain_keep_their_heat_and_their_range(self):
        for config in (LIVER, BRAIN):
            result = self.simulate(config)
            self.assertTrue(is_closed_and_consistent(result.triangles))
            heat = (result.temperature - 37) @ result.arrays["heat_capacity"]
            assert_allclose(heat, heat[0], rtol=1e-11)
            assert_allclose(result.temperature, 37.5, atol=0.5 + 1e-4, rtol=0)
            self.assertLess(result.temperature[-1].std(), 0.5 * result.temperature[0].std())


@needs_real_data
class OrgansOnGpu(ProgramTest):
    def test_the_gpu_agrees_with_the_cpu_on_the_liver_and_the_brain(self):
        self.require_gpu()
        for name, config in (("liver", LIVER), ("brain", BRAIN)):
            on_cpu = self.simulate(config, "solver.backend=cpu")
            for kernel in ("texture", "plain"):
                on_gpu = self.simulate(config, "solver.backend=cuda", f"solver.kernel={kernel}")
                summary = on_gpu.summary
                self.assertEqual((summary["backend"], summary["kernel"]), ("cuda", kernel))
                difference = np.abs(on_gpu.temperature - on_cpu.temperature).max()
                print(f"{name}, {summary['vertices']} vertices, {kernel}: differs by {difference}")
                self.assertLess(difference, 1e-10)


if __name__ == "__main__":
    unittest.main()
