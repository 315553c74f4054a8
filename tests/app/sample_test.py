"""`surfheat sample`, on a sheet where every answer is known."""

import json
import unittest

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from sampling import (
    FLIP,
    GRADIENT,
    OBLIQUE,
    SHEET_AXES,
    SHEET_CENTRE,
    SHEET_CORNER,
    SHEET_SIZE,
    SKEWED,
    Grid,
    SheetTest,
    nearest_on_sheet,
)

LIKE = ("sample", "out", "heat.nrrd", "--like", "scan.nrrd")
# Above the sheet, beyond a corner, and beside an edge.
POINTS = SHEET_CORNER + np.array([[3, 4, 0.5], [-0.5, -0.25, 0], [7, 9.5, -1]]) @ SHEET_AXES


def rows(pattern, points, labels=("a", "b", "c")):
    lines = (pattern.format(*p, label=label) for p, label in zip(points, labels, strict=True))
    return "\n".join(lines) + "\n"


class ImageTest(SheetTest):
    def sample(self, *options):
        self.messages = self.succeed(*LIKE, "--time", 0, *options).stderr
        return self.read_nrrd("heat.nrrd")


class SampleImage(ImageTest):
    def test_any_band_on_oblique_and_skewed_grids(self):
        self.run_sheet()
        for grid in (OBLIQUE, SKEWED):
            self.write_scan("scan.nrrd", grid)
            for band in (0.3, 2, 100):
                voxels, axes, origin = self.sample("--band", band, "--fill", -5)
                assert_array_equal(axes, grid.axes)
                assert_array_equal(origin, grid.origin)
                self.assert_band(voxels, grid, band, fill=-5)

    def test_the_default_band_holds_every_voxel_that_the_surface_enters(self):
        self.run_sheet()
        on_sheet = (
            SHEET_CORNER + np.random.default_rng(1).random((50000, 3)) * SHEET_SIZE @ SHEET_AXES
        )
        for grid in (OBLIQUE, SKEWED):
            self.write_scan("scan.nrrd", grid)
            voxels, _, _ = self.sample()
            entered = np.rint((on_sheet - grid.origin) @ np.linalg.inv(grid.axes)).astype(int)
            self.assertFalse(np.isnan(voxels[tuple(entered.T)]).any())
            self.assertLess(nearest_on_sheet(grid.centres())[1][~np.isnan(voxels)].max(), 1)

    def test_a_large_grid_gives_the_same_bytes_on_any_number_of_threads(self):
        self.run_sheet()
        grid = Grid(OBLIQUE.axes / 2, (130, 90, 70))
        self.write_scan("scan.nrrd", grid)
        self.assert_band(self.sample("--band", 2, "--threads", 7)[0], grid, 2)
        first = (self.folder / "heat.nrrd").read_bytes()
        self.sample("--band", 2, "--threads", 1)
        self.assertEqual((self.folder / "heat.nrrd").read_bytes(), first)

    def test_an_unknown_space_is_refused_until_it_is_named(self):
        self.run_sheet(space=None)
        self.write_scan("scan.nrrd", OBLIQUE)
        self.refuse(LIKE, "--result-space", "geometry.space")
        self.refuse((*LIKE, "--result-space", "ras"), "scan.nrrd", "outside", "LPS and RAS")
        self.assert_band(self.sample("--result-space", "lps", "--band", 1)[0], OBLIQUE, 1)

    def test_a_surface_that_is_partly_outside_draws_a_warning(self):
        self.run_sheet()
        self.write_scan("scan.nrrd", Grid(OBLIQUE.axes, (8, 8, 1)))
        self.sample()
        self.assertRegex(self.messages, "warning.*outside scan.nrrd")

    def test_an_unused_vertex_outside_draws_no_warning(self):
        self.run_sheet(unused=SHEET_CENTRE + 1000)
        self.write_scan("scan.nrrd", OBLIQUE)
        self.sample()
        self.assertNotIn("outside", self.messages)

    def test_refusals(self):
        self.run_sheet()
        self.write_scan("scan.nrrd", OBLIQUE)
        self.refuse(LIKE[:3], "--like", "--points")
        self.refuse((*LIKE, "--points", "p.csv"), "either")
        self.refuse((*LIKE, "--band", 0), "--band")
        self.refuse((*LIKE, "--band", 1e-9), "no voxel", "--band")
        self.refuse((*LIKE, "--fill", "1e99"), "--fill")
        self.refuse((*LIKE, "--time", 9), "no frame")
        self.refuse((*LIKE, "--field", "heat"), "heat", "temperature")
        self.refuse((*LIKE, "--space", "ras"), "--result-space")
        self.refuse((*LIKE, "--result-space", "ras"), "--result-space")
        self.refuse(("sample", "out", "scan.nrrd", "--like", "scan.nrrd"), "is an input")
        self.refuse(("sample", "out", "heat.png", "--like", "scan.nrrd"), ".nii.gz")
        self.refuse(("sample", "out", "heat.nii", "--like", "none.nii"), "none.nii")
        self.refuse(("sample", "sheet.off", *LIKE[2:]), "not a result")


