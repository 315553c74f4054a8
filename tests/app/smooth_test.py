"""The numbers that `surfheat smooth` gives: against mathematics, and against `surfheat run`."""

import signal
import subprocess
import time
import unittest

import numpy as np
from numpy.polynomial.legendre import Legendre
from numpy.testing import assert_allclose, assert_array_equal
from smoothing import SmoothTest, icosphere, read_mgh, time_of
from support import PROGRAM

# Noise spans about 6, and the method is within 1e-10 of that in float64, and 1e-6 in float32.
TOLERANCES = {".csv": 1e-9, ".mgh": 1e-5}


class SmoothColumns(SmoothTest):
    def run_from(self, column, fwhm):
        self.save("start.csv", column)
        return self.simulate(f"""
            geometry = {{ file = "hills.off", unit = "m" }}
            material.diffusivity = 1
            initial.temperature = {{ file = "start.csv" }}
            time = {{ end = {time_of(fwhm)}, frames = 1 }}
            solver = {{ precision = "float64", tolerance = 1e-9 }}
            """)

    def areas(self):
        return self.run_from(self.values[:, 0], 1).arrays["vertex_area"]

    def test_each_column_equals_a_run_of_its_own(self):
        runs = np.transpose([self.run_from(column, 4).temperature[-1] for column in self.values.T])
        self.assertLess(runs.std(), 0.4)
        for extension, tolerance in TOLERANCES.items():
            together = self.smoothed(self.values, extension=extension)
            # A result's frames may be float32.
            assert_allclose(together, runs, rtol=0, atol=max(tolerance, 1e-7))

    def test_a_column_does_not_depend_on_the_others_or_on_its_batch(self):
        values = self.noise(531) * np.float32(10) ** self.random.integers(-6, 7, 531)
        values[self.random.integers(0, len(values), 40), np.arange(250, 290)] = np.nan
        for extension in TOLERANCES:
            together = self.smoothed(values, extension=extension)
            for column in (0, 255, 256, 530):
                alone = self.smoothed(values[:, column], extension=extension)
                assert_array_equal(together[:, column], alone[:, 0])

    def test_the_threads_change_no_byte(self):
        self.save("in.mgh", self.noise(300))
        for name in ("out.func.gii", "out.mgz", "out.csv"):
            outputs = set()
            for threads in (1, 3):
                self.smooth("hills.off", "in.mgh", name, "--fwhm", 4, "--threads", threads)
                outputs.add((self.folder / name).read_bytes())
            self.assertEqual(len(outputs), 1, name)

    def test_heat_is_kept_inside_an_roi(self):
        inside = np.hypot(self.points[:, 0] - 8, self.points[:, 1] - 4) < 5
        self.save("roi.csv", np.where(inside, 0.25, np.resize([0, -1, np.nan], len(inside))))
        values = np.where(inside[:, None], self.values, 1e6 * self.values)
        weights = self.areas()[inside] / self.areas()[inside].sum()
        means = weights @ values[inside]
        for extension, tolerance in TOLERANCES.items():
            result = self.smoothed(values, "--fwhm", 4, "--roi", "roi.csv", extension=extension)
            assert_array_equal(result[~inside], values[~inside])
            # The areas are stored as float32.
            assert_allclose(weights @ result[inside], means, rtol=0, atol=max(tolerance, 1e-7))
            self.assertLess(result[inside].std(), 0.5)
        levelled = self.smoothed(values, "--fwhm", 100, "--roi", "roi.csv")
        assert_allclose(levelled[inside] - means, 0, atol=1e-7)

    def test_nan_stays_and_does_not_spread(self):
        values = np.c_[self.values[:, 0], np.full(len(self.points), 3.5), self.values[:, 1]]
        missing = self.random.random(values.shape) < [0.1, 0.3, 1]
        values[missing] = np.nan
        areas = self.areas()
        for extension in TOLERANCES:
            result = self.smoothed(values, extension=extension)
            assert_array_equal(np.isnan(result), missing)
            assert_array_equal(result[:, 1], values[:, 1])
            self.assertLess(np.nanstd(result[:, 0]), 0.5)
            self.assertLess(abs(np.nansum(areas * (result - values)[:, 0])) / areas.sum(), 1e-5)

    def test_a_thin_line_of_nan_insulates_as_an_roi_does(self):
        # Squeezed, the line's edges are far from Delaunay, and flips would bridge them.
        self.write_mesh("thin.off", self.points * [0.3, 1, 0.3], self.triangles)
        steps = np.round(self.points[:, :1])
        lines = steps == [9, 99, 5, 9]
        values = np.where(lines, np.nan, steps > [9, 9, 5, 9])
        for extension, tolerance in TOLERANCES.items():
            result = self.smoothed(values, surface="thin.off", extension=extension)
            assert_allclose(result[:, [0, 2, 3]], values[:, [0, 2, 3]], rtol=0, atol=tolerance)
            self.assertLess(result[:, 1].std(), 0.4)
        self.save("roi.csv", ~lines[:, 0])
        noise = np.where(lines[:, 0], np.nan, self.values[:, 0])
        within = self.smoothed(noise, "--fwhm", 2, "--roi", "roi.csv", surface="thin.off")
        assert_array_equal(self.smoothed(noise, "--fwhm", 2, surface="thin.off"), within)

    def test_harmonics_decay_at_their_exact_rates(self):
        points, triangles = icosphere(5, 100)
        self.write_mesh("ball.off", points, triangles)
        degrees = np.array([1, 4, 10])
        values = np.transpose([Legendre.basis(n)(points @ [0.006, 0, 0.008]) for n in degrees])
        for extension in TOLERANCES:
            result = self.smoothed(values, "--fwhm", 20, surface="ball.off", extension=extension)
            exact = np.exp(-degrees * (degrees + 1) * time_of(20) / 100**2)
            # With edges h of 3.8, a rate k^2 is low by (k h)^2 / 16: 1% at degree 10, over 0.4.
            assert_allclose((result * values).sum(0) / (values**2).sum(0), exact, rtol=0.005)

    def test_an_impulse_on_a_plane_takes_the_width(self):
        x, y, _ = self.write_plate("plane.off", 40, 40, 80, 80).T - 20
        impulse = (x == 0) & (y == 0)
        result = self.smoothed(impulse, "--fwhm", 8, surface="plane.off")[:, 0]
        half = result[(y == 0) & (abs(x) == 4)] / result[impulse]
        assert_allclose(half, [0.5, 0.5], rtol=0.01)  # The grid's error is (h / sigma)^2 / 4.
        # On a grid the variance is exact, and the border is 8 sigma away.
        result = self.smoothed(impulse, "--sigma", 2.5, surface="plane.off")[:, 0]
        assert_allclose([result.sum(), result @ x**2, result @ y**2], [1, 6.25, 6.25], rtol=1e-5)

    def test_a_width_of_zero_copies(self):
        assert_array_equal(self.smoothed(self.values / 3.0, "--fwhm", 0), self.values / 3.0)
        assert_array_equal(self.smoothed(self.values, "--sigma", 0, extension=".mgh"), self.values)
        self.assertNotIn("warning", self.messages)


