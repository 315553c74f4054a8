"""Where FreeSurfer's and Workbench's surfaces lie on their scans."""

import json
import unittest

import h5py
import nibabel as nib
import numpy as np
from cortex import C_RAS, LIA, STRUCTURE, CortexTest, still, volume_geometry
from nibabel.gifti import GiftiCoordSystem
from numpy.testing import assert_allclose
from support import AS_GIVEN

SLOPE = np.array([0.5, -2, 1])
# A turn by 0.3 about z, after one by 0.2 about x.
TURN = nib.eulerangles.euler2mat(z=0.3) @ nib.eulerangles.euler2mat(x=0.2)
# Coordinates and voxels are float32, and cosines have six decimals.
ROUNDING = 1e-4


class PlacingTest(CortexTest):
    def setUp(self):
        super().setUp()
        self.save_ramp("ramp.nii", np.zeros(3), 20)
        self.save_surface("tkr.surf.gii", volume_geometry() | {STRUCTURE: "CortexLeft"})

    def save_ramp(self, name, centre, size):
        """Linear in the scanner's RAS, in voxels of 8 mm."""
        affine = nib.affines.from_matvec(8 * np.eye(3), centre - 4 * (size - 1))
        places = nib.affines.apply_affine(affine, np.moveaxis(np.indices([size] * 3), 0, -1))
        nib.Nifti1Image((places @ SLOPE).astype("f4"), affine).to_filename(self.folder / name)

    def shift(self, source, output, matrix="c_ras.mat"):
        np.savetxt(self.folder / matrix, nib.affines.from_matvec(np.eye(3), C_RAS))
        self.workbench("-surface-apply-affine", source, matrix, output)

    def save_doubtful_pair(self):
        """Both have been through Workbench, and only the first was moved."""
        self.shift("tkr.surf.gii", "moved.surf.gii", "any.mat")
        self.save_surface("kept.surf.gii", volume_geometry())
        self.workbench("-set-structure", "kept.surf.gii", "CORTEX_LEFT")

    def assert_placed(self, file, *settings, turn=None, image="ramp.nii"):
        result = self.simulate(still(file, f'{{ image = "{image}" }}'), AS_GIVEN, *settings)
        places = (self.points if turn is None else self.points @ turn.T) + C_RAS
        assert_allclose(result.temperature[0], places @ SLOPE, atol=ROUNDING, err_msg=file)
        return places

    def assert_sampled(self, result, places, *flags):
        np.savetxt(self.folder / "p.csv", places, delimiter=",", header="r,a,s", comments="")
        self.succeed("sample", result, "at.csv", "--points", "p.csv", *flags)
        table = np.genfromtxt(self.folder / "at.csv", delimiter=",", names=True)
        self.assertLess(table["distance"].max(), ROUNDING)
        return table


