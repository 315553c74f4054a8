"""The cases of docs/verification.md: benchmarks, closed forms, and the order in space."""

import unittest

import numpy as np
import references
from cases import CASES, CaseTest
from numpy.testing import assert_allclose
from support import DATA, needs_real_data


def radii(result):
    return np.hypot(result.points[:, 0], result.points[:, 1])


def annulus_error(result):
    return result.temperature[0] - 100 * np.log(0.5 / radii(result)) / np.log(5)


class Nafems(CaseTest):
    def test_t4_convection_from_edges(self):
        history = self.case("nafems_t4").history
        self.assert_within("T4", history["probe:target"] - 18.25, 0.05)
        assert_allclose(history["power:base"], -history["power:cooled"], rtol=1e-8)
        # 1.6 m of edge, 0.01 m thick.
        assert_allclose(history["power:cooled"], -750 * 0.016 * history["mean:cooled"], rtol=1e-12)

    def test_t3_an_end_that_follows_a_sine(self):
        self.assert_within("T3", self.case("nafems_t3").history["probe:target"][-1] - 36.60, 0.05)

    def test_t3_is_second_order_in_space(self):
        results = [self.case("nafems_t3", self.strip(cells)) for cells in (20, 40, 80)]
        errors = [r.temperature[-1] - references.nafems_t3(r.points[:, 0], 32) for r in results]
        self.assert_second_order("T3 in space", errors)

    def test_t2_a_radiating_end(self):
        history = self.case("nafems_t2").history
        self.assert_within("T2", history["probe:target"] - 927.0, 0.1)
        radiated = 0.98 * references.STEFAN_BOLTZMANN * (history["probe:target"] ** 4 - 300**4)
        assert_allclose(history["power:right"], -radiated * 0.005 * 0.001, rtol=1e-4)


