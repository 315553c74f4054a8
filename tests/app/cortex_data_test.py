"""Per-vertex data in NIfTI and CIFTI, regions from parcels, and results as per-vertex data."""

import csv
import gzip
import shutil
import unittest
import warnings

import nibabel as nib
import numpy as np
from cortex import STRUCTURE, CortexTest, still
from nibabel.cifti2 import BrainModelAxis, LabelAxis, ParcelsAxis, ScalarAxis, SeriesAxis
from nibabel.gifti import GiftiDataArray, GiftiImage, GiftiLabel
from numpy.testing import assert_allclose, assert_array_equal
from smoothing import icosphere, time_of
from support import AS_GIVEN, ROOT, Result, plate


class DataTest(CortexTest):
    def setUp(self):
        super().setUp()
        self.save_surface("left.surf.gii", {STRUCTURE: "CortexLeft"})
        self.count = len(self.points)
        self.height = self.points[:, 2] - 1
        self.cortex = np.flatnonzero(self.height > -12)

    def smooth(self, surface, data, output, fwhm=8, *flags):
        return self.succeed("smooth", surface, data, output, "--fwhm", fwhm, *flags).stderr

    def columns(self, name):
        return np.column_stack([array.data for array in self.load(name).darrays])

    def save_columns(self, name, values):
        arrays = [GiftiDataArray(column.astype("f4")) for column in np.atleast_2d(values.T)]
        GiftiImage(darrays=arrays).to_filename(self.folder / name)


class NiftiColumns(DataTest):
    def test_every_shape_and_type_is_smoothed_as_gifti_is(self):
        values = np.random.default_rng(1).integers(-99, 99, (self.count, 2)) / 4
        self.save_columns("in.gii", values)
        self.smooth("left.surf.gii", "in.gii", "out.gii")
        for name, kind, shape, stored in [
            ("a.nii.gz", nib.Nifti1Image, (self.count, 1, 1, 2), "<f4"),
            ("b.nii", nib.Nifti1Image, (27, 1, 6, 2), ">f8"),
            ("c.nii", nib.Nifti2Image, (9, 3, 6, 2), ">i2"),
            ("d.nii", nib.Nifti1Image, (self.count, 1, 1, 1, 2), "<i2"),
        ]:
            header = kind.header_class(endianness=stored[0])
            header.set_data_dtype(stored)
            header["descrip"] = b"kept"
            frames = values.reshape(shape, order="F")
            image = kind(frames * 4 - 8 if "i" in stored else frames, np.diag([2, 3, 4, 1]), header)
            if "i" in stored:
                image.header.set_slope_inter(0.25, 2)
            image.to_filename(self.folder / name)
            self.smooth("left.surf.gii", name, "out_" + name)
            output = self.load("out_" + name)
            self.assertEqual((type(output), output.shape), (kind, shape))
            self.assertEqual(output.header["descrip"], b"kept")
            assert_array_equal(output.affine, image.affine)
            smoothed = output.get_fdata().reshape(values.shape, order="F")
            assert_array_equal(smoothed, self.columns("out.gii"))
            config = still("left.surf.gii", f'{{ file = "{name}", column = 1 }}')
            assert_allclose(self.simulate(config, AS_GIVEN).temperature[0], values[:, 1], atol=1e-5)

    def test_more_vertices_than_an_axis_holds(self):
        for size in ((200, 200), (27306, 5)):
            points, self.triangles = plate(*size, *size)
            self.save_surface("big.gii", points=points)
            values = np.arange(len(points), dtype="f4")
            with warnings.catch_warnings(action="ignore"):
                image = nib.Nifti1Image(values[:, None, None], np.eye(4))
            image.to_filename(self.folder / "in.nii")
            self.smooth("big.gii", "in.nii", "out.mgh", 0)
            self.smooth("big.gii", "out.mgh", "out.nii", 0)
            output = self.load("out.nii")
            assert_array_equal(output.header["dim"][1:4], image.header["dim"][1:4])
            assert_array_equal(output.get_fdata(), values[:, None, None])

    def test_data_of_another_length_or_side_is_refused(self):
        whole = nib.Nifti1Image(np.ones((self.count, 1, 1), "f4"), np.eye(4)).to_bytes()
        for name, content, word in [
            ("short.nii", whole[:-4], "truncated"),
            ("short.nii.gz", gzip.compress(whole[:-4]), "truncated"),
            ("long.nii", whole + bytes(4), "more values"),
            ("rh.sig.nii", whole, "other hemisphere"),
        ]:
            (self.folder / name).write_bytes(content)
            self.refuse(["smooth", "left.surf.gii", name, "out.gii", "--fwhm", 8], name, word)


