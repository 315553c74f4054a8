"""Regions and formulas have their true areas and integrals, on meshes far too coarse for them."""

import unittest

import numpy as np
from plates import condition
from sheets import SHEET, STEADY, SheetsTest, box, flat, turned
from support import AS_GIVEN

AIR = condition("air", "convection", "all", h=20, ambient=0)
# What the quadrature promises.
EXACT = 1e-4
PLATE = {"plate": flat(0, 100, width=100)}
COLD = "[initial]\ntemperature = 0\n"


class Areas(SheetsTest):
    def test_regions_have_their_true_areas_within_two_triangles(self):
        regions = {
            "disc": ("sphere = { center = [30, 60, 0.3], radius = 0.5 }", np.pi * 0.16),
            "square": ("box = { min = [70, 10, 0], max = [70.5, 10.1, 0] }", 0.05),
            "band": ('where = "abs(x - 33) < 0.01"', 2),
            "ellipse": ('where = "sqrt((x - 50)^2 + 9*(y - 50)^2) < 30"', np.pi * 300),
            "stripes": ('where = "mod(x, 7) < 1"', 1500),
            "half": ('intersect = ["ellipse", "lower"]', np.pi * 150),
            "lower": ('where = "y < x"', 5000),
            "rest": ('except = ["band", "disc"]', 9998 - np.pi * 0.16),
            "stretch": ('boundary = "x < 1e-6 && abs(y - 40) < 2.5"', 5),
            "edge": ('boundary = "x > 99.9"', 100),
            "margin": ('where = "x < 1e-6"', 0),
        }
        lines = "".join(f"{name} = {{ {form} }}\n" for name, (form, _) in regions.items())
        rest = "[regions]\n" + lines + '[initial]\ntemperature = "x"\n[time]\nend = 1e-9\n'
        result = self.solve(PLATE, rest, AS_GIVEN)
        plan = self.succeed("run", "case.toml", "--check", "--set", AS_GIVEN).stdout
        for name, (_, area) in regions.items():
            np.testing.assert_allclose(
                result.summary["region_areas"][name], area, EXACT, err_msg=name
            )
            self.assertIn(f"region    {name}: area ", plan)
        self.assertAlmostEqual(result.history["mean:disc"][0], 30, delta=1e-4)
        self.assertAlmostEqual(result.history["mean:square"][0], 70.25, delta=1e-4)

    def test_a_slab_holds_the_oblique_face_that_lies_in_it(self):
        sheets, rotation = turned(PLATE, digits=17)
        height = " + ".join(
            f"{share}*{axis}" for share, axis in zip(rotation[2], "xyz", strict=True)
        )
        rest = (
            f'[regions]\nface = {{ where = "abs({height}) < 1e-6" }}\n' + COLD + "[time]\nend = 1\n"
        )
        self.assert_share(self.solve(sheets, rest).summary["region_areas"]["face"], 1e4, 1e-12)

    def test_a_material_and_a_first_temperature_have_their_regions_mass_and_heat(self):
        rest = (
            '[[material.regions]]\nregion = "insert"\ndensity = 9000\nthickness = 0.003\n'
            "[regions]\ninsert = { sphere = { center = [30, 60, 0], radius = 4 } }\n"
            "spot = { box = { min = [70, 10, -1], max = [73, 12, 1] } }\n"
            + COLD
            + '[[initial.regions]]\nregion = "spot"\ntemperature = 500\n[time]\nend = 10\n'
        )
        for settings in ([AS_GIVEN], []):
            result = self.solve(PLATE, rest, *settings)
            self.assert_share(result.summary["mass"] - 0.02, 25 * np.pi * 16e-6, EXACT)
            self.assert_share(self.last["energy"], 2000 * 6e-6 * 500, EXACT)

    def test_an_opening_smaller_than_a_triangle_is_cut(self):
        rest = (
            "[regions]\nhole = { sphere = { center = [30, 60, 0], radius = 1 } }\n"
            'rim = { rim = "hole" }\n' + COLD + "[time]\nend = 1\n"
        )
        result = self.solve(PLATE, rest, 'geometry.remove=["hole"]')
        self.assert_share(1e4 - result.summary["area"], np.pi, 0.01)
        self.assert_share(result.summary["region_areas"]["rim"], 2 * np.pi, 0.01)

    def test_a_fixed_disc_holds_its_outline_between_the_vertices(self):
        rest = (
            "[regions]\ncore = { sphere = { center = [50.3, 49.6, 0], radius = 7 } }\n"
            'rest = { where = "(x - 50.3)^2 + (y - 49.6)^2 > 1600" }\n'
            + condition("hot", "fixed", "core", temperature=100)
            + condition("cold", "fixed", "rest", temperature=0)
            + STEADY
        )
        self.solve({"plate": flat(0, 100, 40, 40, width=100)}, rest, AS_GIVEN)
        # Its vertices alone, 2.5 apart, would give 8% less.
        self.assert_share(self.last["power:hot"], 200 * np.pi * SHEET / np.log(40 / 7), 0.01)
        self.assertAlmostEqual(self.last["mean:core"], 100, delta=1e-9)


