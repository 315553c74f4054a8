"""Peaks and thresholds, from runs with a single frame, against solutions that are exact in time."""

import unittest

import numpy as np
from references import finite_elements
from support import AS_GIVEN, ProgramTest, diffusion, plate

POINTS, TRIANGLES = plate(1, 1, 12, 10)
X, Y, _ = POINTS.T
MATRIX = finite_elements(POINTS, TRIANGLES, 1)
NOWHERE = np.zeros(len(X), bool)

ASKED = """[output]
fields = ["peak_temperature", "peak_time"]
thresholds = [0.05, { below = 0.02 }]
preview = false
"""
EDGE = """[regions]
left = { boundary = "x < 0.01" }
[[conditions]]
type = "fixed"
region = "left"
"""
HEATER = '[[conditions]]\ntype = "rate"\nregion = "all"\n'
SPOT = "exp(-((x - 0.3)^2 + (y - 0.4)^2) / 0.01)"
SPOT_VALUES = np.exp(-((X - 0.3) ** 2 + (Y - 0.4) ** 2) / 0.01)


def exact(start, pieces, held=NOWHERE):
    """Dense times, and the field at each, through the eigenvectors of the discrete operator.

    A piece is its end time, the value of the `held` vertices at its start and at its end, and a
    source, in K/s.
    """
    weights = np.sqrt(np.bincount(TRIANGLES.ravel()))[~held]
    rates, modes = np.linalg.eigh(weights[:, None] * MATRIX[np.ix_(~held, ~held)] / weights)
    rates = np.maximum(rates, 1e-30)
    pull = -MATRIX[np.ix_(~held, held)].sum(axis=1) * weights @ modes
    times, fields = [np.zeros(1)], [start[None]]
    for end, first, last, source in pieces:
        begin = times[-1][-1]
        ages = np.r_[1e-12, np.geomspace(1e-5, end - begin, 5000)][:, None]
        slope = (last - first) / (end - begin)
        filled = -np.expm1(-rates * ages) / rates
        amounts = (
            (fields[-1][-1, ~held] * weights @ modes) * np.exp(-rates * ages)
            + (first * pull + (source * np.ones(len(X)))[~held] * weights @ modes) * filled
            + slope * pull * (ages - filled) / rates
        )
        field = np.tile(first + slope * ages, len(X))
        field[:, ~held] = amounts @ modes.T / weights
        times.append(begin + ages[:, 0])
        fields.append(field)
    return np.concatenate(times), np.concatenate(fields)


def last(result, name):
    return result.arrays[name].reshape(len(result.times), -1)[-1]


class PeaksTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write_mesh("plate.off", POINTS, TRIANGLES)

    def follow(self, initial, tables, *settings, end=1):
        config = diffusion("plate.off", initial, end) + ASKED + tables
        return self.simulate(config, "time.frames=1", AS_GIVEN, *settings)

    def assert_follows(self, result, times, fields, tolerance):
        """A time is right if the exact field has the right value then, and had not before."""
        limit = 10 * tolerance * np.ptp(fields)

        def values_at(moments, series):
            return np.array(
                [np.interp(t, times, u) for t, u in zip(moments, series.T, strict=True)]
            )

        peak = fields.max(axis=0)
        self.assertLess(np.abs(last(result, "peak_temperature") - peak).max(), limit)
        # Times are tried to either side, because a fixed value may jump.
        then = [values_at(last(result, "peak_time") + side, fields) for side in (-1e-9, 1e-9)]
        self.assertLess((peak - np.maximum(*then)).max(), limit)
        for name, beyond in ("time_to:0.05", fields - 0.05), ("time_down_to:0.02", 0.02 - fields):
            arrival = last(result, name)
            furthest = np.maximum.accumulate(beyond)
            never, starts_there = np.isnan(arrival), beyond[0] >= 0
            self.assertTrue(np.array_equal(arrival == 0, starts_there), name)
            self.assertLess(furthest[-1, never].max(initial=0), limit, name)
            later = ~never & ~starts_there
            self.assertLess(values_at(arrival - 1e-9, furthest)[later].max(initial=0), limit, name)
            self.assertLess(-values_at(arrival + 1e-9, beyond)[later].min(initial=0), limit, name)

    def check_each_method(self, initial, tables, solution, methods, *settings):
        for method in methods:
            for precision, tolerance in ("float64", 1e-3), ("float64", 1e-6), ("float32", 1e-4):
                if method == "euler" and tolerance < 1e-4:
                    continue
                with self.subTest(method=method, precision=precision, tolerance=tolerance):
                    solver = (f"method={method}", f"precision={precision}", f"{tolerance=}")
                    result = self.follow(
                        initial, tables, *settings, *(f"solver.{word}" for word in solver)
                    )
                    self.assert_follows(result, *solution, tolerance)
                    self.assertLess(result.summary["energy_balance_error"], tolerance)


