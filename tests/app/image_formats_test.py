"""Images that VTK, nibabel, h5py or Pillow write, or that follow a format's specification."""

import gzip
import itertools
import struct
import unittest
import zlib

import h5py
import nibabel
import numpy as np
from imaging import LABELS, ImageReadingTest
from nibabel.externals.netcdf import netcdf_file
from numpy.testing import assert_allclose
from PIL import Image
from sampling import FLIP, rotation
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkIOLegacy import vtkDataSetWriter
from vtkmodules.vtkIOXML import vtkXMLImageDataWriter

SPACING = np.array([0.5, 0.75, 2])
ORIGIN = np.array([10.0, -20, 30])
TURN = rotation([1, 2, 3], 0.4)


class VtkImages(ImageReadingTest):
    def image(self, on_cells=False, kind="i2", start=(0, 0, 0), names=("labels",), active=True):
        image = vtkImageData()
        ends = np.array(start) + LABELS.shape - (0 if on_cells else 1)
        image.SetExtent(*np.c_[start, ends].ravel())
        image.SetSpacing(SPACING)
        image.SetOrigin(ORIGIN)
        arrays = image.GetCellData() if on_cells else image.GetPointData()
        for name in names:
            values = LABELS if name == "labels" else LABELS * 0
            array = numpy_to_vtk(values.ravel("F").astype(kind), deep=True)
            array.SetName(name)
            arrays.AddArray(array)
        if active:
            arrays.SetActiveScalars("labels")
        return image

    def save(self, name, image, *settings):
        writer = vtkXMLImageDataWriter() if name.endswith(".vti") else vtkDataSetWriter()
        writer.SetFileName(str(self.folder / name))
        writer.SetInputData(image)
        for setting in settings:
            getattr(writer, setting)()
        writer.Write()
        return (self.folder / name).read_bytes()

    def test_legacy_files_of_point_and_cell_data(self):
        forms = ("SetFileTypeToASCII", "SetFileTypeToBinary")
        for on_cells, kind, form in itertools.product((False, True), ("u1", "i8", "f4"), forms):
            self.save("a.vtk", self.image(on_cells, kind), form)
            self.assert_image("a.vtk", np.diag(SPACING), ORIGIN + on_cells * SPACING / 2, None)

    def test_oblique_xml_files_whose_extent_does_not_start_at_zero(self):
        axes = SPACING[:, None] * TURN.T
        for on_cells in (False, True):
            image = self.image(on_cells, start=(3, -2, 1), active=False)
            image.SetDirectionMatrix(TURN.ravel())
            self.save("a.vti", image)
            first = np.array([3, -2, 1]) + on_cells / 2
            self.assert_image("a.vti", axes, ORIGIN + first @ axes, None)

    def test_of_several_arrays_only_the_active_one_is_taken(self):
        for name in ("a.vti", "a.vtk"):
            self.save(name, self.image(names=("other", "labels")))
            self.assert_image(name, np.diag(SPACING), ORIGIN, None)
            self.save(name, self.image(names=("other", "labels"), active=False))
            self.refuse(("info", name), name, "other", "labels")

    def test_data_of_another_length_is_refused(self):
        for form in ("SetFileTypeToASCII", "SetFileTypeToBinary"):
            whole = self.save("a.vtk", self.image(), form)
            self.refuse_bytes("a.vtk", whole[:-40], "truncated")
            fewer = whole.replace(b"DIMENSIONS 7 6 5", b"DIMENSIONS 7 6 4")
            self.refuse_bytes("a.vtk", fewer, "header is wrong")
            self.refuse_bytes("a.vtk", fewer.replace(b"DATA 210", b"DATA 168"), "header is wrong")
        for settings in [
            (),
            ("SetDataModeToAscii",),
            ("SetDataModeToBinary",),
            ("SetCompressorTypeToNone", "EncodeAppendedDataOff"),
        ]:
            whole = self.save("a.vti", self.image(), *settings)
            self.assert_image("a.vti", np.diag(SPACING), ORIGIN, None)
            self.refuse_bytes("a.vti", whole[:-80], "truncated")
            larger = whole.replace(b"0 6 0 5 0 4", b"0 6 0 5 0 5", 1)
            self.refuse_bytes("a.vti", larger, "WholeExtent")
            for extent in (b"0 6 0 5 0 3", b"0 6 0 5 0 5"):
                self.refuse_bytes("a.vti", whole.replace(b"0 6 0 5 0 4", extent), "header is wrong")