class Cifti(DataTest):
    def test_one_cortex_is_smoothed_within_its_vertices_and_the_rest_is_kept(self):
        self.save_surface("rh.mid.surf.gii")
        self.save_columns("roi.gii", self.height > -12)
        listed = len(self.cortex)
        for name, maps in [
            ("a.dscalar.nii", ScalarAxis(["a", "b"])),
            ("a.dtseries.nii", SeriesAxis(0, 0.72, 300)),
        ]:
            values = self.save_cifti(name, self.cortex, maps)
            before = (self.folder / name).read_bytes()
            for surface, rows, order in [
                ("left.surf.gii", slice(listed), self.cortex),
                ("rh.mid.surf.gii", slice(-listed, None), self.cortex[::-1]),
            ]:
                whole = np.zeros((self.count, len(maps)))
                whole[order] = values[:, rows].T
                self.save_columns("in.gii", whole)
                self.smooth(surface, "in.gii", "out.gii", 8, "--roi", "roi.gii")
                expected = values.copy()
                expected[:, rows] = self.columns("out.gii")[order].T
                self.assertIn("other structures", self.smooth(surface, name, "s" + name))
                after = (self.folder / ("s" + name)).read_bytes()
                self.assertEqual(after, before[: -values.nbytes] + expected.tobytes("F"))
                assert_array_equal(self.load("s" + name).get_fdata(), expected)

    def test_other_types_keep_their_values(self):
        for dtype in ("f8", "i2", "i4"):
            values = self.save_cifti("a.dscalar.nii", self.cortex, ScalarAxis(["a"]), dtype)
            self.smooth("left.surf.gii", "a.dscalar.nii", "b.dscalar.nii")
            smoothed, listed = self.load("b.dscalar.nii").get_fdata(), len(self.cortex)
            assert_array_equal(smoothed[:, listed:], values[:, listed:])
            self.assertLess(smoothed[:, :listed].std(), 0.8 * values[:, :listed].std())
            self.workbench("-cifti-stats", "b.dscalar.nii", "-reduce", "MEAN")

    def test_it_agrees_with_workbench(self):
        points, self.triangles = icosphere(4, 20)
        self.save_surface("left.surf.gii", {STRUCTURE: "CortexLeft"}, points=points)
        x, y, z = points.T / 20
        self.save_columns("a.func.gii", x * y)
        self.save_columns("roi.func.gii", z > -0.8)
        make = ["-cifti-create-dense-scalar", "a.dscalar.nii", "-left-metric", "a.func.gii"]
        self.workbench(*make, "-roi-left", "roi.func.gii")
        theirs = ["-cifti-smoothing", "a.dscalar.nii", 8, 8, "COLUMN", "wb.dscalar.nii", "-fwhm"]
        self.workbench(*theirs, "-left-surface", "left.surf.gii")
        self.smooth("left.surf.gii", "a.dscalar.nii", "ours.dscalar.nii")
        far_from_wall = z[z > -0.8] > -0.3
        exact = (x * y * np.exp(-6 * time_of(8) / 20**2))[z > -0.8][far_from_wall]
        # Smoothing changes the values by 0.08. Workbench cuts its kernel off at three sigma, and so
        # does about 5% less.
        for name, tolerance in (("ours.dscalar.nii", 1e-3), ("wb.dscalar.nii", 6e-3)):
            self.workbench(
                "-cifti-separate", name, "COLUMN", "-metric", "CORTEX_LEFT", "b.func.gii"
            )
            smoothed = self.columns("b.func.gii")[z > -0.8, 0]
            assert_allclose(smoothed[far_from_wall], exact, atol=tolerance)

    def test_a_cortex_alone_and_in_a_config(self):
        values = self.save_cifti("a.dscalar.nii", self.cortex, ScalarAxis(["a", "b"]))
        messages = self.smooth("left.surf.gii", "a.dscalar.nii", "a.func.gii", 0)
        self.assertIn("without its other structures", messages)
        expected = np.full((self.count, 2), np.nan)
        expected[self.cortex] = values[:, : len(self.cortex)].T
        assert_array_equal(self.columns("a.func.gii"), expected)

        self.save_columns("wall.gii", self.height <= -12)
        regions = '[regions]\nwall = { file = "wall.gii" }'
        config = still("left.surf.gii", '{ file = "a.dscalar.nii", column = "b" }', regions)
        self.simulate(config, AS_GIVEN, 'geometry.remove=["wall"]')
        self.succeed("convert", "out", "b.func.gii", "--time", 0)
        # The run is in float32, and the values reach 300.
        assert_allclose(self.columns("b.func.gii")[:, 0], expected[:, 1], atol=1e-4)
        self.refuse(["run", "case.toml", "--output", "whole"], "initial.temperature")

    def test_refusals(self):
        def refuse(data, *words, surface="left.surf.gii", output="out.dscalar.nii"):
            self.refuse(["smooth", surface, data, output, "--fwhm", 8], *words)

        self.save_cifti("a.dscalar.nii", self.cortex, ScalarAxis(["a"]))
        self.save_surface("any.gii")
        refuse("a.dscalar.nii", "does not tell which", "-set-structure", surface="any.gii")
        self.save_surface("cerebellum.gii", {STRUCTURE: "Cerebellum"})
        refuse("a.dscalar.nii", "CortexLeft on 162", "is Cerebellum", surface="cerebellum.gii")
        refuse("a.dscalar.nii", "must end in .dscalar.nii", output="out.dtseries.nii")
        whole = (self.folder / "a.dscalar.nii").read_bytes()
        for content, word in [
            (whole[:-4], "truncated"),
            (whole + bytes(4), "more values"),
            (whole.replace(b'IndexOffset="0"', b'IndexOffset="1"'), "do not add up"),
            (whole.replace(b'Version="2', b'Version="1'), "-cifti-version-convert"),
            (gzip.compress(whole), "gunzip"),
        ]:
            (self.folder / "b.dscalar.nii").write_bytes(content)
            refuse("b.dscalar.nii", "b.dscalar.nii", word)
        cortex = BrainModelAxis.from_surface(self.cortex, self.count, "CortexLeft")
        for name, axes, word in [
            (
                "a.pscalar.nii",
                (ScalarAxis(["a"]), ParcelsAxis.from_brain_models([("p", cortex)])),
                "parcels",
            ),
            ("a.dconn.nii", (cortex, cortex), "connections"),
            ("a.dlabel.nii", (LabelAxis(["a"], {0: ("???", (0, 0, 0, 0))}), cortex), "labels"),
        ]:
            image = nib.Cifti2Image(np.zeros([len(axis) for axis in axes], "f4"), axes)
            image.to_filename(self.folder / name)
            refuse(name, word)