class PeaksBetweenFrames(PeaksTest):
    METHODS = ("chebyshev", "rkc", "implicit", "euler")

    def test_a_spreading_spot(self):
        solution = exact(SPOT_VALUES, [(1, 0, 0, 0)])
        self.check_each_method(SPOT, "", solution, self.METHODS)

    def test_a_rough_field(self):
        solution = exact(np.sin(1e3 * X * X + 777 * Y), [(1, 0, 0, 0)])
        self.check_each_method("sin(1e3*x*x + 777*y)", "", solution, self.METHODS)

    def test_a_fixed_edge_that_jumps_up_and_back(self):
        table = "temperature = { table = [[0, 0], [0.4, 1], [0.41, 0]], interpolation = 'step' }"
        pieces = [(0.4, 0, 0, 0), (0.41, 1, 1, 0), (1, 0, 0, 0)]
        self.check_each_method("0", EDGE + table, exact(0 * X, pieces, X == 0), self.METHODS)

    def test_a_fixed_edge_that_ramps_up_and_down(self):
        table = "temperature = { table = [[0, 0.03], [0.1, 1], [0.3, -0.5]] }"
        pieces = [(0.1, 0.03, 1, 0), (0.3, 1, -0.5, 0), (1, -0.5, -0.5, 0)]
        solution = exact(0 * X + 0.03, pieces, X == 0)
        self.check_each_method("0.03", EDGE + table, solution, self.METHODS[:3])

    def test_a_pulse_of_heat_from_a_table(self):
        table = "rate = { table = [[0, 0], [0.5, 20], [0.52, 0]], interpolation = 'step' }"
        pieces = [(0.5, 0, 0, 0), (0.52, 0, 0, 20), (1, 0, 0, 0)]
        tables = EDGE + "temperature = 0\n" + HEATER + table
        self.check_each_method("0", tables, exact(0 * X, pieces, X == 0), self.METHODS)

    def test_formulas_that_jump(self):
        tables = (
            f'{EDGE}temperature = "0.3 * (t > 0.2 && t < 0.25)"\n'
            f'{HEATER}rate = "(t > 0.6 && t < 0.61) * 200 * {SPOT}"'
        )
        pieces = [(0.2, 0, 0, 0), (0.25, 0.3, 0.3, 0), (0.6, 0, 0, 0)]
        pieces += [(0.61, 0, 0, 200 * SPOT_VALUES), (1, 0, 0, 0)]
        for method in ("rkc", "implicit"):
            result = self.follow("0", tables, f"solver.method={method}")
            peak = exact(0 * X, pieces, X == 0)[1].max(axis=0)
            self.assertLess(np.abs(last(result, "peak_temperature") - peak).max(), 1e-3 * max(peak))

    def test_a_surface_held_to_a_formula(self):
        held = '[[conditions]]\ntype = "fixed"\nregion = "all"\ntemperature = "sin(3*t + x)"'
        result = self.follow("0", held, "solver.tolerance=1e-6", "time.max_step=0.5")
        times = np.linspace(0, 1, 5000)
        self.assert_follows(result, times, np.sin(3 * times[:, None] + X), 1e-6)

    def test_given_euler_steps_stay_as_they_are(self):
        step, count = 1 / 2000, 2000
        fields = [SPOT_VALUES]
        for _ in range(count):
            fields.append(fields[-1] - step * MATRIX @ fields[-1])
        for tables in ("", HEATER + "rate = 0", HEATER + 'rate = "t < 0"'):
            result = self.follow(SPOT, tables, "solver.method=euler", f"time.step={step}")
            self.assertEqual(result.summary["steps"], count)
            self.assertLess(np.abs(result.temperature[-1] - fields[-1]).max(), 1e-12)
            self.assert_follows(result, step * np.arange(count + 1), np.array(fields), 1e-4)


