"""`surfheat init` sets a problem that suits the file, and that runs as printed."""

import itertools
import unittest

import numpy as np
from support import DATA, ROOT, ProgramTest, needs_real_data


class InitTest(ProgramTest):
    def start(self, file, *settings, unit="mm"):
        """Returns the starter's result. Its text is in `self.text`."""
        self.text = self.succeed("init", file).stdout
        result = self.simulate(self.text.replace('unit = "?"', f'unit = "{unit}"'), *settings)
        self.assertNotIn("warning", self.messages)
        return result

    def assert_warm_wall(self, result):
        self.assertIn("conductivity", result.summary["config"]["material"])
        self.assertGreater(result.history["probe:load"][-1], 25)
        self.assertLess(result.history["max"][-1], 150)
        # Near its steady state, the air takes what the load gives.
        self.assertAlmostEqual(
            -result.history["power:air"][-1] / result.history["power:load"][-1], 1, delta=0.07
        )

    def label(self):
        return (self.folder / "out/history.svg").read_text()

    def write_box(self, name, *sizes):
        corners = np.array([*itertools.product((0, 1), repeat=3)]) * sizes
        quads = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
        halves = [half for a, b, c, d in quads for half in ((a, b, c), (a, c, d))]
        self.write_mesh("box.off", corners, halves)
        self.succeed("convert", "box.off", name)


class CadStarters(InitTest):
    def test_the_load_goes_on_the_smallest_group(self):
        result = self.start(ROOT / "configs/enclosure.obj")
        self.assert_warm_wall(result)
        config = result.summary["config"]
        self.assertEqual(config["regions"]["load"]["group"], "pad")
        self.assertEqual(config["probes"][0]["point"], [60, 60, 60])
        self.assertEqual(config["conditions"][0]["type"], "power")

    def test_a_closed_box_of_any_size_is_a_solid(self):
        for size in (12, 3000):
            self.write_box(f"{size}.stl", size, size / 2, size / 3)
            self.assert_warm_wall(self.start(f"{size}.stl"))
            self.assertIn('\nmodel = "solid"', self.text)

    def test_a_small_number_may_be_in_any_unit(self):
        self.write_box("box.stl", 1, 0.8, 0.5)
        for unit in ("mm", "in", "m"):
            self.assert_warm_wall(self.start("box.stl", unit=unit))

    def test_a_thin_solid_acts_as_its_mid_surface(self):
        self.write_box("slab.stl", 200, 100, 2)
        solid = self.start("slab.stl")
        self.assert_warm_wall(solid)
        self.assertEqual(solid.summary["model"], "solid")
        self.write_mesh(
            "mid.off", [(0, 0, 1), (200, 0, 1), (200, 100, 1), (0, 100, 1)], [(0, 1, 2), (0, 2, 3)]
        )
        sheet = self.start(
            "slab.stl",
            "geometry.file=mid.off",
            "geometry.model=shell",
            "material.thickness=0.002",
            "conditions.air.sides=2",
        )
        # The solid's rim adds 3% to the area that is cooled, and each mesh may err by 1%.
        np.testing.assert_allclose(
            solid.history["probe:load"] - 20, sheet.history["probe:load"] - 20, rtol=0.05, atol=1e-9
        )

    def test_the_steps_of_a_voxel_mesh_are_no_faces(self):
        self.succeed("convert", ROOT / "configs/phantom.nii.gz", "a.off", "--no-smooth")
        lines = (self.folder / "a.off").read_text().splitlines(keepends=True)
        self.write("a.off", "".join(line for line in lines if not line.startswith("#")))
        self.assertIn("\ndiffusivity =", self.succeed("init", "a.off").stdout)


class OtherStarters(InitTest):
    def test_an_organ_has_a_hot_spot(self):
        history = self.start(ROOT / "configs/phantom.nii.gz").history
        self.assertAlmostEqual(history["probe:spot"][0], 47, delta=0.1)
        self.assertIn(">Temperature (°C)<", self.label())

    def test_a_vesicle_recovers_from_a_bleach(self):
        history = self.start(ROOT / "configs/vesicle.nrrd").history
        self.assertAlmostEqual(history["probe:centre"][0], 0.2, delta=0.01)
        self.assertTrue(np.all(np.diff(history["mean:spot"]) > 0))
        self.assertGreater(history["mean:spot"][-1], 0.75)
        self.assertIn(">Fluorescence (a.u.)<", self.label())

    def test_a_seed_spreads_on_a_gifti_surface(self):
        self.succeed("convert", ROOT / "configs/phantom.nii.gz", "lh.surf.gii", "--label", 1)
        history = self.start("lh.surf.gii").history
        self.assertAlmostEqual(history["probe:seed"][0], 1, delta=0.01)
        self.assertLess(history["probe:seed"][-1], 0.4)
        self.assertIn(">Value<", self.label())

    @needs_real_data
    def test_real_meshes_are_told_apart(self):
        for words, files in {
            "aluminium": ["plate_holes.STL", "cycloidal.ply", "annulus_gmsh41.msh"],
            "along the cortex": ["lh.pial", "fsaverage5_pial_left.gii"],
            "A hot spot": ["brain_strips.vtk", "owl_scan.vtp", "spider_ascii.stl"],
        }.items():
            for file in files:
                self.assertIn(words, self.succeed("init", DATA / "meshes" / file).stdout, file)


if __name__ == "__main__":
    unittest.main()
