"""DICOM files that pydicom writes."""

import unittest

import numpy as np
import pydicom
from imaging import LABELS, ImageReadingTest
from numpy.testing import assert_allclose
from pydicom import uid
from sampling import rotation

AXES = np.c_[[0.5, 0.75, 2]] * rotation([1, 2, 3], 0.4)
ORIGIN = np.array([10.0, -20, 30])


def item(**elements):
    dataset = pydicom.Dataset()
    dataset.update(elements)
    return dataset


def decimals(values):
    return [f"{value:.6f}" for value in values]


ORIENTATION = decimals(np.r_[AXES[0] / 0.5, AXES[1] / 0.75])


class DicomTest(ImageReadingTest):
    def save(self, name, modality, syntax=uid.ExplicitVRLittleEndian, **elements):
        dataset = item(Modality=modality, SeriesInstanceUID="1.2.3", **elements)
        dataset.SOPClassUID = {
            "CT": uid.CTImageStorage,
            "SEG": uid.SegmentationStorage,
            "RTDOSE": uid.RTDoseStorage,
            "RTSTRUCT": uid.RTStructureSetStorage,
        }[modality]
        dataset.SOPInstanceUID = "1.2.3.4"
        dataset.file_meta = pydicom.dataset.FileMetaDataset(item(TransferSyntaxUID=syntax))
        dataset.is_little_endian = syntax.is_little_endian
        dataset.is_implicit_VR = syntax.is_implicit_VR
        dataset.save_as(self.folder / name, write_like_original=False)
        return name

    def layout(self, bits):
        return {
            "Columns": LABELS.shape[0],
            "Rows": LABELS.shape[1],
            "SamplesPerPixel": 1,
            "BitsAllocated": bits,
            "BitsStored": bits,
            "PixelRepresentation": 0,
        }


class DicomVolumes(DicomTest):
    def dose(self, kind="<u2", tail=b"", **elements):
        return self.save(
            "a.dcm",
            "RTDOSE",
            uid.ExplicitVRBigEndian if kind[0] == ">" else uid.ImplicitVRLittleEndian,
            NumberOfFrames=5,
            GridFrameOffsetVector=[0, 2, 4, 6, 8],
            ImagePositionPatient=decimals(ORIGIN),
            ImageOrientationPatient=ORIENTATION,
            PixelSpacing=[0.75, 0.5],
            PixelData=LABELS.astype(kind).tobytes("F") + tail,
            **self.layout(8 * int(kind[2])) | elements,
        )

    def test_a_dose_is_scaled_once(self):
        for rescaling in ({}, {"RescaleSlope": 1, "RescaleIntercept": 0}, {"RescaleSlope": 0.25}):
            self.assertEqual(self.info(self.dose(DoseGridScaling=0.25, **rescaling))["max"], 1.75)
        self.dose(DoseGridScaling=0.25, RescaleSlope=2)
        self.refuse(("info", "a.dcm"), "Dose Grid Scaling", "Rescale Slope")

    def test_wide_pixels_in_either_byte_order(self):
        for kind in ("<u4", ">u4", ">u2"):
            self.assert_image(self.dose(kind), AXES, ORIGIN, "mm")

    def test_padding_is_no_pixel(self):
        self.assert_image(self.dose(tail=bytes(20)), AXES, ORIGIN, "mm")
        for wrong in ({"tail": b"\1" * 20}, {"Rows": 4}):
            self.refuse(("info", self.dose(**wrong)), "a.dcm", "header is wrong")

    def test_contours_get_a_command_that_converts_them(self):
        (self.folder / "rt").mkdir()
        self.save("rt/a.dcm", "RTSTRUCT", ROIContourSequence=[item(ReferencedROINumber=1)])
        for name in ("rt/a.dcm", "rt"):
            self.refuse(("info", name), "RTSTRUCT", "plastimatch convert --input 'rt/a.dcm'")