class Integrals(SheetsTest):
    def joules(self, sheets, flux, *settings, region="all"):
        rest = condition("q", "flux", region, flux=flux) + COLD + "[time]\nend = 2\nframes = 2\n"
        return self.solve(sheets, rest, *settings).summary["energy_in"]["q"]

    def test_a_formula_delivers_its_integral(self):
        squared = "(x - 31)^2 + (y - 62)^2"
        for flux, joules in (
            (f"{squared} < 0.04 ? 1e6 : 0", 2 * np.pi * 0.04),
            (f"1e6*exp(-({squared})/0.01)", 2 * np.pi * 0.01),
            (f"1e6*max(0, 1 - ({squared}))", np.pi),
            (f"1e6*t*exp(-({squared}))", 2 * np.pi),
            (f"t < 0.5 && {squared} < 1 ? 1e6 : 0", np.pi / 2),
            (f"100 + 1e6*({squared} < 1)", 2 + 2 * np.pi),
            ("100*sin(pi*x/100)*sin(pi*y/100)", 8 / np.pi**2),
        ):
            for cells in (1, 20):
                with self.subTest(flux=flux, cells=cells):
                    sheets = {"plate": flat(0, 100, cells, cells, width=100)}
                    self.assert_share(self.joules(sheets, flux, AS_GIVEN), joules, 2 * EXACT)

    def test_a_spot_delivers_its_integral_wherever_it_lies(self):
        sheets = {"plate": flat(0, 100, 4, 4, width=100)}
        for x in (16, 18, *np.random.default_rng(1).uniform(15, 35, 10)):
            joules = self.joules(sheets, f"1e6*exp(-((x - {x})^2 + (y - 50)^2)/4)", AS_GIVEN)
            self.assert_share(joules, 8 * np.pi, EXACT)

    def test_a_formula_on_edges_delivers_its_integral(self):
        joules = self.joules(PLATE, "1e6*exp(-(x - 31)^2)*(y < 1)", AS_GIVEN, region="boundary")
        self.assert_share(joules, 2 * np.sqrt(np.pi), 2 * EXACT)

    def test_a_moving_spot_delivers_its_joules(self):
        for flux, joules in (
            ("(x - 10 - 30*t)^2 + (y - 52)^2 < 0.25 ? 1e6 : 0", np.pi / 2),
            ("1e6*exp(-((x - 50 - 20*cos(9*t))^2 + (y - 50 - 20*sin(9*t))^2)/0.25)", np.pi / 2),
            # It crosses the plate in a hundredth of the run, and rasters in three lines.
            ("1e6*exp(-((x + 3000 - 5000*t)^2 + (y - 52)^2))", np.pi / 50),
            ("1e6*exp(-((x - 20 - 80*mod(t, 0.7))^2 + (y - 20 - 9*floor(t/0.7))^2))", 2 * np.pi),
        ):
            with self.subTest(flux=flux):
                sheets = {"plate": flat(0, 100, 7, 7, width=100)}
                # Its totals are followed to a thousandth.
                self.assert_share(self.joules(sheets, flux, AS_GIVEN), joules, 1e-3)

    def test_a_law_of_temperature_acts_on_its_true_area(self):
        flux = "(x - 31)^2 + (y - 62)^2 < 4 ? -1e-6*T^2 : 0"
        rest = (
            condition("q", "flux", "all", flux=flux)
            + "[initial]\ntemperature = 100\n[time]\nend = 1\n"
        )
        result = self.solve(PLATE, rest, AS_GIVEN)
        self.assert_share(result.history["power:q"][0], -0.01 * 4e-6 * np.pi, EXACT)

    def test_each_face_of_a_box_has_its_own_normal(self):
        sheets = {f"face{k}": face for k, face in enumerate(box([100, 80, 60]))}
        for flux, joules in (
            ("1000*max(0, nz)", 16),
            ("1000*max(0, nx*cos(pi*t/2) + nz*sin(pi*t/2))", (8 * 2 + 4.8 * 2) * 2 / np.pi),
        ):
            for settings in ([AS_GIVEN], []):
                self.assert_share(self.joules(sheets, flux, *settings), joules, 2 * EXACT)
        lid = '[regions]\nlid = { where = "nz > 0.9" }\n' + condition(
            "lid", "fixed", "lid", temperature=9
        )
        self.solve(sheets, lid + AIR + STEADY)
        self.assertAlmostEqual(self.last["min:lid"], 9, delta=1e-9)


if __name__ == "__main__":
    unittest.main()