class PlacedByTheFile(PlacingTest):
    def test_freesurfers_own_coordinates_get_c_ras(self):
        self.assert_placed("tkr.surf.gii")
        self.assertNotIn("c_ras", self.messages)

    def test_the_hcps_surfaces_do_not_get_it_twice(self):
        self.shift("tkr.surf.gii", "white.surf.gii")
        self.workbench("-surface-average", "mid.surf.gii", *["-surf", "white.surf.gii"] * 2)
        for name in ("white.surf.gii", "mid.surf.gii"):
            places = self.assert_placed(name)
            self.assertIn("added already", self.messages)
            self.assert_sampled("out", places)

    def test_the_centre_that_freesurfer_noted_shows_a_shift(self):
        noted = dict(zip([f"SurfaceCenter{axis}" for axis in "XYZ"], "321", strict=True))
        self.save_surface("noted.surf.gii", volume_geometry() | noted)
        self.shift("noted.surf.gii", "by_wb.surf.gii", "any.mat")
        self.save_surface("by_script.gii", volume_geometry() | noted, points=self.points + C_RAS)
        for name in ("noted.surf.gii", "by_wb.surf.gii", "by_script.gii"):
            self.assert_placed(name)

    def test_a_transform_to_scanner_space_counts_once(self):
        for turn in (np.eye(3), TURN):
            system = GiftiCoordSystem("unknown", "scanner", nib.affines.from_matvec(turn, C_RAS))
            for metadata in (None, volume_geometry(turn @ LIA)):
                self.save_surface("a.surf.gii", metadata, system)
                self.assert_placed("a.surf.gii", turn=turn)
            self.succeed("convert", "a.surf.gii", "b.surf.gii")
            written = self.load("b.surf.gii").darrays[0].coordsys
            self.assertEqual((written.dataspace, written.xformspace), (0, 1))
            assert_allclose(written.xform, system.xform, atol=1e-6)

    def test_a_scan_that_is_not_conformed(self):
        volume = {"head": [2, 0, 20], "valid": "1", "filename": "orig.mgz", "volume": [200] * 3}
        volume |= {"voxelsize": [0.7, 0.8, 2], "cras": C_RAS}
        volume |= dict(zip(("xras", "yras", "zras"), TURN.T, strict=True))
        nib.freesurfer.write_geometry(
            self.folder / "lh.pial", self.points, self.triangles, "", volume
        )
        header = nib.freesurfer.mghformat.MGHHeader()
        header.set_data_shape(volume["volume"])
        header["delta"], header["Mdc"], header["Pxyz_c"] = volume["voxelsize"], TURN.T, C_RAS
        turn = (header.get_vox2ras() @ np.linalg.inv(header.get_vox2ras_tkr()))[:3, :3]
        for name in ("a.gii", "a.vtp", "lh.white"):
            self.succeed("convert", "lh.pial", name)
            places = self.assert_placed(name, turn=turn)

        self.assert_sampled("out", places)
        self.succeed("sample", "out", "heat.nii", "--like", "ramp.nii", "--band", 3, "--time", 0)
        heat, ramp = self.load("heat.nii").get_fdata(), self.load("ramp.nii").get_fdata()
        in_band = np.isfinite(heat) & (heat != 0) & (np.abs(heat) < 1e3)
        self.assertGreater(in_band.sum(), 20)
        assert_allclose(heat[in_band], ramp[in_band], atol=3 * np.linalg.norm(SLOPE))

        self.save_surface("scanner.gii", None, GiftiCoordSystem("scanner", "scanner"), places)
        self.simulate(still("scanner.gii", '{ image = "ramp.nii" }'), AS_GIVEN, output="other")
        for pair in (("out", "other"), ("other", "out")):
            self.succeed("compare", *pair, "--output", "difference", "--time", 0)
            with h5py.File(self.folder / "difference/result.vtkhdf") as file:
                assert_allclose(file["VTKHDF/PointData/temperature"], 0, atol=10 * ROUNDING)

    def test_vectors_at_points_are_in_the_points_own_axes(self):
        self.save_surface("a.gii", volume_geometry(TURN @ LIA))
        self.save_surface("b.gii", points=self.points @ TURN.T + C_RAS)
        tables = []
        for name in ("a.gii", "b.gii"):
            config = still(name, '{ image = "ramp.nii" }').replace(
                "diffusivity = 1e-15",
                "conductivity = 1e-3\ndensity = 1e6\nspecific_heat = 1e6\nthickness = 1e-4",
            )
            self.simulate(config, AS_GIVEN, 'output.fields=["heat_flux"]')
            places = self.points @ TURN.T + C_RAS
            tables.append(self.assert_sampled("out", places, "--field", "heat_flux"))
        for axis in "xyz":
            # The flux is about 2, and is a difference of rounded values.
            assert_allclose(*[table[f"heat_flux_{axis}"] for table in tables], atol=1e-3)


