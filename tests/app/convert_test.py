"""`surfheat convert` and `surfheat info`."""

import struct
import unittest

import h5py
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from support import AS_GIVEN, ProgramTest, diffusion, enclosed, is_closed_and_consistent, plate


class ConvertTest(ProgramTest):
    def setUp(self):
        super().setUp()
        voxels = np.zeros((12, 14, 30))
        voxels[2:10, 3:11, 2:12] = 3
        voxels[4:8, 5:9, 24:] = 7
        self.write_mask("blocks.nrrd", voxels, np.diag([1, 2, 3]), [100, 200, 300])

    def convert(self, source, *options):
        """The points and triangles of the OFF file that it makes."""
        self.messages = self.succeed("convert", source, "out.off", *options).stderr
        lines = (self.folder / "out.off").read_text().splitlines()
        _, counts, *rows = [line.split() for line in lines if not line.startswith("#")]
        count = int(counts[0])
        return np.array(rows[:count], dtype=float), np.array(rows[count:], dtype=int)[:, 1:]


class Convert(ConvertTest):
    def test_a_label_lands_in_lps_or_ras_facing_outward(self):
        for options, signs in [((), [1, 1, 1]), (("--space", "RAS"), [-1, -1, 1])]:
            points, triangles = self.convert("blocks.nrrd", "--label", 3, *options)
            self.assertTrue(is_closed_and_consistent(triangles))
            volume, centroid = enclosed(points, triangles)
            self.assertAlmostEqual(volume / (640 * 6), 1, delta=0.02)
            assert_allclose(centroid * signs, [106.5, 213, 316.5], atol=0.05)

    def test_without_smoothing_the_surface_is_on_the_voxels_faces(self):
        points, _ = self.convert("blocks.nrrd", "--threshold", 7, "--no-smooth")
        assert_array_equal(points.min(axis=0), [123.5, 209, 310.5])
        assert_array_equal(points.max(axis=0), [129.5, 217, 322.5])

    def test_spacing_replaces_the_voxel_size(self):
        points, _ = self.convert("blocks.nrrd", "--label", 7, "--no-smooth", "--spacing", "2,1,0.5")
        assert_array_equal(np.ptp(points, axis=0), [12, 4, 2])
        self.assertIn("1 x 2 x 3", self.messages)
        self.convert("blocks.nrrd", "--label", 7, "--spacing", "1,2,3")
        self.assertNotIn("warning", self.messages)

    def test_several_labels_give_the_label_array_though_only_one_is_present(self):
        self.succeed("convert", "blocks.nrrd", "out.vtp", "--label", 3, "--label", 4)
        self.assertEqual([row["name"] for row in self.info("out.vtp")["point_arrays"]], ["label"])

    def test_a_label_is_a_number_first_and_then_a_name(self):
        names = b"".join(
            b"Segment%d_%s:=%s\n" % (segment, key, value)
            for segment, name, label in [(0, b"7", b"3"), (1, b"12", b"7")]
            for key, value in [(b"Name", name), (b"LabelValue", label), (b"Layer", b"0")]
        )
        plain = (self.folder / "blocks.nrrd").read_bytes()
        (self.folder / "a.seg.nrrd").write_bytes(plain.replace(b"\n\n", b"\n" + names + b"\n", 1))
        for label in ("7", "7.0", "12"):
            points, _ = self.convert("a.seg.nrrd", "--label", label, "--no-smooth")
            self.assertEqual(points[:, 0].min(), 123.5)
        self.refuse(["convert", "a.seg.nrrd", "b.off", "--label", "7.5"], "7.5")

    def test_only_a_masks_gifti_claims_to_be_in_scanner_space(self):
        self.write_plate("plate.off", 1, 1, 1, 1)
        for source, space in [
            (["blocks.nrrd"], "SCANNER_ANAT"),
            (["blocks.nrrd", "--space", "lps"], "UNKNOWN"),
            (["plate.off"], "UNKNOWN"),
        ]:
            self.succeed("convert", *source, "a.gii")
            self.assertIn(f"<DataSpace>NIFTI_XFORM_{space}<", (self.folder / "a.gii").read_text())

    def test_a_format_that_loses_c_ras_records_no_space(self):
        self.write_plate("plate.off", 1, 1, 1, 1)
        self.succeed("convert", "plate.off", "a.gii")
        offset = "<MD><Name>VolGeomC_R</Name><Value>7</Value></MD>"
        head, arrays = (self.folder / "a.gii").read_text().split("<DataArray", 1)
        arrays = arrays.replace("<MetaData/>", "<MetaData></MetaData>")
        self.write(
            "b.gii", f"{head}<DataArray{arrays.replace('</MetaData>', offset + '</MetaData>', 1)}"
        )
        for source, name, is_placed in [
            ("a.gii", "a.ply", True),
            ("b.gii", "b.vtp", True),
            *[("b.gii", f"b.{ending}", False) for ending in ("ply", "stl", "obj", "off", "msh")],
        ]:
            self.succeed("convert", source, name)
            info = self.info(name)
            self.assertEqual((info["space"] is not None, info["unit"]), (is_placed, "mm"), name)

    def test_ascii_is_noted_where_there_is_no_text_form(self):
        self.write_plate("plate.off", 1, 1, 1, 1)
        for name, is_binary in [("lh.pial", True), ("a.vtkhdf", True), ("a.ply", False)]:
            done = self.succeed("convert", "plate.off", name, "--ascii")
            self.assertEqual("no text form" in done.stderr, is_binary)

    def test_an_stl_counts_its_corners_and_keeps_a_lone_group(self):
        self.write("a.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\ng wing\nf 1 2 3\nf 1 3 4\n")
        self.succeed("convert", "a.obj", "a.stl", "--ascii")
        self.assertEqual(
            self.info("a.stl")["groups"], [{"name": "wing", "triangles": 2, "edges": 0}]
        )
        self.convert("a.stl")
        self.assertIn("joined 6 corners into 4 vertices", self.messages)
        self.assertIn("'wing'", self.messages)
        self.assertNotIn("warning", self.messages)

    def test_refining_says_how_many_vertices_it_joined(self):
        points, triangles = plate(1, 1, 2, 2)
        halves = np.vstack([points, points + np.array([1.001, 0, 0])])
        self.write_mesh("two.off", halves, np.vstack([triangles, triangles + 9]))
        for max_edge, is_joined in [(0.2, True), (5, False)]:
            self.convert("two.off", "--max-edge", max_edge, "--join-tolerance", 0.01)
            self.assertEqual("joined 3 vertices" in self.messages, is_joined)

    def test_no_file_of_a_result_is_replaced(self):
        self.write_plate("plate.off", 1, 1, 8, 8)
        self.simulate(diffusion("plate.off", "x", 0.4), 'output.formats=["vtkhdf", "pvd"]')
        for source in ("out", "plate.off"):
            for name in ("out/result.vtkhdf", "out/result_frames/frame_000001.vtp"):
                self.refuse(["convert", source, name], name, "part of a result")
        for _ in range(2):
            self.succeed("convert", "out", "out/last.vtkhdf")

    def test_a_missing_folder_is_found_before_the_input_is_read(self):
        self.write("broken.off", "OFF")
        self.refuse(["convert", "broken.off", "no/a.stl"], "no/a.stl", "cannot be written")

    def test_open_leaves_a_rim_only_where_the_border_cuts(self):
        for label, loops in [(3, 0), (7, 1)]:
            self.succeed("convert", "blocks.nrrd", "out.ply", "--label", label, "--open")
            self.assertEqual(self.info("out.ply")["boundary_loops"], loops)

    def test_gifti_and_freesurfer_from_a_mask_are_in_ras_unless_told(self):
        for name, options, x in [
            ("a.gii", (), -106.5),
            ("lh.pial", (), -106.5),
            ("b.gii", ("--space", "lps"), 106.5),
        ]:
            self.succeed("convert", "blocks.nrrd", name, "--label", 3, *options)
            self.assertAlmostEqual(enclosed(*self.convert(name))[1][0], x, delta=0.05)

    def test_max_edge_refines_and_keeps_the_shape(self):
        self.write_plate("plate.off", 10, 1, 1, 1)
        points, triangles = self.convert("plate.off", "--max-edge", 0.3)
        sides = points[triangles] - points[np.roll(triangles, 1, axis=1)]
        self.assertLessEqual(np.linalg.norm(sides, axis=2).max(), 0.3)
        self.assertAlmostEqual(np.cross(sides[:, 0], sides[:, 1])[:, 2].sum() / 2, 10, places=12)
        self.refuse(["convert", "plate.off", "fine.off", "--max-edge", 1e-6], "--max-edge")

    def test_merging_labels_draws_a_warning_and_largest_keeps_one_part(self):
        points, _ = self.convert("blocks.nrrd", "--largest")
        self.assertIn("warning", self.messages)
        self.assertLess(points[:, 0].max(), 113)

    def test_the_largest_part_of_a_mesh_is_found_across_seams(self):
        points, triangles = plate(1, 1, 2, 2)
        halves = [points, points + np.array([1, 0, 0]), 1.2 * points + 5]
        self.write_mesh(
            "parts.off", np.vstack(halves), np.vstack([triangles + k for k in (0, 9, 18)])
        )
        assert_array_equal(self.convert("parts.off", "--largest")[0], np.vstack(halves[:2]))
        apart = self.convert("parts.off", "--largest", "--join-tolerance", "off")[0]
        assert_array_equal(apart, halves[2])

    def test_a_mesh_keeps_its_coordinates_whatever_it_is_said_to_be_in(self):
        self.succeed("convert", "blocks.nrrd", "block.vtp", "--label", 3)
        plain, _ = self.convert("block.vtp")
        renamed, _ = self.convert("block.vtp", "--unit", "um", "--space", "ras")
        assert_array_equal(renamed, plain)
        self.assertEqual(self.messages.count("warning"), 2)

    def test_a_results_frame_is_chosen_by_its_time(self):
        self.write_plate("plate.off", 1, 1, 8, 8)
        result = self.simulate(diffusion("plate.off", "x", 0.4))
        start = ["geometry.file=frame.vtp", 'initial.temperature={array="temperature"}']
        for options, frame in [((), 4), (("--time", 0.3), 3), (("--time", 0.12), 1)]:
            done = self.succeed("convert", "out", "frame.vtp", *options)
            self.assertEqual("nearest" in done.stderr, frame == 1)
            read_back = self.simulate(self.folder / "case.toml", *start, output="again")
            assert_allclose(read_back.temperature[0], result.temperature[frame], atol=1e-15)
        self.refuse(["convert", "out", "late.vtp", "--time", 1], "0 to 0.4 s")

    def test_refusals_name_the_flag_or_file(self):
        self.write_plate("plate.off", 1, 1, 1, 1)
        self.write("notes.txt", "words")
        to_stl = ["convert", "blocks.nrrd", "out.stl"]
        self.refuse([*to_stl, "--label", 4], "--label", "blocks.nrrd", "3", "7")
        self.refuse([*to_stl, "--threshold", 8], "--threshold")
        self.refuse([*to_stl, "--threshold", "nan"], "--threshold")
        self.refuse([*to_stl, "--label", 3, "--threshold", 1], "label", "threshold")
        self.refuse([*to_stl, "--spacing", "1,2"], "--spacing")
        self.refuse([*to_stl, "--unit", "furlong"], "--unit", "mm")
        self.refuse([*to_stl, "--time", 1], "no result")
        self.refuse(["convert", "blocks.nrrd", "out.xyz"], "out.xyz", ".stl")
        self.refuse(["convert", "plate.off", "out.stl", "--label", 1], "--label", "is a mesh")
        self.refuse(["convert", "notes.txt", "out.stl"], "notes.txt")
        self.refuse(["convert", "missing.stl", "out.stl"], "missing.stl")


