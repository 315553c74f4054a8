"""The files that `surfheat smooth` reads, writes and refuses, made and read by nibabel."""

import base64
import gzip
import itertools
import shutil
import unittest

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from smoothing import SmoothTest, icosphere, mgh_bytes
from support import DATA, needs_real_data

try:
    import nibabel as nib
    from nibabel import freesurfer
    from nibabel.gifti import GiftiDataArray, GiftiImage, GiftiMetaData
except ImportError:
    nib = None

STRUCTURE = "AnatomicalStructurePrimary"
DELIMITERS = {"csv": ",", "tsv": "\t", "txt": " "}


@unittest.skipUnless(nib, "no nibabel")
class FilesTest(SmoothTest):
    def save_gifti(self, name, arrays, **metadata):
        GiftiImage(darrays=arrays, meta=GiftiMetaData(metadata)).to_filename(self.folder / name)

    def save_surface(self, name, **metadata):
        points = GiftiDataArray(self.points.astype("f4"), "pointset", meta=metadata)
        self.save_gifti(name, [points, GiftiDataArray(self.triangles.astype("i4"), "triangle")])

    def save(self, name, values):
        values = np.reshape(values, (len(values), -1)).astype(np.float32)
        kind = name.removesuffix(".gz").split(".")[-1]
        if kind == "gii":
            self.save_gifti(name, [GiftiDataArray(column) for column in values.T])
        elif kind in ("mgh", "mgz"):
            frames = values[:, None, None, 0] if values.shape[1] == 1 else values[:, None, None]
            nib.MGHImage(frames, np.eye(4)).to_filename(self.folder / name)
        elif kind in DELIMITERS:
            np.savetxt(self.folder / name, values, delimiter=DELIMITERS[kind])
        else:
            freesurfer.write_morph_data(self.folder / name, values[:, 0], fnum=77)

    def image(self, name):
        return nib.load(self.folder / name)

    def load(self, name):
        kind = name.removesuffix(".gz").split(".")[-1]
        if kind == "gii":
            return np.column_stack([array.data for array in self.image(name).darrays])
        if kind in ("mgh", "mgz"):
            image = nib.MGHImage.from_bytes(self.unpacked(name))
            return image.get_fdata().reshape(len(self.points), -1, order="F")
        if kind in DELIMITERS:
            return np.loadtxt(self.folder / name, delimiter=DELIMITERS[kind], ndmin=2)
        return freesurfer.read_morph_data(self.folder / name)[:, None]

    def unpacked(self, name):
        content = (self.folder / name).read_bytes()
        return gzip.decompress(content) if name.endswith("z") else content

    def copy(self, data, output, surface="hills.off"):
        self.smooth(surface, data, output, "--fwhm", 0)


