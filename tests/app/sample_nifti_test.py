"""`surfheat sample --like` on NIfTI files, which nibabel writes and reads."""

import unittest

import nibabel
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from sampling import FLIP, OBLIQUE, SHEET_AXES, SHEET_CORNER, SHEET_SIZE, SKEWED, SheetTest
from support import diffusion, plate


class SampleNifti(SheetTest):
    def save(self, name, grid, unit="mm", sform=1, qform=1, voxels=None):
        affine = np.diag([*[{"mm": 1, "micron": 1e3}[unit]] * 3, 1]) @ grid.ras_affine()
        image = nibabel.Nifti1Image(np.zeros(grid.size, "i2") if voxels is None else voxels, None)
        image.set_qform(affine, qform)
        image.set_sform(affine, sform)
        image.header.set_xyzt_units(unit)
        image.to_filename(self.folder / name)
        return nibabel.load(self.folder / name)

    def sample(self, output, scan, *options):
        self.messages = self.succeed("sample", "out", output, "--like", scan, *options).stderr
        return nibabel.load(self.folder / output)

    def test_values_land_on_the_right_voxels_of_a_left_handed_oblique_scan(self):
        scan = self.save("scan.nii.gz", OBLIQUE, sform=4)
        self.assertLess(np.linalg.det(scan.affine), 0)
        for space, unit, band in [("lps", "mm", 1.5), ("ras", "mm", 1.5), ("ras", "m", 1.5e-3)]:
            self.run_sheet(space=space, unit=unit)
            for name in ("heat.nii", "heat.nii.gz"):
                image = self.sample(name, "scan.nii.gz", "--band", band, "--time", 0)
                self.assert_band(image.get_fdata(), OBLIQUE, 1.5, fill=-9999)
                assert_array_equal(image.get_sform(), scan.get_sform())
                assert_array_equal(image.get_qform(), scan.get_qform())
                self.assertEqual((image.header["sform_code"], image.header["qform_code"]), (4, 1))
                self.assertNotIn("warning", self.messages)

    def test_voxels_without_a_value_are_finite_and_below_all_others(self):
        """ITK reads NaN and the infinities as 0."""
        self.save("scan.nii", OBLIQUE)
        for value, fill in ((20, -9999), (-9999, -99999)):
            self.run_sheet(f"initial.temperature={value}")
            image = self.sample("heat.nii.gz", "scan.nii")
            assert_allclose(np.unique(image.get_fdata()), [fill, value])
            self.assertIn(f"hold {fill}", image.header["descrip"].item().decode())
            self.assertIn(f"hold {fill}", self.messages)
        voxels = self.sample("heat.nii", "scan.nii", "--fill", "nan").get_fdata()
        assert_array_equal(np.isnan(voxels), image.get_fdata() == fill)

    def test_both_forms_are_right_whatever_the_scan_had(self):
        self.run_sheet()
        self.save("q.nii", OBLIQUE, sform=0)
        self.save("s.nii", OBLIQUE, qform=0)
        self.write_scan("scan.nrrd", OBLIQUE)
        for scan in ("q.nii", "s.nii", "scan.nrrd"):
            image = self.sample("heat.nii.gz", scan, "--band", 1, "--time", 0)
            self.assert_band(image.get_fdata(), OBLIQUE, 1, fill=-9999)
            for form, code in (image.get_sform(coded=True), image.get_qform(coded=True)):
                self.assertEqual(code, 1)
                assert_allclose(form, OBLIQUE.ras_affine(), atol=1e-5)

    def test_a_skewed_scan_in_micrometres(self):
        self.run_sheet()
        scan = self.save("scan.nii", SKEWED, unit="micron", qform=0)
        image = self.sample("heat.nii", "scan.nii", "--band", 1, "--time", 0)
        self.assert_band(image.get_fdata(), SKEWED, 1, fill=-9999)
        assert_array_equal(image.affine, scan.affine)
        self.assertEqual(image.header["qform_code"], 0)
        self.assertEqual(image.header.get_xyzt_units()[0], "micron")
        self.assertNotIn("warning", self.messages)
        messages = self.succeed("sample", "out", "heat.nrrd", "--like", "scan.nii").stderr
        self.assertRegex(messages, "warning.*the scan is in um")
        self.write_scan("scan.nrrd", SKEWED)
        self.sample("heat.nii", "scan.nrrd")
        self.assertIn("skewed", self.messages)

    def test_a_freesurfer_surface_applies_its_c_ras(self):
        c_ras = np.array([7.0, -18, 3])
        points, triangles = plate(*SHEET_SIZE[:2], 2, 2)
        volume = {"head": [2, 0, 20], "valid": "1", "filename": "orig.mgz", "volume": [256] * 3}
        volume |= {"voxelsize": [1, 1, 1], "xras": [-1, 0, 0], "yras": [0, 0, -1]}
        volume |= {"zras": [0, 1, 0], "cras": c_ras}
        points = (SHEET_CORNER + points @ SHEET_AXES) * FLIP - c_ras
        nibabel.freesurfer.write_geometry(self.folder / "lh.pial", points, triangles, "", volume)
        self.simulate(diffusion("lh.pial", "-(x + 7) + 2*(y - 18) + 0.5*(z + 3)", 1, "", 1e-9))
        self.save("scan.nii", OBLIQUE)
        image = self.sample("heat.nii", "scan.nii", "--band", 1, "--time", 0)
        self.assert_band(image.get_fdata(), OBLIQUE, 1, fill=-9999)
        self.write("p.csv", "l,p,s\n40,-25,12\n")
        self.succeed("sample", "out", "at.csv", "--points", "p.csv")
        self.assertLess(self.read_table("at.csv")["distance"][0], 1e-4)

    def test_a_result_returns_to_its_mask_though_the_config_overruled_the_header(self):
        inside = np.zeros(OBLIQUE.size, "u1")
        inside[8:20, 10:18, 5:11] = 1
        scan = self.save("mask.nii", OBLIQUE, voxels=inside)
        geometry = 'unit = "um"\nspacing = [2, 2, 2]\nsmooth = false'
        self.simulate(diffusion("mask.nii", "5", 1, geometry, 1e-12))
        image = self.sample("heat.nii", "mask.nii", "--band", 1.01, "--fill", 0)
        assert_array_equal(image.affine, scan.affine)
        # Along a line through the box, the voxels on both sides of its two faces.
        assert_array_equal(np.flatnonzero(image.get_fdata()[:, 14, 8] == 5), [7, 8, 19, 20])


if __name__ == "__main__":
    unittest.main()