class SmoothColumnsOnGpu(SmoothColumns):
    options = ("--backend", "cuda")

    def setUp(self):
        super().setUp()
        self.require_gpu()


class SmoothTables(SmoothTest):
    """Text as pandas, R and Workbench's names make it."""

    def write_table(self, header, values, delimiter=","):
        rows = [delimiter.join("" if np.isnan(x) else f"{x:.17g}" for x in row) for row in values]
        self.write("table.csv", "".join((row or '""') + "\r\n" for row in header + rows))

    def smoothed_table(self, header, values, delimiter=","):
        self.write_table(header, values, delimiter)
        self.smooth("hills.off", "table.csv", "out.csv", "--fwhm", 4)
        self.assertNotIn("warning", self.messages)
        lines = (self.folder / "out.csv").read_text().splitlines()
        self.assertEqual(lines[: len(header)], [line.replace(delimiter, ",") for line in header])
        return np.loadtxt(lines[len(header) :], delimiter=",", ndmin=2)

    def test_empty_rows_and_columns_are_nan(self):
        values = np.insert(self.values, [0, 1, 3], np.nan, axis=1)
        values[[0, 100, -1]] = np.nan
        expected = self.smoothed(values)
        for delimiter in ",;\t":
            header = [delimiter.join("abcdef")]
            assert_array_equal(self.smoothed_table(header, values, delimiter), expected)
        assert_array_equal(self.smoothed_table([], values[:, :5]), expected[:, :5])
        assert_array_equal(self.smoothed_table(["a"], values[:, 1:2]), expected[:, 1:2])

    def test_empty_rows_beyond_the_count_are_spacers(self):
        self.write_table(["a,b,c"], np.insert(self.values, [9, 240], np.nan, axis=0))
        self.smooth("hills.off", "table.csv", "out.csv", "--fwhm", 0)
        result = np.loadtxt(self.folder / "out.csv", delimiter=",", skiprows=1)
        assert_array_equal(result, self.values)

    def test_an_empty_column_of_another_table_is_not_lost_unsaid(self):
        for row, is_lost in (("1,5;;2", True), ("1,5;2;", True), ("1,5;2;3", False)):
            self.write("table.csv", "A title\na;b;c\n" + f"{row}\n" * 240)
            self.smooth("hills.off", "table.csv", "out.csv", "--fwhm", 0)
            self.assertEqual("without its empty columns" in self.messages, is_lost)

    def test_names_may_be_numbers(self):
        expected = self.smoothed(self.values)
        for header in ("0,1,2", "100307,100408,101107", "#1,#2,#3"):
            assert_array_equal(self.smoothed_table([header], self.values), expected)

    def test_a_row_too_many_is_no_header(self):
        counting = np.arange(723).reshape(-1, 3)
        zeros_first = np.r_[[[0, 0, 0]], self.values]
        for values in (counting, zeros_first, zeros_first[::-1], zeros_first[:, :1]):
            self.write_table([], values)
            self.refuse(
                ["smooth", "hills.off", "table.csv", "out.csv", "--fwhm", 4], "241 vertices"
            )

    def test_decimal_commas_make_no_second_column(self):
        self.write("table.csv", "depth, mm\n" + "1,05\n" * 240)
        self.smooth("hills.off", "table.csv", "out.mgh", "--fwhm", 0)
        assert_array_equal(read_mgh(self.folder / "out.mgh"), np.full((240, 1), 1.05, "f4"))

    def test_a_run_counts_a_named_column_of_row_numbers(self):
        self.write_table(["vertex,a,b,c"], np.c_[np.arange(240), self.values])
        result = self.simulate("""
            geometry = { file = "hills.off", unit = "m" }
            material.diffusivity = 1
            initial.temperature = { file = "table.csv", column = 1 }
            time = { end = 1, frames = 1 }
            """)
        assert_allclose(result.temperature[0], self.values[:, 0], rtol=0, atol=1e-6)

    def test_row_numbers_are_kept_as_they_are(self):
        expected = self.smoothed(self.values)
        for header, first in ((",0,1,2", 0), (",a,b,c", 1), ("Vertex,a,b,c", 0)):
            numbers = np.arange(240) + first
            result = self.smoothed_table([header], np.c_[numbers, self.values])
            assert_array_equal(result, np.c_[numbers, expected])
        self.smooth("hills.off", "table.csv", "out.mgh", "--fwhm", 0)
        self.assertIn("without its row numbers", self.messages)
        self.assertEqual(read_mgh(self.folder / "out.mgh").shape, (240, 3))
        self.write_table([",a,b,c"], np.c_[numbers, self.values][::-1])
        self.refuse(["smooth", "hills.off", "table.csv", "out.csv", "--fwhm", 4], "out of order")