class SteadyClosedForms(CaseTest):
    def test_an_annulus_by_its_groups(self):
        results = [self.case("annulus", self.annulus(rings)) for rings in (8, 16, 32)]
        self.assert_second_order("annulus", map(annulus_error, results))
        watts = 2 * np.pi * 50 * 0.002 * 100 / np.log(5)
        for name, sign in (("power:inner", 1), ("power:outer", -1)):
            self.assert_second_order(name, [r.history[name] - sign * watts for r in results])

        errors = []
        for result in results:
            exact = 50 * 100 / np.log(5) * result.points / radii(result)[:, None] ** 2
            # At an open edge the mean over triangles is one-sided, and so of first order.
            is_inside = np.abs(radii(result) - 0.3) < 0.11
            errors.append((result.arrays["heat_flux"] - exact)[is_inside])
        self.assert_second_order("heat_flux", errors)

    @needs_real_data
    def test_an_annulus_that_gmsh_made(self):
        file = f"geometry.file={DATA / 'meshes/annulus_gmsh41.msh'}"
        result = self.case(
            "annulus", file, "regions.inner.group=inter", "regions.outer.group=exter"
        )
        matrix = references.finite_elements(result.points, result.triangles, 1)
        is_inner, is_outer = np.isclose(radii(result), 0.1), np.isclose(radii(result), 0.5)
        matrix[is_inner | is_outer] = np.eye(len(matrix))[is_inner | is_outer]
        exact = np.linalg.solve(matrix, 100.0 * is_inner)
        self.assert_within("Gmsh's annulus, same mesh", result.temperature - exact, 1e-8 * 100)
        # The hole is a heptagon, whose mean radius is 7% short: that is 0.07 / log(5) of the span.
        self.assert_within(
            "Gmsh's annulus, closed form", annulus_error(result), 100 * 0.07 / np.log(5)
        )

    def test_holes_that_are_cut_from_a_sheet(self):
        regions = (
            "regions={ hole = { sphere = { center = [0, 0, 0], radius = 7 } }, "
            'corners = { where = "x^2 + y^2 > 35^2" }, '
            'inner = { rim = "hole" }, outer = { rim = "corners" } }'
        )
        errors = []
        for cells in (32, 64, 128):
            cut = ['geometry.remove=["hole", "corners"]', "geometry.unit=mm", self.sheet(cells)]
            result = self.case("annulus", regions, *cut)
            error = result.temperature[0] - 100 * np.log(35 / radii(result)) / np.log(5)
            errors.append(np.sqrt(np.average(error**2, weights=result.arrays["vertex_area"])))
        self.assert_second_order("cut annulus, RMS", errors)

    def test_two_materials_in_series(self):
        result = self.case("series", "solver.tolerance=1e-8")
        x = result.points[:, 0]
        exact = np.interp(x, [0, 0.04, 0.1], [140, 120, 0])
        self.assert_within("series", result.temperature - exact, 1e-8 * 140)
        # The copper has a seventh of the span.
        assert_allclose(
            [result.history["power:left"], -result.history["power:right"]], 1, rtol=7e-8
        )
        flux = np.outer(np.where(x < 0.04, 2e5, 1e5), [1, 0, 0])
        is_off_joint = np.abs(x - 0.04) > 1e-9
        assert_allclose(result.arrays["heat_flux"][is_off_joint], flux[is_off_joint], atol=1)

    def test_conductivity_that_depends_on_temperature(self):
        result = self.case("kirchhoff")
        error = result.temperature - 100 * np.log1p(np.expm1(2) * result.points[:, 0] / 0.1)
        # No worse than interpolation: h^2 / 8 times the greatest curvature, 100 (63.9 / m)^2.
        self.assert_within("Kirchhoff", error, 0.002**2 / 8 * 100 * 63.9**2)

        errors = []
        for rings in (8, 16, 32):
            result = self.case(
                "annulus", self.annulus(rings), "material.conductivity=20*exp(T/100)"
            )
            transform = np.expm1(1) * np.log(0.5 / radii(result)) / np.log(5)
            errors.append(result.temperature - 100 * np.log1p(transform))
        self.assert_second_order("Kirchhoff on the annulus", errors)


class TransientClosedForms(CaseTest):
    def test_a_radiating_shell(self):
        result = self.case("radiating_shell", self.sphere(4))
        exact = references.radiating_shell(result.times)
        self.assert_within("radiating shell", result.temperature - exact[:, None], 1e-4 * 700)

    def test_an_anisotropic_gaussian(self):
        # The mesh's diagonals suit the first direction. For the second, they must all be flipped.
        for direction in ([2, 1, 0], [2, -1, 0]):
            errors = []
            for cells in (32, 64, 128):
                fibres = f"material.conductivity.direction={direction}"
                result = self.case(
                    "anisotropic_gaussian",
                    self.sheet(cells),
                    fibres,
                    "solver.tolerance=1e-6",
                )
                errors.append(
                    result.temperature[-1] - references.gaussian(result.points, 4, direction)
                )
            self.assert_second_order(f"Gaussian along {direction}", errors)

    def test_a_manufactured_solution_on_a_sphere(self):
        errors = []
        for halvings in (2, 3, 4):
            result = self.case("manufactured_sphere", self.sphere(halvings))
            x, y, z = result.points.T
            error = result.temperature - np.outer(np.cos(2 * result.times), x * y + z)
            # At the twelve vertices with five neighbours, linear elements err by h^2 log(h).
            errors.append(np.sqrt(np.average(error**2, 1, result.arrays["vertex_area"])))
        self.assert_second_order("sphere, RMS", errors)