class SampleOnGpu(ImageTest):
    def test_the_gpu_gives_the_right_voxels(self):
        self.require_gpu()
        self.run_sheet(cells=(60, 40))
        self.write_scan("scan.nrrd", SKEWED)
        self.assert_band(self.sample("--band", 1, "--backend", "cuda")[0], SKEWED, 1)


class SamplePoints(SheetTest):
    def sample(self, name, text, *options):
        self.write(name, text)
        self.messages = self.succeed("sample", "out", "at.csv", "--points", name, *options).stderr
        return self.read_table("at.csv")

    def assert_right(self, name, text, *options, labels=("a", "b", "c"), scale=1):
        table = self.sample(name, text, "--time", 0, *options)
        values, distances = nearest_on_sheet(POINTS)
        assert_allclose(table["temperature"], values, rtol=1e-12)
        assert_allclose(table["distance"], distances * scale, rtol=1e-10)
        self.assertEqual(table.get("label"), labels and list(labels))
        self.assertNotIn("warning", self.messages)
        return table

    def test_tables_as_people_save_them(self):
        self.run_sheet()
        table = self.assert_right("p.txt", rows("{} {} {}", POINTS), labels=None)
        assert_array_equal(np.c_[table["x"], table["y"], table["z"]], POINTS)
        self.assert_right("p.csv", rows("{label},{},{},{}", POINTS))
        self.assert_right("p.csv", "Z,w,X,Y,site\n" + rows("{2},1,{0},{1},{label}", POINTS))
        self.assert_right("p.csv", rows("{label};{};{};{}", POINTS).replace(".", ","))
        self.assert_right("p.csv", "x (m),y (m),z (m),n\n" + rows("{},{},{},{label}", POINTS / 1e3))
        self.assert_right("p.csv", "label,r,a,s\n" + rows("{label},{},{},{}", POINTS * FLIP))
        self.assert_right("p.csv", rows("{label},{},{},{}", POINTS * FLIP), "--space", "ras")

    def test_titles_and_a_row_of_units(self):
        self.run_sheet()
        table = rows("{label},{},{},{}", POINTS / 1e3)
        self.assert_right("p.csv", "Subject,12,,\nsite,x,y,z\n,m,m,m\n" + table)
        self.write("p.csv", "1,2,3?\n" + rows("{},{},{}", POINTS))
        self.refuse(["sample", "out", "at.csv", "--points", "p.csv"], "p.csv", "'3?'")

    def test_fiducials_that_a_spreadsheet_saved(self):
        self.run_sheet()
        text = "# Markups fiducial file version = 4.11,,,,,\n# CoordinateSystem = RAS,,,,,\n"
        text += "# columns = id,x,y,z,label,\n" + rows("1,{},{},{},{label},", POINTS * FLIP)
        european = text.replace(",", ";").replace(".", ",")
        for name, saved in (
            ("p.csv", text),
            ("p.fcsv", text.replace(",", "\t")),
            ("p.fcsv", "sep=;\n" + european),
        ):
            self.assert_right(name, saved)

    def test_labels_stay_text(self):
        self.run_sheet()
        for labels in (("#1", "#2", "#3"), ("tip", "007", "1.50"), ('a, "b"', "", "\u00e9")):
            cells = ['"' + label.replace('"', '""') + '"' for label in labels]
            text = "ID,x,y,z\n" + rows("{label},{},{},{}", POINTS, cells)
            self.assert_right("p.csv", text, labels=labels)

    def test_markups_bring_their_own_space_and_unit(self):
        self.run_sheet(space="ras", unit="m")
        row = "1,{},{},{},0,0,0,1,1,1,0,{label},,,2,0"
        for system, signs in [("LPS", 1), ("1", 1), ("RAS", FLIP), ("0", FLIP)]:
            text = f"# Markups fiducial file version = 5.2\n# CoordinateSystem = {system}\n"
            self.assert_right("p.fcsv", text + rows(row, POINTS * signs), scale=1e-3)
        old = "# columns = label,x,y,z,sel,vis\n" + rows("{label},{},{},{},1,1", POINTS * FLIP)
        self.assert_right("p.fcsv", old, scale=1e-3)

        def markup(points, labels, **facts):
            pairs = zip(points.tolist(), labels, strict=True)
            return {"controlPoints": [{"label": n, "position": p} for p, n in pairs], **facts}

        micrometres = {"coordinateSystem": "RAS", "coordinateUnits": ["um", "UCUM", "micrometer"]}
        markups = [markup(POINTS[:1], "a"), markup(POINTS[1:] * FLIP * 1e3, "bc", **micrometres)]
        self.assert_right("p.mrk.json", json.dumps({"markups": markups}), scale=1e-3)

    def test_a_point_that_was_not_placed_keeps_its_row(self):
        self.run_sheet()
        points = [{"label": "a", "position": "", "positionStatus": "undefined"}]
        points += [{"label": "b", "position": SHEET_CENTRE.tolist()}]
        table = self.sample("p.mrk.json", json.dumps({"markups": [{"controlPoints": points}]}))
        assert_array_equal(np.isnan(table["temperature"]), [True, False])
        self.assertIn("1 point has no position", self.messages)

    def test_frames_and_fields_of_either_format(self):
        material = "material={conductivity=2, density=1e3, specific_heat=1e3, thickness=1e-3}"
        fields = 'output.fields=["temperature", "heat_flux"]'
        result = self.run_sheet(material, fields, 'output.formats=["vtkhdf", "pvd"]')
        self.write("p.csv", rows("{},{},{}", result.points[:3] * FLIP))
        for source in ("out", "out/result.pvd"):
            call = ("sample", source, "at.csv", "--points", "p.csv", "--space", "ras")
            for options, frame in [((), 4), (("--time", 2), 1)]:
                self.succeed(*call, *options)
                values = self.read_table("at.csv")["temperature"]
                assert_allclose(values, result.temperature[frame, :3], rtol=1e-12)
            self.succeed(*call, "--field", "heat_flux", "--time", 0)
            flux = [self.read_table("at.csv")[f"heat_flux_{axis}"][1] for axis in "xyz"]
            along_sheet = GRADIENT @ SHEET_AXES[:2].T @ SHEET_AXES[:2]
            assert_allclose(flux, -2e3 * along_sheet * FLIP, rtol=1e-9)

    def test_points_in_the_wrong_space_draw_a_warning(self):
        self.run_sheet()
        self.sample("p.csv", rows("{},{},{}", POINTS * FLIP))
        self.assertRegex(self.messages, "warning: 3 points lie .* LPS and RAS")

    def test_refusals(self):
        self.run_sheet(space=None)
        for name, text, words in [
            ("p.csv", "1,2,3,4\n", "x, y and z"),
            ("p.csv", "x,y,t\n1,2,3\n", "x, y and z"),
            ("p.csv", "x,y,z\n1,2,3\n1,,3\n", "point 2"),
            ("p.csv", "", "no rows"),
            ("p.fcsv", "# CoordinateSystem = 2\n", "LPS or RAS"),
            ("p.fcsv", "# CoordinateSystem = LPS\n1,2,x,4\n", "line 2"),
            ("p.fcsv", "# CoordinateSystem = LPS\n", "no point"),
            ("p.fcsv", "1,2,3,4\n", "--result-space"),
            ("p.mrk.json", '{"markups": [{"controlPoints": [{"position": [1]}]}]}', "damaged"),
            ("p.mrk.json", '{"markups": [', "damaged"),
        ]:
            self.write(name, text)
            self.refuse(("sample", "out", "at.csv", "--points", name), name, words)
        self.refuse(("sample", "out", "at.csv", "--points", "p.fcsv", "--space", "lps"), "--space")
        self.refuse(("sample", "out", "p.csv", "--points", "p.csv"), "is an input")
        self.refuse(("sample", "out", "out/history.csv", "--points", "p.csv"), "part of a result")
        self.refuse(("sample", "out", "at.csv", "--points", "p.csv", "--band", 1), "--like")


if __name__ == "__main__":
    unittest.main()