class UnreachableNames(ProgramTest):
    def test_each_is_bad_input_with_its_cause(self):
        self.write_plate("plate.off", 1, 1, 1, 1)
        long = "a" * 300
        self.refuse(["convert", "plate.off", f"{long}.stl"], f"{long}.stl", "too long")
        self.refuse(["render", long, "a.png"], long, "too long")
        self.refuse(["compare", long, long], long, "too long")
        array = 'Intent="NIFTI_INTENT_POINTSET" DataType="NIFTI_TYPE_FLOAT32" Dim0="3" Dim1="3"'
        array += ' Dimensionality="2" Endian="LittleEndian" Encoding="ExternalFileBinary"'
        self.write("a.gii", f'<GIFTI><DataArray {array} ExternalFileName="{long}"/></GIFTI>')
        self.refuse(["info", "a.gii"], "a.gii", "data file", "missing")


class Info(ConvertTest):
    def test_a_mask_has_its_grid_and_labels(self):
        info = self.info("blocks.nrrd")
        self.assertEqual((info["kind"], info["unit"], info["size"]), ("mask", "mm", [30, 14, 12]))
        self.assertEqual((info["spacing"], info["origin"]), ([1, 2, 3], [100, 200, 300]))
        found = [(row["label"], row["volume"], row["touches_border"]) for row in info["labels"]]
        self.assertEqual(found, [(3, 640 * 6, False), (7, 96 * 6, True)])
        self.assertRegex(self.succeed("info", "blocks.nrrd").stdout, r"7 +96 +576 +at the border")

    def test_a_mesh_has_its_faults_counted_with_advice(self):
        fin = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [1, 0, 0], [9, 9, 9]]
        self.write_mesh("fin.off", fin, [[0, 1, 2], [1, 0, 3], [0, 5, 4], [0, 1, 2]])
        info = self.info("fin.off")
        expected = {"parts": 1, "open_edges": 6, "non_manifold_edges": 1, "volume": None}
        expected |= {"joined_vertices": 1, "unused_vertices": 1, "repeated_triangles": 1}
        self.assertEqual({key: info[key] for key in expected}, expected)
        assert_allclose([info["smallest_angle"], info["largest_angle"]], [45, 90])
        self.assertIn("geometry.unit", info["advice"][-1])
        self.assertIn("1 non-manifold", self.succeed("info", "fin.off").stdout)

    def test_one_of_a_kind_is_in_the_singular(self):
        self.write_mesh("one.off", np.eye(3), [[0, 1, 2]])
        text = self.succeed("info", "one.off").stdout
        self.assertIn("1 triangle\n", text)
        self.assertIn("in 1 loop;", text)

    def test_per_vertex_data_is_called_so(self):
        curv = b"\xff\xff\xff" + struct.pack(">3i3f", 3, 1, 1, 2.5, 2.5, 2.5)
        (self.folder / "lh.thickness").write_bytes(curv)
        self.refuse(["info", "lh.thickness"], "per-vertex data")

    def test_a_mesh_and_its_result_have_their_counts_and_area(self):
        self.write_plate("plate.off", 3, 2, 4, 5)
        self.simulate(diffusion("plate.off", "x", 2), AS_GIVEN)
        for file in ("plate.off", "out", "out/result.vtkhdf", "out/result.xdmf"):
            info = self.info(file)
            self.assertEqual((info["vertices"], info["triangles"]), (30, 40))
            self.assertAlmostEqual(info["area"], 6, places=13)
            self.assertEqual(info["bounds"], {"min": [0, 0, 0], "max": [3, 2, 0]})
        self.assertEqual((info["kind"], info["status"]), ("result", "complete"))
        self.assertEqual(info["times"], [0, 0.5, 1, 1.5, 2])


class CorruptHdf5(ProgramTest):
    def test_damage_that_hdf5_itself_does_not_survive(self):
        self.write_plate("plate.off", 1, 1, 1, 1)
        self.succeed("convert", "plate.off", "plate.vtkhdf", "--unit", "mm")
        with h5py.File(self.folder / "plate.vtkhdf") as file:
            text = file["VTKHDF/FieldData/UNIT"].id.get_offset()
        whole = (self.folder / "plate.vtkhdf").read_bytes()
        # A string's index in its heap, far out of range; and a heap whose first object has no size.
        for place, damage in (
            (text + 12, b"\xff\xff\xff\x7f"),
            (whole.index(b"GCOL") + 16, bytes(16)),
        ):
            damaged = whole[:place] + damage + whole[place + len(damage) :]
            (self.folder / "bad.vtkhdf").write_bytes(damaged)
            self.refuse(["convert", "bad.vtkhdf", "a.ply"], "bad.vtkhdf", "corrupt")


if __name__ == "__main__":
    unittest.main()