class ParcelsTest(DataTest):
    names = ("unknown", "front", "back", "top")

    def setUp(self):
        super().setUp()
        self.labels = np.where(self.height > 12, 3, np.where(self.points[:, 1] > 2, 1, 2))
        self.labels[self.height <= -12] = -1
        self.save_annot("lh.aparc.annot", self.labels)

    def save_annot(self, name, labels, colours=(25, 60, 90, 200)):
        table = np.array([[red, 5, 25, 0] for red in colours])
        nib.freesurfer.write_annot(self.folder / name, labels, table, list(self.names))

    def config(self, region, rest=""):
        return still("left.surf.gii", 0, f"[regions]\npart = {{ {region} }}\n{rest}")


class Parcels(ParcelsTest):
    def vertices_in(self, region):
        fixed = '[[conditions]]\ntype = "fixed"\nregion = "part"\ntemperature = 1'
        return self.simulate(self.config(region, fixed), AS_GIVEN).temperature[-1] == 1

    def test_every_format_gives_the_same_vertices(self):
        keys = np.maximum(self.labels, 0) * 10
        image = GiftiImage(darrays=[GiftiDataArray(keys.astype("i4"), "label")])
        for number, name in enumerate(self.names):
            image.labeltable.labels.append(GiftiLabel(number * 10, 0, 0, 0, 1))
            image.labeltable.labels[-1].label = name
        image.to_filename(self.folder / "a.label.gii")
        self.save_columns("roi.func.gii", self.labels > 0)
        make = ["-cifti-create-label", "a.dlabel.nii", "-left-label", "a.label.gii"]
        self.workbench(*make, "-roi-left", "roi.func.gii")
        self.save_columns("two.gii", np.c_[keys / 100, self.labels == 1])
        rows = "".join(f"{vertex} 0 0 0 0\n" for vertex in np.flatnonzero(self.labels == 1))
        self.write("lh.front.label", f"#!ascii label\n{np.sum(self.labels == 1)}\n{rows}")
        for region, wanted in [
            ('file = "lh.aparc.annot", label = "Front"', [1]),
            ('file = "lh.aparc.annot", label = [1, "top"]', [1, 3]),
            ('file = "lh.aparc.annot", label = "unknown"', [-1]),
            ('file = "lh.aparc.annot"', [1, 2, 3]),
            ('file = "a.label.gii", label = ["front", 30]', [1, 3]),
            ('file = "a.dlabel.nii", label = "back"', [2]),
            ('file = "a.dlabel.nii", label = 0', [-1]),
            ('file = "lh.front.label"', [1]),
            ('file = "two.gii", column = 1', [1]),
            ('file = "two.gii", column = 0, value = [0.1, 0.3]', [1, 3]),
        ]:
            assert_array_equal(self.vertices_in(region), np.isin(self.labels, wanted), region)

    def test_an_atlas_shares_out_the_area_also_when_refined(self):
        parcels = "".join(
            f'{n} = {{ file = "lh.aparc.annot", label = "{n}" }}\n' for n in self.names
        )
        for settings in ([], ["geometry.max_edge=2"]):
            summary = self.simulate(
                still("left.surf.gii", 0, "[regions]\n" + parcels), *settings
            ).summary
            areas = summary["region_areas"]
            self.assertAlmostEqual(sum(areas[name] for name in self.names) / summary["area"], 1)
            # A cap of height 8 is a fifth of the ball, to within the edges of 6 along its outline.
            self.assertAlmostEqual(areas["top"] / summary["area"], 0.2, delta=0.05)

    def test_refusals(self):
        self.save_annot("rh.aparc.annot", self.labels)
        self.save_annot("twins.annot", self.labels, (25, 60, 60, 200))
        self.save_annot("few.annot", self.labels[:42])
        (self.folder / "cut.annot").write_bytes((self.folder / "twins.annot").read_bytes()[:-9])
        self.write("a.label", "#\n1\n0 0 0 0 0\n")
        self.save_columns("a.gii", self.labels)
        for region, word in [
            ('file = "lh.aparc.annot", label = "frnot"', 'did you mean "front"'),
            ('file = "lh.aparc.annot", label = [1, 7]', "label 7"),
            ('file = "rh.aparc.annot"', "other hemisphere"),
            ('file = "twins.annot", label = "front"', "one colour"),
            ('file = "few.annot"', "42 vertices"),
            ('file = "cut.annot"', "truncated"),
            ('file = "a.label", label = 1', "one region"),
            ('file = "a.gii", label = "front"', "names no labels"),
            ('file = "a.gii", label = 1, value = 1', "not both"),
        ]:
            self.write("case.toml", self.config(region))
            self.refuse(["run", "case.toml"], "regions.part", word)