class SmoothCommand(SmoothTest):
    options = ()

    def test_it_says_one_line_or_none(self):
        self.smoothed(self.values)
        self.assertRegex(self.messages, r"\Awrote out.csv.* 3 columns on 240 vertices.*\n\Z")
        self.smoothed(self.values, "--fwhm", 4, "--quiet")
        self.assertEqual(self.messages, "")

    def test_a_width_in_the_wrong_unit_draws_a_warning(self):
        for width, words in ((0.004, "under the mean edge"), (4000, "more than the whole")):
            self.smoothed(self.values, "--fwhm", width, "--quiet")
            self.assertIn(words, self.messages)

    def test_ctrl_c_leaves_the_old_file_and_no_other(self):
        self.save("in.mgh", self.noise(20000))
        self.write("out.gii", "old")
        before = self.files()
        arguments = ["smooth", "hills.off", "in.mgh", "out.gii", "--fwhm=200", "--backend=cpu"]
        with subprocess.Popen(
            [PROGRAM, *arguments], cwd=self.folder, stderr=subprocess.PIPE
        ) as job:
            while job.poll() is None and len(list(self.folder.iterdir())) == len(before):
                time.sleep(0.001)
            job.send_signal(signal.SIGINT)
            self.assertEqual(job.wait(), 130)
        self.assertEqual(self.files(), before)

    def test_bad_widths_are_refused(self):
        self.save("in.csv", self.values)
        command = ["smooth", "hills.off", "in.csv", "out.csv"]
        self.refuse(command, "--fwhm or --sigma")
        self.refuse([*command, "--fwhm", 1, "--sigma", 1], "not both")
        for flag in ("--fwhm", "--sigma"):
            for width in ("-1", "nan", "inf", "6mm", "1e200"):
                self.refuse([*command, f"{flag}={width}"], flag)


if __name__ == "__main__":
    unittest.main()
