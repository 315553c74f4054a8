"""The error in time alone, against references that share the mesh's error or have none."""

import unittest

import numpy as np
import references
from cases import CaseTest

QUENCHED = """temperature_unit = "K"
material = { conductivity = 15, density = 8000, specific_heat = 500, thickness = 0.0005 }
initial.temperature = 300
time = { end = 40, frames = 4 }
[[conditions]]
type = "flux"
region = "all"
flux = "4e5 * exp(-(x / 0.02)^2)"
[[conditions]]
type = "radiation"
region = "all"
emissivity = 0.9
ambient = 300
[[conditions]]
type = "convection"
region = "all"
h = { table = [[0, 10], [7, 500]], interpolation = "step", period = 12 }
ambient = 300
"""


class TimeErrorTest:
    """A mixin, whose user gives `run_with(*settings)`, `reference(result)` and the constants."""

    END = None
    #: Fixed and ambient temperatures, which count towards the span.
    GIVEN = ()

    def test_the_error_is_within_the_tolerance(self):
        exact = None
        for method in ("auto", "rkc", "implicit"):
            for tolerance in (1e-2, 1e-4, 1e-6):
                with self.subTest(method=method, tolerance=tolerance):
                    result = self.run_stepping(method, tolerance)
                    exact = self.reference(result) if exact is None else exact
                    so_far = [np.append(exact[: i + 1], self.GIVEN) for i in range(len(exact))]
                    spans = np.array([np.ptp(values) for values in so_far])
                    shares = (result.temperature - exact)[1:] / spans[1:, None] / tolerance
                    label = f"{type(self).__name__}, {method}, in tolerances of {tolerance:g}"
                    self.assert_within(label, shares, 1)

    def test_halving_the_step_shows_the_order(self):
        exact = None
        # With more steps, an implicit run's error would be that of its linear solves.
        for method, fewest in (("rkc", 160), ("implicit", 40)):
            with self.subTest(method):
                counts = [fewest, 2 * fewest, 4 * fewest]
                limits = [f"time.max_step={self.END / count}" for count in counts]
                results = [self.run_stepping(method, 0.5, limit) for limit in limits]
                for result, count in zip(results, counts, strict=True):
                    self.assertGreaterEqual(result.summary["steps"], count)
                exact = self.reference(results[0]) if exact is None else exact
                errors = [result.temperature - exact for result in results]
                # A stiff problem with a source of t costs both methods up to an order.
                self.assert_order(f"{type(self).__name__}, {method}", errors, 2.3)

    def run_stepping(self, method, tolerance, *settings):
        return self.run_with(f"solver.method={method}", f"solver.tolerance={tolerance}", *settings)


class MovingEndInTime(TimeErrorTest, CaseTest):
    """Stiff, so that rkc takes many stages."""

    END, GIVEN, CELLS = 32, (0, 100), 200

    def run_with(self, *settings):
        return self.case("nafems_t3", self.strip(self.CELLS), "probes=[]", *settings)

    def reference(self, result):
        # On this mesh, linear elements are the three-point difference along each row of vertices.
        rate, n = 35 / (7200 * 440.5) / (0.1 / self.CELLS) ** 2, self.CELLS - 1
        matrix = rate * (2 * np.eye(n) - np.eye(n, k=1) - np.eye(n, k=-1))
        load = -100j * rate * np.eye(n)[-1]
        inside = references.driven(matrix, np.zeros(n), result.times, load, np.pi / 40)
        return np.tile(np.c_[0 * result.times, inside, 100 * np.sin(np.pi * result.times / 40)], 3)


class RadiatingShellInTime(TimeErrorTest, CaseTest):
    END, GIVEN = 200, (300,)

    def run_with(self, *settings):
        return self.case("radiating_shell", self.sphere(1), *settings)

    def reference(self, result):
        return references.radiating_shell(result.times)[:, None]


class GaussianInTime(TimeErrorTest, CaseTest):
    END = 4

    def run_with(self, *settings):
        return self.case("anisotropic_gaussian", self.sheet(16), *settings)

    def reference(self, result):
        tensor = references.fibre_tensor(4, 1, [2, 1, 0])
        matrix = references.finite_elements(result.points, result.triangles, tensor)
        return references.driven(
            matrix, references.gaussian(result.points, 0, [1, 0, 0]), result.times
        )


class SphereInTime(TimeErrorTest, CaseTest):
    END = 2

    def run_with(self, *settings):
        return self.case("manufactured_sphere", self.sphere(2), *settings)

    def reference(self, result):
        x, y, z = result.points.T
        matrix = references.finite_elements(result.points, result.triangles, 1)
        load = 6 * x * y + 2 * z + 2j * (x * y + z)
        return references.driven(matrix, x * y + z, result.times, load, 2)


class QuenchedStripInTime(TimeErrorTest, CaseTest):
    """Nonlinear, not uniform, and with switches between the frames."""

    END, GIVEN = 40, (300,)

    def run_with(self, *settings):
        return self.solve(QUENCHED, self.strip(40), *settings, is_linear=False)

    def reference(self, result):
        matrix = references.finite_elements(result.points, result.triangles, 15 / (8000 * 500))
        flux = 4e5 * np.exp(-((result.points[:, 0] / 0.02) ** 2))

        def slope(t, kelvin):
            loss = (10 if t % 12 < 7 else 500) * (kelvin - 300)
            loss += 0.9 * references.STEFAN_BOLTZMANN * (kelvin**4 - 300**4)
            return (flux - loss) / (8000 * 500 * 0.0005) - matrix @ kelvin

        # Steps of 0.02 s, against a fastest rate of 6 per second, err by under 1e-8 of the span.
        return references.runge_kutta(slope, np.full(len(flux), 300.0), result.times, 500)


if __name__ == "__main__":
    unittest.main()