class ParcelsInLongWork(ParcelsTest):
    def test_a_resumed_run_knows_its_atlas(self):
        config = self.config('file = "lh.aparc.annot", label = "top"')
        area = self.simulate(config, "geometry.max_edge=4").summary["region_areas"]["part"]
        longer = ["run", "case.toml", "-o", "out", "--resume", "--set", "geometry.max_edge=4"]
        self.succeed(*longer, "--set", "time.end=2", "--set", "time.frames=2")
        self.assertEqual(Result(self.folder / "out").summary["region_areas"]["part"], area)
        self.save_annot("lh.aparc.annot", self.labels[::-1])
        self.refuse([*longer, "--set", "time.end=3", "--set", "time.frames=3"], "regions.part.file")

    def test_each_case_of_a_sweep_is_as_its_own_run(self):
        self.save_annot("other.annot", np.where(self.labels == 1, 3, self.labels))
        sweep = """[sweep]
"regions.part.file" = ["lh.aparc.annot", "other.annot"]
"regions.part.label" = ["top", "back"]"""
        region = 'file = "lh.aparc.annot", label = "top"'
        self.write("sweep.toml", self.config(region, sweep))
        for output, settings in (("whole", []), ("cut", ['geometry.remove=["part"]'])):
            flags = [word for setting in settings for word in ("--set", setting)]
            self.succeed("sweep", "sweep.toml", "--output", output, *flags)
            cases = [Result(file.parent) for file in self.folder.glob(f"{output}/*/history.csv")]
            self.assertEqual(len(cases), 4)
            for case in cases:
                part = case.summary["config"]["regions"]["part"]
                own = [f"regions.part.{key}={part[key]}" for key in ("file", "label")]
                alone = self.simulate(self.config(region), *own, *settings)
                for key in ("area", "region_areas"):
                    self.assertEqual(case.summary[key], alone.summary[key])