class Units(CaseTest):
    """The runs differ by rounding, so their steps and iterations may: hence twice the tolerance."""

    TIGHT = "solver.tolerance=1e-7"

    def assert_same(self, label, first, second, offset=0):
        span = np.ptp(first.temperature)
        self.assert_within(label, (second.temperature - offset - first.temperature) / span, 2e-7)
        for name in (name for name in first.history if name.startswith("power:")):
            scale = np.abs(first.history[name]).max()
            assert_allclose(second.history[name], first.history[name], atol=1e-5 * scale)

    def test_millimetres_and_metres(self):
        loads = "".join(
            f'[[conditions]]\nregion = "{region}"\n{law}\n'
            for region, law in [
                ("left", 'type = "fixed"\ntemperature = 80'),
                ("right", 'type = "flux"\nflux = 5e4'),
                ("boundary", 'type = "convection"\nh = 200\nambient = 10'),
                ("all", 'type = "radiation"\nemissivity = 0.9\nambient = 0\nsides = 2'),
                ("all", 'type = "power"\npower = 3'),
                ("all", 'type = "rate"\nrate = "-T / 100"'),
            ]
        )
        results = []
        for unit, metre in (("m", 1), ("mm", 1000)):
            self.write_plate("plate.off", 0.1 * metre, 0.04 * metre, 20, 8)
            config = f"""temperature_unit = "C"
geometry = {{ file = "plate.off", unit = "{unit}" }}
material = {{ conductivity = 50, density = 7850, specific_heat = 460, thickness = 0.002 }}
initial.temperature = "20 + 500 * y / {metre}"
regions.left.boundary = "x < 0.001 * {metre}"
regions.right.boundary = "x > 0.099 * {metre}"
time = {{ end = 60, frames = 3 }}
output.fields = ["temperature", "heat_flux"]
{loads}"""
            results.append(self.solve(config, self.TIGHT, is_linear=False))
        self.assert_same("mm and m", *results)
        in_metres, in_millimetres = (result.arrays["heat_flux"] for result in results)
        assert_allclose(in_millimetres, in_metres, atol=1e-5 * np.abs(in_metres).max())
        assert_allclose(results[1].history["energy"], results[0].history["energy"], rtol=2e-7)

    def test_celsius_and_kelvin(self):
        for name, mesh, hot, cold in [
            (
                "nafems_t2",
                self.strip(20),
                "conditions.left.temperature",
                "conditions.right.ambient",
            ),
            ("radiating_shell", self.sphere(1), "initial.temperature", "conditions.sky.ambient"),
        ]:
            kelvin = self.case(name, mesh, self.TIGHT)
            celsius = self.case(
                name, mesh, self.TIGHT, "temperature_unit=C", f"{hot}=726.85", f"{cold}=26.85"
            )
            self.assert_same(f"{name} in C and K", celsius, kelvin, 273.15)


class VerificationOnGpu(CaseTest):
    def test_cuda_agrees_with_the_cpu_on_every_case(self):
        self.require_gpu()
        meshes = {"annulus": [self.annulus(32)], "anisotropic_gaussian": [self.sheet(64)]}
        meshes |= {"nafems_t3": [self.strip(40)]}
        meshes |= dict.fromkeys(["radiating_shell", "manufactured_sphere"], (self.sphere(3),))
        for config in sorted(CASES.glob("*.toml")):
            is_steady = "steady = true" in config.read_text()
            for method in ["auto"] if is_steady else ["auto", "rkc", "implicit"]:
                with self.subTest(config.stem, method=method):
                    settings = [
                        *meshes.get(config.stem, []),
                        f"solver.method={method}",
                        "solver.tolerance=1e-6",
                    ]
                    cpu = self.case(config.stem, *settings, "solver.backend=cpu")
                    cuda = self.case(config.stem, *settings, "solver.backend=cuda")
                    self.assertEqual(cuda.summary["backend"], "cuda")
                    difference = (cuda.temperature - cpu.temperature) / np.ptp(cpu.temperature)
                    # Each may use the tolerance, in opposite directions.
                    self.assert_within(f"{config.stem}, {method}, cuda - cpu", difference, 2e-6)


if __name__ == "__main__":
    unittest.main()