class DicomSegments(DicomTest):
    def segmentation(self, segments, bits=1, keeps_empty=False, measures=None, **elements):
        """`segments` has each name's voxels. The frames of 42 pixels go from the top down."""
        frames, groups = [], []
        for number, voxels in enumerate(segments.values(), 1):
            for k in reversed(range(voxels.shape[2])):
                if keeps_empty or voxels[:, :, k].any():
                    frames.append(voxels[:, :, k].ravel("F"))
                    position = item(ImagePositionPatient=decimals(ORIGIN + k * AXES[2]))
                    groups.append(
                        item(
                            PlanePositionSequence=[position],
                            SegmentIdentificationSequence=[item(ReferencedSegmentNumber=number)],
                        )
                    )
        pixels = np.concatenate(frames).astype("u1")
        shared = item(
            PlaneOrientationSequence=[item(ImageOrientationPatient=ORIENTATION)],
            PixelMeasuresSequence=[
                item(PixelSpacing=[0.75, 0.5], **measures or {"SpacingBetweenSlices": 2})
            ],
        )
        defaults = {
            "SpecificCharacterSet": "ISO_IR 100",
            "SegmentationType": "BINARY",
            "SegmentSequence": [
                item(SegmentNumber=number, SegmentLabel=name)
                for number, name in enumerate(segments, 1)
            ],
            "NumberOfFrames": len(frames),
            "SharedFunctionalGroupsSequence": [shared],
            "PerFrameFunctionalGroupsSequence": groups,
            "PixelData": (
                np.packbits(pixels, bitorder="little") if bits == 1 else pixels
            ).tobytes(),
        }
        return self.save("a.dcm", "SEG", **self.layout(bits) | defaults | elements)

    def assert_centre(self, voxels, *options):
        centre = ORIGIN + np.argwhere(voxels).mean(axis=0) @ AXES
        assert_allclose(self.centre_of("a.dcm", *options), centre, atol=1e-4)

    def test_segments_share_a_layer_unless_they_overlap(self):
        far = np.pad(LABELS == 7, [(0, 0), (0, 0), (6, 0)])
        segments = {"Milz": LABELS == 3, "Gallengänge": far, "Tumor": np.roll(LABELS == 3, 1, 0)}
        for syntax in (uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian):
            rows = self.info(self.segmentation(segments, syntax=syntax))["labels"]
            self.assertEqual(
                [(r["label"], r["name"], r["layer"], r["voxels"]) for r in rows],
                [(1, "Milz", 0, 12), (2, "Gallengänge", 0, 8), (3, "Tumor", 1, 12)],
            )
            self.assertFalse(any(row["touches_border"] for row in rows))
        for name, voxels in segments.items():
            self.assert_centre(voxels, "--label", name)
        whole = (self.folder / "a.dcm").read_bytes()
        self.refuse_bytes("a.dcm", whole[:-2], "truncated")

    def test_with_all_its_frames_it_has_the_grid_of_its_scan(self):
        self.segmentation({"a": LABELS == 3}, keeps_empty=True, measures={"SliceThickness": 2})
        info = self.info("a.dcm")
        self.assertEqual(tuple(info["size"]), LABELS.shape)
        assert_allclose(info["origin"], ORIGIN, atol=1e-6)

    def test_frames_far_apart_need_a_spacing(self):
        apart = np.zeros_like(LABELS)
        apart[2:4, 2:4, [0, 4]] = 1
        self.assertEqual(self.info(self.segmentation({"a": apart}))["labels"][0]["voxels"], 8)
        assert_allclose(self.info("a.dcm")["spacing"], [0.5, 0.75, 2], atol=1e-6)
        self.segmentation({"a": apart}, measures={"SliceThickness": 2})
        self.refuse(("info", "a.dcm"), "Spacing Between Slices")

    def test_fractions_are_inside_from_a_half_or_from_a_threshold(self):
        segments = {"a": (LABELS == 3) * 100 + (LABELS == 7) * 90, "b": (LABELS == 7) * 180}
        self.segmentation(segments, 8, SegmentationType="FRACTIONAL", MaximumFractionalValue=200)
        self.assertEqual(self.counts("a.dcm"), {(1, "a"): 12, (1, "b"): 8})
        self.assert_centre(LABELS == 3, "--label", "a")
        self.assert_centre(LABELS == 7, "--threshold", 0.9)

    def test_a_segment_has_each_slice_once(self):
        dataset = pydicom.dcmread(self.folder / self.segmentation({"a": LABELS == 3}))
        first, second = dataset.PerFrameFunctionalGroupsSequence
        second.PlanePositionSequence = first.PlanePositionSequence
        dataset.save_as(self.folder / "a.dcm")
        self.refuse(("info", "a.dcm"), "frame 2 repeats")

    def test_a_label_map(self):
        names = [item(SegmentNumber=n, SegmentLabel=f"n{n}") for n in (0, 3, 7)]
        self.segmentation({"": LABELS}, 8, SegmentationType="LABELMAP", SegmentSequence=names)
        self.assertEqual(self.counts("a.dcm"), {(3, "n3"): 12, (7, "n7"): 8})
        self.assert_centre(LABELS == 7, "--label", "n7")


if __name__ == "__main__":
    unittest.main()