class ItkImages(ImageReadingTest):
    def mrc(self, order=(1, 2, 3), start=(0, 0, 0), origin=ORIGIN, spacing=SPACING, voxels=LABELS):
        """After MRC2014, with an extended header. `order` has the axis of each index."""
        header = bytearray(1024)
        mode = {1: 0, 2: 1}[voxels.itemsize]
        struct.pack_into("<10i", header, 0, *voxels.shape, mode, *start, 20, 30, 40)
        struct.pack_into("<6f3i", header, 40, *(spacing * [20, 30, 40]), 90, 90, 90, *order)
        struct.pack_into("<3f2i", header, 76, voxels.min(), voxels.max(), voxels.mean(), 1, 80)
        struct.pack_into("<3f8s", header, 196, *origin, b"MAP DD")
        return bytes(header) + bytes(80) + voxels.tobytes("F")

    def test_mrc_is_placed_by_its_origin_or_its_start_along_its_own_axes(self):
        self.assert_image(self.put("a.mrc", self.mrc()), np.diag(SPACING) / 10, ORIGIN / 10, "nm")
        self.put("a.map", self.mrc(order=(3, 1, 2), start=(4, -5, 6), origin=(0, 0, 0)))
        axes = np.diag(SPACING)[[2, 0, 1]] / 10
        self.assert_image("a.map", axes, [4, -5, 6] @ axes, "nm")
        info = self.info(self.put("a.rec", self.mrc(spacing=np.zeros(3))))
        self.assertEqual((info["spacing"], info["unit"]), (None, None))
        for least, kind in ((-100, "i1"), (200, "u1")):
            info = self.info(self.put("a.mrc", self.mrc(voxels=(LABELS + least).astype(kind))))
            self.assertEqual((info["min"], info["max"]), (least, least + 7))

    def test_gipl(self):
        header = bytearray(256)
        struct.pack_into(">5H4f", header, 0, *LABELS.shape, 1, 15, *SPACING, 1)
        struct.pack_into(">3d", header, 204, *ORIGIN)
        struct.pack_into(">I", header, 252, 0xEFFFE9B0)
        whole = bytes(header) + LABELS.astype(">i2").tobytes("F")
        for name, pack in (("a.gipl", bytes), ("a.gipl.gz", gzip.compress)):
            self.assert_image(self.put(name, pack(whole)), np.diag(SPACING), ORIGIN, "mm")
            self.refuse_bytes(name, pack(whole[:-2]), "truncated")

    def test_mrc_of_another_length_is_refused(self):
        self.refuse_bytes("a.mrc", self.mrc()[:-2], "truncated")
        self.refuse_bytes("a.mrc", self.mrc() + bytes(84), "longer")
        self.refuse_bytes("a.mrc", self.mrc()[:500], "truncated")

    def write_minc2(self, name, order, steps):
        with h5py.File(self.folder / name, "w") as file:
            root = file.create_group("minc-2.0")
            root.create_group("info")
            for axis, letter in enumerate("xyz"):
                dimension = root.create_dataset(f"dimensions/{letter}space", data=0)
                dimension.attrs.update(
                    length=np.int32(LABELS.shape[axis]),
                    start=ORIGIN[axis],
                    step=steps[axis],
                    direction_cosines=TURN[:, axis],
                    spacing=np.bytes_("regular__"),
                )
            voxels = LABELS.transpose(["xyz".index(letter) for letter in order]) * 10
            image = root.create_dataset("image/0/image", data=voxels.astype("u1"))
            image.attrs["dimorder"] = np.bytes_(",".join(f"{letter}space" for letter in order))
            image.attrs["valid_range"] = [0.0, 70.0]
            root["image/0/image-min"], root["image/0/image-max"] = 0.0, 7.0

    def assert_as_nibabel_reads(self, name):
        image = nibabel.load(self.folder / name)
        voxels = np.argwhere(np.rint(image.get_fdata()) == 7)
        centre = FLIP * nibabel.affines.apply_affine(image.affine, voxels).mean(axis=0)
        self.assertEqual(self.counts(name), {(3, None): 12, (7, None): 8})
        assert_allclose(self.centre_of(name, "--label", 7), centre, atol=1e-4)

    def test_minc_in_any_order_of_axes_lies_where_nibabel_has_it(self):
        for order, signs in (("zyx", [1, 1, 1]), ("xzy", [-1, 1, -1])):
            self.write_minc2("a.mnc", order, SPACING * signs)
            self.assert_as_nibabel_reads("a.mnc")
        self.refuse_bytes("a.mnc", (self.folder / "a.mnc").read_bytes()[:-20], "truncated")

    def test_minc_1_must_be_whole(self):
        with netcdf_file(self.folder / "a.mnc", "w") as file:
            for axis, letter in enumerate("xyz"):
                file.createDimension(f"{letter}space", LABELS.shape[axis])
                dimension = file.createVariable(f"{letter}space", "d", ())
                dimension.spacing = "regular__"
                dimension.start, dimension.step = ORIGIN[axis], SPACING[axis]
            for name, value in (("image-min", 0), ("image-max", 7)):
                file.createVariable(name, "d", ()).data[()] = value
            image = file.createVariable("image", "h", ("zspace", "yspace", "xspace"))
            image[:] = LABELS.T
            image.signtype, image.valid_range = "signed__", np.array([0.0, 7])
        self.assert_as_nibabel_reads("a.mnc")
        self.refuse_bytes("a.mnc", (self.folder / "a.mnc").read_bytes()[:-200], "truncated")