class PeaksInResults(PeaksTest):
    def test_each_frame_has_them_as_they_stand(self):
        result = self.follow(SPOT, "", "time.frames=4", end=0.02)
        peak, when, arrival = (
            result.arrays[name].reshape(5, -1)
            for name in ("peak_temperature", "peak_time", "time_to:0.05")
        )
        self.assertTrue(np.array_equal(peak[0], result.temperature[0]))
        self.assertTrue(np.all(peak >= np.maximum.accumulate(result.temperature)))
        self.assertTrue(np.all(when <= result.times[:, None]))
        self.assertEqual(when[-1, -1], 0.02)  # The far corner is still warming.
        so_far = np.where(arrival[-1] <= result.times[:, None], arrival[-1], np.nan)
        self.assertTrue(np.array_equal(arrival, so_far, equal_nan=True))

    def test_a_plateau_that_only_cools_peaks_at_the_start(self):
        for method in PeaksBetweenFrames.METHODS:
            result = self.follow("x < 0.7", "", f"solver.method={method}", end=0.1)
            self.assertEqual(last(result, "peak_time")[X < 0.7].max(), 0, method)
            self.assertAlmostEqual(result.summary["peak"]["temperature"], 1, delta=1e-6)

    def test_the_summary_gives_first_times_and_places(self):
        tables = f'{HEATER}rate = "(t < 0.5) * 40 * {SPOT}"'
        result = self.follow("0.03", tables)
        hottest = last(result, "peak_temperature").argmax()
        first = np.nanargmin(last(result, "time_to:0.05"))

        def event(temperature, name, vertex):
            time, point = last(result, name)[vertex], list(POINTS[vertex])
            return {"temperature": temperature, "time": time, "vertex": vertex, "point": point}

        highest = last(result, "peak_temperature")[hottest]
        self.assertEqual(result.summary["peak"], event(highest, "peak_time", hottest))
        self.assertAlmostEqual(result.summary["peak"]["time"], 0.5, delta=1e-4)
        never = {"temperature": 0.02, "time": None, "vertex": None, "point": None}
        self.assertEqual(
            result.summary["thresholds"],
            {"time_to:0.05": event(0.05, "time_to:0.05", first), "time_down_to:0.02": never},
        )

    def test_joined_vertices_share_them_and_unused_ones_have_none(self):
        whole = self.follow(SPOT, "")
        corners = TRIANGLES.ravel()
        loose = np.arange(1, len(corners) + 1).reshape(-1, 3)
        self.write_mesh("plate.off", np.r_[[[0.5, 0.5, 1]], POINTS[corners]], loose)
        joined = self.follow(SPOT, "")
        for name in ("peak_temperature", "time_to:0.05"):
            expected = np.r_[np.nan, last(whole, name)[corners]]
            np.testing.assert_allclose(last(joined, name), expected, atol=1e-7)
        self.assertTrue(np.isnan(last(joined, "peak_time")[0]))
        self.assertEqual(joined.summary["peak"]["point"], whole.summary["peak"]["point"])

    def test_a_name_with_a_colon_reaches_every_format(self):
        result = self.follow(SPOT, "", "output.formats=[vtkhdf,xdmf,pvd]")
        self.assertIn('Name="time_to:0.05"', (self.folder / "out/result.xdmf").read_text())
        for file in ("out/result.vtkhdf", "out/result.pvd"):
            self.assertIn("time_to:0.05", self.succeed("info", file).stdout)
            self.succeed("convert", file, "last.vtp")
            # A new run carries its geometry's arrays along, and sets aside those with its names.
            config = diffusion("last.vtp", "0", 1) + ASKED
            carried = self.simulate(config, output="again").arrays["input_time_to:0.05"]
            self.assertTrue(np.array_equal(carried, last(result, "time_to:0.05"), equal_nan=True))


if __name__ == "__main__":
    unittest.main()