class PlacedByTheUser(PlacingTest):
    def test_where_nothing_tells_it_asks(self):
        self.save_doubtful_pair()
        for name, answer in (("moved.surf.gii", "scanner"), ("kept.surf.gii", "tkr")):
            self.succeed("convert", name, "copy.gii")
            self.succeed("convert", name, "copy.vtp")
            for file in (name, "copy.gii", "copy.vtp"):
                self.write("case.toml", still(file, '{ image = "ramp.nii" }'))
                self.refuse(["run", "case.toml"], "geometry.coordinates", "(-1, -17, 19)")
            self.assert_sampled("out", self.assert_placed(name, f"geometry.coordinates={answer}"))
            self.refuse(["convert", name, "lh.white"], "--coordinates")
            self.succeed("convert", name, "lh.white", "--coordinates", answer)
            self.assert_placed("lh.white")

    def test_a_later_affine_may_have_undone_the_shift(self):
        self.shift("tkr.surf.gii", "hcp.surf.gii")
        np.savetxt(self.folder / "back.mat", nib.affines.from_matvec(np.eye(3), -C_RAS))
        self.workbench("-surface-apply-affine", "hcp.surf.gii", "back.mat", "back.surf.gii")
        self.write("case.toml", still("back.surf.gii", '{ image = "ramp.nii" }'))
        self.refuse(["run", "case.toml"], "geometry.coordinates")

    def test_a_scan_that_holds_only_one_placing_decides(self):
        self.save_doubtful_pair()
        self.save_ramp("tight.nii", C_RAS + np.array([3, 2, 1]), 6)
        for name, answer in (("moved.surf.gii", "scanner"), ("kept.surf.gii", "tkr")):
            self.assert_sampled("out", self.assert_placed(name, image="tight.nii"))
            self.assertIn(f'taken to be "{answer}"', self.messages)

    def test_the_answer_overrules_the_file(self):
        self.save_surface("a.gii", volume_geometry(), points=self.points + C_RAS)
        self.assert_placed("a.gii", "geometry.coordinates=scanner")
        self.save_surface("b.gii", volume_geometry(), GiftiCoordSystem("scanner", "scanner"))
        self.assert_placed("b.gii", "geometry.coordinates=tkr")
        self.save_surface("plain.gii")
        self.write("case.toml", still("plain.gii", 0, geometry='coordinates = "tkr"'))
        self.refuse(["run", "case.toml"], "geometry.coordinates", "has none")

    def test_sample_and_compare_ask_too(self):
        self.save_doubtful_pair()
        self.simulate(still("moved.surf.gii", '"z - 19"'), AS_GIVEN, output="moved")
        self.simulate(still("kept.surf.gii", '"z"'), AS_GIVEN, output="kept")
        self.simulate(still("tkr.surf.gii", '"z"'), AS_GIVEN, output="tkr")
        for result, answer in (("moved", "scanner"), ("kept", "tkr")):
            self.assert_sampled(result, self.points + C_RAS, "--coordinates", answer)
            self.refuse(["sample", result, "b.csv", "--points", "p.csv"], "--coordinates")
            self.refuse(["sample", result, "b.nii", "--like", "ramp.nii"], "--coordinates")
            self.succeed("sample", result, "a.nii", "--like", "ramp.nii", "--coordinates", answer)
            self.refuse(["compare", result, "tkr"], "--coordinates")
            self.succeed("compare", result, "tkr", "--coordinates", answer, "--max-distance", 1e-3)
            self.succeed("compare", result, result)
        self.refuse(["compare", "moved", "kept"], "--coordinates")

    def test_a_result_that_recorded_only_the_offset_asks_its_file(self):
        self.shift("tkr.surf.gii", "hcp.surf.gii")
        for name, answer in (("hcp.surf.gii", "scanner"), ("tkr.surf.gii", "tkr")):
            self.simulate(still(name, 0), AS_GIVEN, "geometry.coordinates=tkr", output=answer)
            with h5py.File(self.folder / answer / "result.vtkhdf", "r+") as file:
                (key,) = (key for key in file["FieldData"] if key.endswith("DataSpace"))
                del file["FieldData"][key]
            self.assert_sampled(answer, self.points + C_RAS)
        (self.folder / "hcp.surf.gii").unlink()
        self.refuse(["sample", "scanner", "b.csv", "--points", "p.csv"], "--coordinates")

    def test_each_case_of_a_sweep_keeps_what_its_own_scan_showed(self):
        self.save_doubtful_pair()
        for name, centre in (("a.nii", C_RAS), ("b.nii", 2 * C_RAS)):
            self.save_ramp(name, centre + np.array([3, 2, 1]), 6)
        sweep = '[sweep]\n"initial.temperature.image" = ["a.nii", "b.nii"]'
        self.write("s.toml", still("moved.surf.gii", '{ image = "a.nii" }', sweep, "refine=false"))
        self.succeed("sweep", "s.toml", "--output", "cases")
        summaries = list(self.folder.glob("cases/*/summary.json"))
        self.assertEqual(len(summaries), 2)
        for summary in summaries:
            image = json.loads(summary.read_text())["config"]["initial"]["temperature"]["image"]
            shifts = 1 if image.endswith("a.nii") else 2
            self.assert_sampled(summary.parent, self.points + shifts * C_RAS)


if __name__ == "__main__":
    unittest.main()
