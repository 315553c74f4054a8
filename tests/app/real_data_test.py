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
class Meshes(ProgramTest):
    def test_a_hot_spot_on_each_mesh_keeps_its_heat_and_its_range(self):
        per_vertex_data = ("thick", "curv")
        files = [
            f for f in (DATA / "meshes").iterdir() if not any(w in f.name for w in per_vertex_data)
        ]
        self.assertGreaterEqual(len(files), 16)
        for file in files:
            with self.subTest(file.name):
                low, high = map(np.array, self.info(file)["bounds"].values())
                size = np.linalg.norm(high - low)
                spot = f"x > {0.3 * low[0] + 0.7 * high[0]}"
                result = self.simulate(diffusion(file, spot, (0.1 * size) ** 2))
                is_used = result.arrays["vertex_area"] > 0
                self.assertTrue(np.isnan(result.temperature[:, ~is_used]).all())
                frames = result.temperature[:, is_used]
                assert_allclose(frames, 0.5, atol=0.5 + 1e-4, rtol=0, equal_nan=False)
                heat = frames @ result.arrays["heat_capacity"][is_used]
                assert_allclose(heat, heat[0], rtol=1e-11)
                self.assertGreater(np.abs(frames[-1] - frames[0]).max(), 0.01)

    def test_a_cortex_starts_from_its_thickness_file(self):
        meshes = DATA / "meshes"
        for surface, data in [
            ("lh.pial", "lh.thickness"),
            ("fsaverage5_pial_left.gii", "fsaverage5_thick_left.gii"),
        ]:
            config = diffusion(meshes / surface, "0", 400, "", 1e-6)
            result = self.simulate(config, f'initial.temperature={{file="{meshes / data}"}}')
            self.assertTrue(2 < result.history["mean"][0] < 3, "a cortex is 2 to 3 mm thick")
            self.assertLess(result.temperature[-1].std(), result.temperature[0].std())


@needs_real_data
class OrgansOnGpu(ProgramTest):
    def test_the_gpu_agrees_with_the_cpu_on_the_liver_and_the_brain(self):
        self.require_gpu()
        for name, config in (("liver", LIVER), ("brain", BRAIN)):
            on_cpu = self.simulate(config, "solver.backend=cpu")
            for kernel in ("patches", "texture", "plain"):
                on_gpu = self.simulate(config, "solver.backend=cuda", f"solver.kernel={kernel}")
                summary = on_gpu.summary
                self.assertEqual((summary["backend"], summary["kernel"]), ("cuda", kernel))
                difference = np.abs(on_gpu.temperature - on_cpu.temperature).max()
                print(f"{name}, {summary['vertices']} vertices, {kernel}: differs by {difference}")
                self.assertLess(difference, 1e-10)


if __name__ == "__main__":
    unittest.main()