class SliceFolders(ImageReadingTest):
    # More slices than one child process takes, with names whose digits differ in number.
    VOXELS = np.pad(LABELS, [(0, 0), (0, 0), (7, 25)])

    def save(self, folder, pattern, picture=lambda pixels: Image.fromarray(pixels.astype("u1"))):
        (self.folder / folder).mkdir()
        for k in range(self.VOXELS.shape[2]):
            picture(self.VOXELS[:, :, k].T).save(self.folder / folder / pattern.format(k + 1))

    def test_slices_are_stacked_by_their_numbers(self):
        def with_palette(pixels):
            picture = Image.fromarray(pixels.astype("u1"), "P")
            picture.putpalette([0, 0, 0, *range(100, 121)])
            return picture

        self.save("grey", "s2_z{}.png")
        self.save("tiff", "{}.TIF", lambda pixels: Image.fromarray(pixels.astype("u2")))
        self.save("deep", "{:03}.png", lambda pixels: Image.fromarray(pixels.astype("u2")))
        self.save("palette", "{}.png", with_palette)
        self.save("rgba", "{}.png", lambda p: Image.fromarray(p.astype("u1")).convert("RGBA"))
        centre = np.argwhere(self.VOXELS == 7).mean(axis=0) * SPACING
        for name in ("grey", "tiff", "deep", "palette", "rgba"):
            self.write(f"{name}/notes.txt", "")
            self.assertEqual(self.counts(name), {(3, None): 12, (7, None): 8}, name)
            options = ("--label", 7, "--spacing", "0.5,0.75,2", "--unit", "mm")
            assert_allclose(self.centre_of(name, *options), centre, atol=1e-4)
        self.refuse(("convert", "grey", "a.vtp"), "spacing")

    def test_what_makes_no_stack_is_refused(self):
        self.save("s", "{}.png")
        last = (self.folder / "s/37.png").read_bytes()
        self.put("s/37.png", last[:-20])
        self.refuse(("info", "s"), "37.png", "truncated")
        Image.new("L", (6, 7)).save(self.folder / "s/37.png")
        self.refuse(("info", "s"), "37.png", "size")
        Image.new("RGB", (7, 6), "red").save(self.folder / "s/37.png")
        self.refuse(("info", "s"), "37.png", "colours")
        (self.folder / "s/10.png").rename(self.folder / "s/overview.png")
        self.refuse(("info", "s"), "overview.png")
        (self.folder / "s/overview.png").unlink()
        self.refuse(("info", "s"), "9.png and 11.png", "missing")