class SmoothFormats(FilesTest):
    def test_every_format_to_every_other(self):
        several = ["a.func.gii", "a.gii.gz", "a.mgh", "a.mgz", "a.csv", "a.tsv.gz", "a.txt"]
        self.values[5, 0] = np.nan
        expected = self.smoothed(self.values)
        for names, columns in ((several, 3), (["a.gii", "a.mgz", "a.csv", "a.curv"], 1)):
            for name in names:
                self.save(name, self.values[:, :columns])
            for data, output in itertools.product(names, names):
                self.smooth("hills.off", data, "b" + output, "--fwhm", 4)
                # float32 is within 1e-6 of the span, which is about 6.
                assert_allclose(self.load("b" + output), expected[:, :columns], rtol=0, atol=1e-5)

    def test_batches_keep_every_column_in_its_place(self):
        values = self.noise(700)
        arrays = np.split(values, [1, 300, 301, 512], axis=1)
        self.save_gifti("in.gii", [GiftiDataArray(array) for array in arrays])
        self.save("in.mgz", values)
        for data, output in itertools.product(["in.gii", "in.mgz"], ["a.mgz", "a.csv", "a.gii"]):
            self.copy(data, output)
            assert_array_equal(self.load(output), values)
        self.copy("in.gii", "a.gii")
        widths = [array.data.size // len(values) for array in self.image("a.gii").darrays]
        self.assertEqual(widths, [1, 299, 1, 211, 188])

    def test_gifti_in_every_encoding(self):
        def array(attributes, text, kind="FLOAT32"):
            return (
                f'<DataArray Intent="NIFTI_INTENT_NONE" DataType="NIFTI_TYPE_{kind}" Dim0="240" '
                f'Dim1="3" Dimensionality="2" {attributes}><!-- <Data> -->'
                f"<Data>{text}</Data></DataArray>"
            )

        by_column = base64.encodebytes(self.values.T.astype(">f8").tobytes()).decode()
        words = " ".join(map(str, self.values.ravel()))
        (self.folder / "in.dat").write_bytes(b"skip" + self.values.astype("<f4").tobytes())
        binary = 'Encoding="Base64Binary" Endian="BigEndian" ArrayIndexingOrder="ColumnMajorOrder"'
        external = 'Encoding="ExternalFileBinary" ExternalFileName="in.dat" ExternalFileOffset="4"'
        arrays = [
            array(binary, by_column, "FLOAT64"),
            array(binary, by_column.replace("\n", "&#10;"), "FLOAT64"),
            array('Encoding="ASCII"', words),
            array('Encoding="ASCII"', f"\n<![CDATA[{words}]]>"),
            array(external, ""),
        ]
        self.write("in.gii", f"<GIFTI>{''.join(arrays)}</GIFTI>")
        self.copy("in.gii", "out.gii")
        assert_array_equal(self.load("out.gii"), np.tile(self.values, len(arrays)))

    def test_column_major_text_as_nibabel_and_as_gifticlib_write_it(self):
        values = self.random.integers(0, 99, (240, 3)).astype(np.float32)
        self.save_gifti("a.gii", [GiftiDataArray(values, encoding="ASCII", ordering="F")])
        lines = "".join(f"  {a} {b} {c}\n" for a, b, c in values.T.reshape(-1, 3))
        opening = self.unpacked("a.gii").decode().split("<Data>")[0]
        self.write("b.gii", f"{opening}<Data>\n{lines}</Data></DataArray></GIFTI>")
        for name in ("a.gii", "b.gii"):
            self.copy(name, "out.gii")
            assert_array_equal(self.load("out.gii"), values)

    def test_gifti_keeps_its_metadata_and_intents(self):
        own = {STRUCTURE: "CortexLeft", "TimeStep": "0.72", "Provenance": 'a\n\t<Data>"é" & b'}
        names = [{"Name": "depth <mm>", "Palette": "<x>\n</x>"}, {}]
        arrays = [
            GiftiDataArray(self.values[:, 0], "time series", meta=names[0]),
            GiftiDataArray(np.arange(240, dtype=np.int32) % 2, "shape"),
        ]
        self.save_gifti("in.gii", arrays, **own)
        self.smooth("hills.off", "in.gii", "out.gii", "--fwhm", 4)
        image = self.image("out.gii")
        self.assertEqual(dict(image.meta), own)
        self.assertEqual([dict(array.meta) for array in image.darrays], names)
        self.assertEqual([a.intent for a in image.darrays], [a.intent for a in arrays])
        self.assertEqual(image.darrays[1].data.dtype, np.float32)
        assert_allclose(image.darrays[1].data, 0.5, atol=0.25)

    def test_gifti_gets_the_hemisphere_from_a_name_or_the_surface(self):
        self.save_surface("pial.surf.gii", **{STRUCTURE: "CortexRight"})
        for data, surface in (("in.csv", "pial.surf.gii"), ("rh.sulc", "hills.off")):
            self.save(data, self.values)
            self.copy(data, "out.gii", surface)
            self.assertEqual(dict(self.image("out.gii").meta), {STRUCTURE: "CortexRight"})

    def test_mgh_keeps_its_shape_geometry_and_tail(self):
        affine = np.array([[0, -2, 0, 5], [3, 0, 0, 6], [0, 0, 4, 7], [0, 0, 0, 1]])
        values = self.random.integers(-99, 99, (40, 1, 6, 2)).astype(np.int16)
        image = nib.MGHImage(values, affine)
        image.header["tr"] = 720
        (self.folder / "in.mgz").write_bytes(gzip.compress(image.to_bytes() + b"a tag"))
        self.copy("in.mgz", "out.mgh")
        self.assertTrue(self.unpacked("out.mgh").endswith(b"a tag"))
        result = nib.MGHImage.from_bytes(self.unpacked("out.mgh"))
        assert_array_equal(result.get_fdata(), values)
        assert_array_equal(result.affine, affine)
        self.assertEqual((result.header["tr"], result.get_data_dtype()), (720, ">f4"))

    def test_curv_keeps_its_face_count_or_takes_the_surfaces(self):
        for data, faces in (("lh.thickness", 77), ("in.csv", len(self.triangles))):
            self.save(data, self.values[:, 0])
            self.copy(data, "lh.thickness.fwhm10")
            counts = np.frombuffer(self.unpacked("lh.thickness.fwhm10"), ">i4", 3, 3)
            assert_array_equal(counts, [240, faces, 1])

    def test_names_pass_between_text_and_gifti(self):
        header = 'age,"left, right",two words'
        np.savetxt(self.folder / "in.csv", self.values, delimiter=",", header=header, comments="")
        for data, output in itertools.pairwise(["in.csv", "a.gii", "a.txt", "a.tsv", "a.csv"]):
            self.copy(data, output)
        names = [array.meta["Name"] for array in self.image("a.gii").darrays]
        self.assertEqual(names, ["age", "left, right", "two words"])
        self.assertEqual(self.unpacked("a.csv").decode().splitlines()[0], header)

    def test_an_roi_in_every_format(self):
        inside = self.points[:, 0] < 9
        rows = [f"{vertex} 0.0 0.0 0.0 0.0\n" for vertex in np.flatnonzero(inside)]
        self.write("lh.cortex.label", f"#!ascii label\n{len(rows)}\n{''.join(rows)}")
        self.save_gifti("roi.label.gii", [GiftiDataArray(inside.astype(np.int32), "label")])
        names = ["roi.shape.gii", "roi.mgz", "roi.curv", "roi.txt"]
        for name in names:
            self.save(name, inside)
        for name in [*names, "lh.cortex.label", "roi.label.gii"]:
            result = self.smoothed(self.values, "--fwhm", 4, "--roi", name)
            assert_array_equal((result != self.values).all(axis=1), inside, name)

    def test_distorted_surfaces_draw_a_warning(self):
        self.save_surface("a.surf.gii", GeometricType="VeryInflated")
        self.save_surface("S1.L.flat.32k_fs_LR.surf.gii")
        self.save_surface("S1.L.midthickness.surf.gii", GeometricType="Anatomical")
        for name in ("lh.inflated", "lh.sphere.reg", "lh.white"):
            freesurfer.write_geometry(self.folder / name, self.points, self.triangles)
        shutil.copy(self.folder / "hills.off", self.folder / "flat_plate.off")
        shutil.copy(self.folder / "hills.off", self.folder / "lh.inflated.off")
        for surface, shape in {
            "lh.inflated.off": "inflated",
            "a.surf.gii": "inflated",
            "S1.L.flat.32k_fs_LR.surf.gii": "flattened",
            "lh.inflated": "inflated",
            "lh.sphere.reg": "spherical",
        }.items():
            self.smoothed(self.values, surface=surface)
            self.assertRegex(self.messages, f"warning: .*the surface is {shape}")
        for surface in ("S1.L.midthickness.surf.gii", "lh.white", "flat_plate.off"):
            self.smoothed(self.values, surface=surface)
            self.assertNotIn("warning", self.messages)
        points, triangles = icosphere(2, 10)
        for stretch, is_sphere in ((1, True), (1.2, False)):
            self.write_mesh("ball.off", points * [1, 1, stretch] + 30, triangles)
            self.smoothed(points, surface="ball.off")
            self.assertEqual("spherical" in self.messages, is_sphere)


@needs_real_data
class SmoothRealData(FilesTest):
    def test_real_thickness_keeps_its_mean_and_loses_its_detail(self):
        meshes = DATA / "meshes"
        for surface, data, output in (
            ("fsaverage5_pial_left.gii", "fsaverage5_thick_left.gii", "out.shape.gii"),
            ("lh.pial", "lh.thickness", "lh.thickness.fwhm20"),
        ):
            self.smooth(meshes / surface, meshes / data, output, "--fwhm", 20)
            self.assertNotIn("warning", self.messages)
            if surface.endswith(".gii"):
                points, triangles = nib.load(meshes / surface).agg_data()
            else:
                points, triangles = freesurfer.read_geometry(meshes / surface)
            a, b, c = points[triangles.T]
            doubled = np.linalg.norm(np.cross(b - a, c - a), axis=1)
            weights = np.bincount(triangles.ravel(), doubled.repeat(3))
            before, after = self.load(str(meshes / data))[:, 0], self.load(output)[:, 0]
            # Thirds of triangles are near the operator's own areas, but not the same.
            assert_allclose(weights @ after, weights @ before, rtol=0.01)
            self.assertLess(after.std(), 0.9 * before.std())
            self.assertGreater(np.corrcoef(before, after)[0, 1], 0.7)


class SmoothRefusals(FilesTest):
    def setUp(self):
        super().setUp()
        self.save_surface("pial.gii", **{STRUCTURE: "CortexLeft"})
        self.save("in.gii", self.values)

    def refuse_files(self, *words, surface="pial.gii", data="in.gii", output="out.gii", roi=None):
        more = ["--roi", roi] if roi else []
        self.refuse(["smooth", surface, data, output, "--fwhm", 4, *more], *words)

    def refuse_as_input(self, name, *words):
        self.refuse_files(name, *words, data=name)
        self.refuse_files(name, *words, roi=name)

    def test_the_wrong_vertex_count(self):
        self.save("other.mgh", np.ones(32492))
        self.refuse_as_input("other.mgh", "32492 vertices", "fs_LR 32k", "the surface has 240")
        self.save("rows.csv", self.values.T)
        self.refuse_files("transpose", data="rows.csv")
        (self.folder / "wide.mgh").write_bytes(mgh_bytes(np.ones((480, 1)), (240, 2, 1)))
        self.refuse_files("(vertices, 1, 1, columns)", data="wide.mgh")
        self.write("lh.a.label", "#\n1\n240 0 0 0 0\n")
        self.refuse_files("lh.a.label", "vertex 240", roi="lh.a.label")

    def test_the_other_hemisphere(self):
        ones = np.ones(240, np.float32)
        self.save_gifti("a.gii", [GiftiDataArray(ones)], **{STRUCTURE: "CortexRight"})
        self.save_gifti("b.gii", [GiftiDataArray(ones, meta={STRUCTURE: "CortexRight"})])
        named = ["rh.sulc", "sulc.rh.mgh", "sub-01_hemi-R_bold.func.gii", "S1.R.sulc.shape.gii"]
        named += ["rh_sulc.csv", "s1_rh_sulc.mgh"]
        for name in named:
            self.save(name, ones)
        self.save_gifti("c.gii", [GiftiDataArray(ones, meta={"Name": "/s1/surf/rh.thickness"})])
        self.save("rh.other_count.mgh", ones[1:])
        for name in ["a.gii", "b.gii", "c.gii", "rh.other_count.mgh", *named]:
            self.refuse_as_input(name, "other hemisphere", "CortexRight")
        self.save("lh.sulc", ones)
        self.refuse_files("other hemisphere", surface="hills.off", data="lh.sulc", roi="rh.sulc")
        self.save_surface("rh.pial.gii")
        self.refuse_files("other hemisphere", surface="rh.pial.gii", data="lh.sulc")
        self.write("rh.a.label", "#\n1\n240 0 0 0 0\n")
        self.refuse_files("other hemisphere", roi="rh.a.label")
        for name in (
            "right_hand.csv",
            "R.csv",
            "lh.lh-rh.sulc.mgh",
            "task_RH_z.gii",
            "sulc_right.gii",
        ):
            self.save(name, ones)
            self.copy(name, "out.gii", "pial.gii")
            self.assertEqual("other hemisphere" in self.messages, name == "sulc_right.gii")

    def test_cifti_is_written_only_from_cifti(self):
        self.refuse_files("only from CIFTI", output="out.dtseries.nii")

    def test_volumes_and_labels(self):
        nib.Nifti1Image(np.ones((4, 5, 6), "f4"), np.eye(4)).to_filename(self.folder / "a.nii.gz")
        (self.folder / "a.mgh").write_bytes(mgh_bytes(np.ones((120, 1)), (4, 5, 6)))
        for name in ("a.nii.gz", "a.mgh"):
            self.refuse_as_input(name, "is a volume", "mri_vol2surf")
        whole = np.arange(240, dtype=np.int32)
        self.save_gifti("atlas.gii", [GiftiDataArray(whole, "label")])
        self.write("lh.aparc.annot", "\0\0\0")
        for name in ("atlas.gii", "lh.aparc.annot"):
            self.refuse_files(name, "labels", data=name)
        self.save_gifti("few.gii", [GiftiDataArray(whole, "node index")])
        self.refuse_as_input("few.gii", "only some vertices")

    def test_files_in_the_wrong_place(self):
        self.refuse_files("swapped", surface="in.gii", data="pial.gii")
        self.refuse_files("is a surface", data="hills.off")
        self.refuse_files("is an input", output="./pial.gii")
        self.save("roi.gii", np.ones(240))
        self.refuse_files("is an input", roi="roi.gii", output="roi.gii")
        self.succeed("convert", "hills.off", "hills.stl")
        self.refuse_files("STL does not number", surface="hills.stl")

    def test_outputs_that_cannot_be(self):
        self.refuse_files("cannot be written", output="missing/out.gii")
        self.refuse_files("one column", "has 3", output="lh.thickness.fwhm4")
        for name in ("out.xyz", "lh.thickness.nrrd"):
            self.refuse_files(name, ".mgz", output=name)
        for name in ("lh.white", "out.surf.gii", "out.vtk"):
            self.refuse_files(name, "names a surface", output=name)
        self.write("huge.csv", "1e300\n" * 240)
        self.refuse_files("too large", data="huge.csv")

    def test_what_the_output_cannot_keep_is_told_and_never_lost(self):
        self.write("in.csv", "region,depth\n" + "insula,1.5\n" * 240)
        self.refuse_files("is an input", data="in.csv", output="in.csv")
        self.copy("in.csv", "out.csv")
        self.assertIn("without its columns of text", self.messages)

    def test_rois_that_are_none(self):
        self.save("empty.gii", -np.ones(240))
        self.refuse_files("empty.gii", "is empty", roi="empty.gii")
        self.refuse_files("3 columns", roi="in.gii")
        self.write("short.label", "#\n2\n7 0 0 0 0\n")
        self.refuse_files("short.label", roi="short.label")

    def test_a_fault_in_a_late_batch_leaves_no_file(self):
        for name in ("long.gii", "long.mgh", "long.mgz"):
            self.save(name, self.noise(300))
            content = (self.folder / name).read_bytes()
            (self.folder / name).write_bytes(content[:-900])
            self.refuse_files(name, "truncated", data=name)
            if name != "long.mgh":
                (self.folder / name).write_bytes(content[:-900] + b"AAAAAAAA" + content[-892:])
                self.refuse_files(name, "corrupt", data=name)


if __name__ == "__main__":
    unittest.main()