class ResultAsColumns(ParcelsTest):
    def test_every_format_has_all_frames_at_the_files_vertices(self):
        config = still("left.surf.gii", '"exp(z / 3)"').replace("1e-15", "1e-5")
        result = self.simulate(config, "time.frames=2")
        self.assertGreater(len(result.points), self.count)
        expected = result.temperature[:, : self.count].T
        for name in ("a.func.gii", "a.shape.gii", "a.mgh", "a.mgz", "a.csv", "a.npy"):
            self.succeed("convert", "out", name)
        assert_array_equal(np.load(self.folder / "a.npy"), expected)
        with (self.folder / "a.csv").open(newline="") as file:
            names, *rows = csv.reader(file)
        self.assertEqual(names, [f"temperature at {time} s" for time in (0, 0.5, 1)])
        assert_array_equal(np.array(rows, float), expected)
        for name in ("a.mgh", "a.mgz"):
            content = (self.folder / name).read_bytes()
            image = nib.MGHImage.from_bytes(gzip.decompress(content) if "z" in name else content)
            assert_array_equal(image.get_fdata()[:, 0, 0], expected.astype("f4"))
        for name in ("a.func.gii", "a.shape.gii"):
            assert_array_equal(self.columns(name), expected.astype("f4"))
            self.assertRegex(self.workbench("-file-information", name), "Structure: +CortexLeft")
            greatest = self.workbench("-metric-stats", name, "-reduce", "MAX").split()
            assert_allclose(np.array(greatest, float), expected.max(axis=0), rtol=1e-6)
        self.succeed("convert", "out", "a.npy", "--time", 0.5)
        assert_array_equal(np.load(self.folder / "a.npy"), expected[:, 1])
        self.succeed("convert", "out", "a.npy", "--field", "vertex_area")
        assert_array_equal(
            np.load(self.folder / "a.npy"), result.arrays["vertex_area"][: self.count]
        )

    def initial_column(self, *flags):
        self.succeed("convert", "out", "a.npy", "--time", 0, *flags)
        return np.load(self.folder / "a.npy")

    def test_vertices_that_were_cut_away_are_nan(self):
        linear = self.points @ [1, 2, 3]
        # A vertex slides along an edge of 6, which leaves the surface by under a tenth of that.
        for region, gone, tolerance in [
            ('file = "lh.aparc.annot", label = "unknown"', self.labels < 0, 1e-4),
            ('where = "z < -10"', self.points[:, 2] < -10, 0.6 * np.sqrt(14)),
        ]:
            config = still("left.surf.gii", '"x + 2*y + 3*z"', f"[regions]\nwall = {{ {region} }}")
            for setting in (AS_GIVEN, "geometry.max_edge=3"):
                self.simulate(config, 'geometry.remove=["wall"]', setting)
                values = self.initial_column()
                is_clear = ("file" in region) | (np.abs(self.points[:, 2] + 10) > 0.6)
                assert_array_equal(np.isnan(values)[is_clear], gone[is_clear])
                assert_allclose(values[~gone], linear[~gone], atol=tolerance)

    def test_joined_and_dropped_vertices_are_found_again(self):
        soup = self.points[self.triangles].reshape(-1, 3)
        points = np.concatenate([soup[:3] + 100, soup])
        self.write_mesh("soup.off", points, np.arange(len(points)).reshape(-1, 3))
        config = still("soup.off", '"x + 2*y + 3*z"', geometry='unit = "mm"')
        expected = points @ [1, 2, 3]
        self.simulate(config, AS_GIVEN, "geometry.max_edge=3")
        assert_allclose(self.initial_column(), expected, atol=1e-4)
        self.simulate(config, AS_GIVEN, "geometry.components=largest")
        expected[:3] = np.nan
        assert_allclose(self.initial_column(), expected, atol=1e-4)

        (self.folder / "soup.off").rename(self.folder / "moved.off")
        self.refuse(["convert", "out", "b.npy"], "soup.off is gone", "--surface")
        assert_allclose(self.initial_column("--surface", "moved.off"), expected, atol=1e-4)
        self.refuse(["convert", "out", "b.npy", "--surface", "left.surf.gii"], "is not the mesh")

    def test_a_result_of_the_first_release(self):
        shutil.copytree(ROOT / "tests/app/result_v1/out", self.folder / "out")
        self.succeed("convert", "out", "a.npy")
        assert_array_equal(
            np.load(self.folder / "a.npy"), Result(self.folder / "out").temperature.T
        )

    def test_refusals(self):
        self.simulate(still("left.surf.gii", 0))
        self.refuse(["convert", "out", "out/history.csv"], "result")
        self.refuse(["convert", "out", "a.csv", "--max-edge", 1], "takes only")
        self.refuse(["convert", "out", "a.csv", "--field", "heat"], "its fields are temperature")
        self.refuse(["convert", "out", "a.vtp", "--field", "temperature"], "--field")


if __name__ == "__main__":
    unittest.main()