class ImageValues(ImageReadingTest):
    def test_imagej_calibrates_integers(self):
        def save(stored, lines):
            pages = [Image.fromarray(page) for page in stored.T]
            text = f"ImageJ=1.53t\nimages=5\nslices=5\n{lines}\n".replace(" ", "\n")
            pages[0].save(
                self.folder / "a.tif", save_all=True, append_images=pages[1:], description=text
            )

        for stored, lines, least, most in [
            ((LABELS * 100 + 32000.0).astype("u2"), "cf=0 c0=-32768.0 c1=1.0", -768, -68),
            (LABELS.astype("u1"), "cf=1 c0=-1 c1=0.5 c2=2 zeroclip=true", 0, 100.5),
            (LABELS.astype("u1"), "cf=4 c0=2 c1=0.5", 2, 2 * np.exp(3.5)),
            (LABELS.astype("f4"), "cf=0 c0=-32768.0 c1=1.0", 0, 7),
        ]:
            save(stored, lines)
            info = self.info("a.tif")
            assert_allclose([info["min"], info["max"]], [least, most], rtol=1e-7)  # Float32.
        save(LABELS.astype("u1"), "cf=7 c0=1 c1=2 c2=3 c3=4")
        self.refuse(("info", "a.tif"), "function 7", "32-bit")

    def test_labels_are_named_by_a_nifti_extension(self):
        names = {0: "???", 3: "spleen", 7: "Gallengänge & <b>", 9: "liver"}
        table = "".join(f'<Label Key="{k}"><![CDATA[{v}]]></Label>' for k, v in names.items())
        xml = f"<CaretExtension><VolumeInformation><LabelTable>{table}</LabelTable>"
        xml += "</VolumeInformation></CaretExtension>"
        for name, kind, code in [
            ("a.nii.gz", nibabel.Nifti1Image, 0),
            ("a.nii", nibabel.Nifti2Image, 30),
            ("a.hdr", nibabel.Nifti1Pair, 30),
        ]:
            image = kind(LABELS, np.eye(4))
            for content in (b"a comment", xml.encode()):
                image.header.extensions.append(nibabel.nifti1.Nifti1Extension(code, content))
            image.to_filename(self.folder / name)
            self.assertEqual(self.counts(name), {(3, "spleen"): 12, (7, names[7]): 8})
        # A name that this scan lacks is known all the same.
        centre = self.centre_of("a.nii", "--label", "spleen", "--label", "liver")
        assert_allclose(centre, FLIP * np.argwhere(LABELS == 3).mean(axis=0), atol=1e-4)

    def test_labels_survive_rounding_but_small_values_are_not_zero(self):
        noise = np.random.default_rng(1).uniform(-1e-6, 1e-6, LABELS.shape)
        nibabel.Nifti1Image(LABELS + noise, np.eye(4)).to_filename(self.folder / "a.nii")
        self.assertEqual(self.counts("a.nii"), {(3, None): 12, (7, None): 8})
        centre = FLIP * np.argwhere(LABELS == 7).mean(axis=0)
        assert_allclose(self.centre_of("a.nii", "--label", 7), centre, atol=1e-4)
        for values in (LABELS * 1e-7, LABELS * 1.001):
            nibabel.Nifti1Image(values, np.eye(4)).to_filename(self.folder / "a.nii")
            self.refuse(("convert", "a.nii", "a.vtp"), "fractional")

    def test_mgh_may_have_an_intent_and_tags_but_no_more_voxels(self):
        whole = nibabel.MGHImage(LABELS, np.eye(4)).to_bytes()
        tag = struct.pack(">iq", 3, 8) + b"mri_info"
        for name, pack in (("a.mgh", bytes), ("a.mgz", gzip.compress)):
            for start in (b"\0\0\1\1", b"\0\xff\xff\1"):
                self.put(name, pack(start + whole[4:] + tag))
                self.assertEqual(self.counts(name), {(3, None): 12, (7, None): 8})
            self.refuse_bytes(name, pack(whole[:12] + struct.pack(">i", 4) + whole[16:]), "longer")

    def test_more_voxels_than_the_header_gives_are_refused(self):
        whole = nibabel.Nifti1Image(LABELS, np.eye(4)).to_bytes()
        for name, pack in (("a.nii", bytes), ("a.nii.gz", gzip.compress)):
            self.refuse_bytes(name, pack(whole + bytes(2)), "longer")

    def test_a_metaimage_header_size_counts_before_unpacking(self):
        packed = zlib.compress(LABELS.tobytes("F"))
        self.put("a.zraw", b"eleven more" + packed)
        for size in (11, -1):
            self.write(
                "a.mhd",
                "NDims = 3\nDimSize = 7 6 5\nElementType = MET_SHORT\nElementSpacing = 1 1 1\n"
                f"CompressedData = True\nCompressedDataSize = {len(packed)}\nHeaderSize = {size}\n"
                "ElementDataFile = a.zraw\n",
            )
            self.assert_image("a.mhd", np.eye(3), np.zeros(3), "mm")


if __name__ == "__main__":
    unittest.main()
