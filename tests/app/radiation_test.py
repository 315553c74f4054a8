"""Radiation between faces, against closed forms and the net-radiation method."""

import unittest

import numpy as np
import radiosity
from radiating import (
    FEW_RAYS,
    SIGMA,
    RadiationTest,
    area_of,
    cap,
    cylinder,
    held,
    radiation,
    square,
    wall,
)
from sheets import turned
from solids import box, condition, sphere

UP = radiation("low", 1, side="front")
DOWN = radiation("high", 1, side="back")


class ViewFactors(RadiationTest):
    def test_parallel_squares_with_and_without_one_between(self):
        sheets = {"low": square(0), "high": square(1)}
        found = self.view_factors(self.model(sheets, UP, DOWN))
        self.assert_share(found["low"]["high"], 0.1998249, 0.003)
        self.assert_share(found["high"]["surroundings"], 1 - 0.1998249, 0.003)
        self.assertEqual(found["low"]["low"], 0)
        found = self.view_factors(self.model(sheets | {"shade": square(0.75, 0.5)}, UP, DOWN))
        self.assert_share(found["low"]["high"], 0.1156206, 0.003)
        self.assertAlmostEqual(sum(found["low"].values()), 1)
        self.assertEqual(list(found), ["low", "high"])

    def test_a_corner_that_is_turned_to_no_axis_needs_no_side(self):
        sheets, _ = turned({"low": square(0), "high": wall()})
        found = self.view_factors(self.model(sheets, radiation("all", 1, side="front")))
        self.assert_share(found["low"]["high"], 0.2000438, 0.003)
        found = self.view_factors(self.model(sheets, radiation("all", 1)))
        self.assertEqual(found["low"]["surroundings"], 1)
        self.assertIn("the back of an open sheet", self.messages)

    def test_a_narrow_gap(self):
        exact = radiosity.parallel(np.array([0.0, 1.0]), 0.01).item()
        found = self.view_factors(self.model({"low": square(0), "high": square(0.01)}, UP, DOWN))
        self.assert_share(found["low"]["surroundings"], 1 - exact, 0.003)

    def test_discs_that_are_small_parts_of_two_triangles(self):
        discs = "".join(
            f'{name} = {{ where = "x^2 + y^2 < 0.01 && {where}" }}\n'
            for name, where in [("below", "z < 0.1"), ("above", "z > 0.1")]
        )
        config = self.model({"low": square(0, 5), "high": square(0.2, 5)}, discs, UP, DOWN)
        self.assert_share(self.view_factors(config)["below"]["above"], 3 - 8**0.5, 0.003)

    def test_they_need_something_that_radiates(self):
        self.write("case.toml", self.model({"low": square(0)}, held("low", 300)))
        self.refuse(["view-factors", "case.toml"], "conditions", "radiation")


class GreySquares(RadiationTest):
    def check(self, high, side, links, nodes, emissivities):
        config = self.model(
            {"low": square(0), "high": high},
            radiation("low", emissivities[0], side="front"),
            radiation("high", emissivities[1], side=side),
            held("low", 1000),
            held("high", 400),
        )
        self.run_model(config, "geometry.join_tolerance=false")
        exact = radiosity.watts_into_squares(links, nodes, emissivities, (1000, 400))
        found = [self.last["power:low"], self.last["power:high"]]
        np.testing.assert_allclose(found, exact, rtol=0.005)

    def test_across_a_gap_of_a_hundredth(self):
        nodes = radiosity.graded(36)
        self.check(square(0.01), "back", radiosity.parallel(nodes, 0.01), nodes, (0.6, 0.3))

    def test_in_a_corner(self):
        nodes = radiosity.graded(24)
        points, triangles = wall()
        apart = (np.add(points, [0, 0, 1e-4]), triangles)
        self.check(apart, "front", radiosity.perpendicular(nodes), nodes, (0.3, 0.2))


class SmallSources(RadiationTest):
    def test_a_lamp_over_a_floor_of_two_triangles(self):
        points, triangles = sphere(0.02, 12)
        lamp = (np.add(points, [0.1, 0, 0.3]), triangles)
        config = self.model(
            {"floor": square(0, 2), "lamp": lamp},
            radiation("floor", 1, side="front"),
            radiation("lamp", 1),
            held("lamp", 2000),
            conductivity=0.01,
            thickness=1e-4,
        )
        result = self.run_model(config, "solver.mesh_tolerance=0.02")
        is_floor = result.points[:, 2] < 0.01
        distance = np.linalg.norm(result.points[is_floor] - [0.1, 0, 0.3], axis=1)
        exact = 2000 * (area_of(lamp) / (4 * np.pi) * 0.3 / distance**3) ** 0.25
        np.testing.assert_allclose(result.temperature[0][is_floor], exact, atol=0.01 * 2000)

    def test_a_hot_spot_shows_across_a_narrow_gap(self):
        config = self.model(
            {"low": square(0), "high": square(0.01)},
            radiation("low", 1, 300, side="front"),
            radiation("high", 1, 300, sides=2),
            held("low", "300 + 700*exp(-(x^2 + y^2)/0.01)"),
            conductivity=1,
            thickness=1e-6,
        )
        self.run_model(config, "solver.mesh_tolerance=0.03")
        # The share of the view within a circle across the gap is r^2 / (r^2 + gap^2).
        shares = (np.arange(10_000) + 0.5) / 10_000
        seen = (300 + 700 * np.exp(-0.01 * shares / (1 - shares))) ** 4
        self.assertAlmostEqual(
            self.last["max:high"], ((seen.mean() + 300**4) / 2) ** 0.25, delta=0.03 * 700
        )


class Enclosures(RadiationTest):
    def test_concentric_spheres_whatever_their_ambients(self):
        sheets = {"inner": sphere(0.5), "outer": sphere(1)}
        config = self.model(
            sheets,
            radiation("inner", 0.8, ambient=2000),
            radiation("outer", 0.5, side="back"),
            held("inner", 500),
            held("outer", 300),
        )
        self.run_model(config)
        self.assert_share(self.last["power:outer"], 6460.55, 0.005)
        self.assert_share(self.last["power:outer"], -self.last["power:inner"], 1e-11)

    def test_a_hemisphere_seems_two_thirds_black(self):
        bowl = {"bowl": cap(1, np.pi / 2, 24)}
        self.run_model(self.model(bowl, radiation("bowl", 0.5, side="front"), held("bowl", 500)))
        self.assert_share(self.last["power:bowl"], -2 / 3 * np.pi * SIGMA * 500**4, 0.005)

    def test_a_shell_evens_out_at_the_rate_of_conduction_and_radiation(self):
        config = self.model(
            {"ball": sphere(0.5)},
            radiation("ball", 0.8, side="back"),
            time="end = 500\nframes = 1",
            initial="300 + z",
        )
        result = self.run_model(config)
        first, last = result.temperature @ (result.arrays["vertex_area"] * result.points[:, 2])
        self.assert_share(np.log(first / last) / 500, 1.358770e-3, 0.005)
        self.assert_share(*result.history["energy"], 1e-13)

    def test_one_temperature_stays_and_no_heat_is_lost(self):
        sheets, _ = turned(
            {"room": box([0, 0, 0], [3, 2, 1]), "bare": box([1, 1, 0.2], [2, 1.5, 0.6])}
        )
        inside = radiation("room", "0.1 + 0.2*abs(x)/3 + T/5000", side="back")
        for method in ("rkc", "implicit"):
            with self.subTest(method):
                settings = FEW_RAYS, f"solver.method={method}", "solver.tolerance=1e-3"
                config = self.model(sheets, inside, time="end = 100\nframes = 1", initial=700)
                result = self.run_model(config, *settings, output=method)
                np.testing.assert_allclose(result.temperature, 700, rtol=1e-14)
                result = self.run_model(
                    config, *settings, "initial.temperature='700 + 50*x'", output=method
                )
                self.assertLess(np.ptp(result.temperature[1]), 0.9 * np.ptp(result.temperature[0]))
                self.assert_share(*result.history["energy"], 1e-13)

    def test_a_face_without_a_condition_gives_back_what_it_receives(self):
        # In a sphere, all faces see all others by their areas alone.
        caps = 'hot = { where = "z > 0.8" }\ncold = { where = "z < -0.8" }\n'
        ends = [radiation(name, 0.5, side="back") for name in ("hot", "cold")]
        config = self.model({"ball": sphere(1)}, caps, *ends, held("all", "700 + 300*tanh(50*z)"))
        areas = self.run_model(config).summary["region_areas"]
        self.assert_share(
            self.last["power:cold"], areas["hot"] * SIGMA * (1000**4 - 400**4) / 4, 0.005
        )

    def test_an_enclosure_that_nothing_holds_has_no_steady_state(self):
        config = self.model(
            {"room": box([0, 0, 0], [1, 1, 1])}, radiation("room", 0.5, side="back")
        )
        self.refuse_model(config, "time.steady", "radiate only to each other")


class Shields(RadiationTest):
    def test_free_shields_settle_at_any_emissivity(self):
        sheets = {f"s{i}": sphere(1 + 0.1 * i, 16) for i in range(4)}
        # Wound as a cavity, it still radiates from its outside.
        sheets["s0"] = sheets["s0"][0], sheets["s0"][1][:, ::-1]
        areas = np.array([area_of(mesh) for mesh in sheets.values()])
        for emissivity in (0.02, 1):
            with self.subTest(emissivity):
                config = self.model(
                    sheets,
                    radiation("s0", emissivity),
                    *[radiation(f"s{i}", emissivity, sides=2) for i in (1, 2, 3)],
                    condition("heater", "power", "s0", power=500),
                )
                self.run_model(config, FEW_RAYS)
                gaps = 1 / (emissivity * areas[:-1]) + (1 / emissivity - 1) / areas[1:]
                resistance = gaps.sum() + 1 / (emissivity * areas[-1])
                self.assert_share(self.last["mean:s0"], (500 * resistance / SIGMA) ** 0.25, 0.002)

    def exhaust(self, *shield):
        return self.model(
            {"pipe": cylinder(0.03, 0.3, 48, 6), "shield": cylinder(0.045, 0.3, 48, 6)},
            condition("gas", "convection", "pipe", h=80, ambient=973.15),
            condition("air", "convection", "pipe", h=10, ambient=313.15),
            condition("air2", "convection", "shield", h=10, ambient=313.15, sides=2),
            radiation("pipe", 0.8, 313.15),
            *shield,
            conductivity=20,
            thickness=1.2e-3,
        )

    def test_a_heat_shield_whose_two_conditions_take_a_side_each(self):
        sides = [radiation(name, 0.3, 313.15, "shield") for name in ("a", "b")]
        result = self.run_model(self.exhaust(*sides))
        pipe, shield = radiosity.heat_shield((0.03, 0.045), 0.3, 20 * 1.2e-3)
        along = np.linspace(-0.149, 0.149, len(pipe))
        is_pipe = np.hypot(*result.points[:, :2].T) < 0.04
        exact = np.where(
            is_pipe, *[np.interp(result.points[:, 2], along, each) for each in (pipe, shield)]
        )
        np.testing.assert_allclose(result.temperature[0], exact, atol=0.005 * 660)
        self.assertAlmostEqual(self.last["mean:shield"], shield.mean(), delta=0.5)

    def test_without_exchange_it_stays_at_the_ambient(self):
        self.run_model(
            self.exhaust(radiation("shield", 0.3, 313.15, sides=2) + "exchange = false\n"), FEW_RAYS
        )
        self.assertAlmostEqual(self.last["max:shield"], 313.15, places=6)

    def test_a_thick_wall_passes_on_what_its_near_side_absorbs(self):
        sheets = {"core": sphere(0.9, 16), "wall": sphere(1, 16)}
        config = self.model(
            sheets,
            radiation("core", 1),
            radiation("wall", 1, sides=2),
            held("core", 600),
            conductivity=0.1,
            thickness=0.01,
        )
        result = self.run_model(config, FEW_RAYS)
        self.assertGreater(result.summary["layers"], 1)
        is_wall = np.linalg.norm(result.points, axis=1) > 0.95
        outer, inner = (
            result.arrays[f"temperature_{side}"][is_wall].mean() for side in ("front", "back")
        )
        share = area_of(sheets["core"]) / area_of(sheets["wall"])
        self.assert_share(10 * (inner - outer), SIGMA * outer**4, 0.005)
        self.assert_share(share * (600**4 - inner**4), outer**4, 0.005)

    def test_a_solid_in_the_cavity_of_another(self):
        outside, (points, triangles) = sphere(0.12, 12), sphere(0.1, 12)
        sheets = {"core": sphere(0.05, 12), "cavity": (points, triangles[:, ::-1]), "skin": outside}
        config = self.model(
            sheets,
            radiation("core", 0.8),
            radiation("cavity", 0.5),
            condition("heater", "power", "core", power=50),
            held("skin", 300),
            conductivity=400,
            thickness=None,
        )
        self.run_model(config, FEW_RAYS)
        resistance = 1 / (0.8 * area_of(sheets["core"])) + 1 / area_of(sheets["cavity"])
        self.assert_share(self.last["max"], (300**4 + 50 * resistance / SIGMA) ** 0.25, 0.001)


class Sides(RadiationTest):
    def test_a_convex_body_is_as_without_exchange(self):
        tables = condition("heater", "power", power=50), radiation("all", 0.8, 280)
        config = self.model({"case": box([0, 0, 0], [0.3, 0.2, 0.1])}, *tables)
        result = self.run_model(config)
        self.assertIn("the outside of a closed part", self.messages)
        self.assertNotIn("radiation", result.summary)
        alone = self.run_model(config + "exchange = false\n", output="alone")
        np.testing.assert_array_equal(result.temperature, alone.temperature)

    def test_an_open_sheet_radiates_from_its_outer_side_however_it_is_wound(self):
        points, triangles = cap(1, 1.2, 6)
        for winding in (triangles, triangles[:, ::-1]):
            bowl = (points, winding)
            self.run_model(self.model({"bowl": bowl}, radiation("bowl", 1), held("bowl", 500)))
            self.assert_share(self.last["power:bowl"], -area_of(bowl) * SIGMA * 500**4, 1e-12)

    def test_what_cannot_be_told_is_refused(self):
        plates = {"low": square(0), "high": square(1)}
        self.refuse_model(
            self.model(plates, UP, radiation("high", 1)), "conditions.1", "no outside", "(0, 0, 1)"
        )
        pair = [
            radiation(name, emissivity, region="high")
            for name, emissivity in [("a", 0.1), ("b", 0.9)]
        ]
        self.refuse_model(self.model(plates, UP, *pair), '"a" and "b"', "which is on which")
        twice = radiation("all", 0.5, sides=2)
        self.refuse_model(self.model(plates, UP, twice), "same side", "one emissivity")

    def test_one_that_names_its_side_leaves_the_other(self):
        sheets = {"low": square(0), "high": square(1)}
        tables = radiation("top", 0.5, region="high", side="front"), radiation("high", 1)
        self.run_model(self.model(sheets, UP, *tables, held("all", 500)), FEW_RAYS)
        self.assert_share(self.last["power:high"], -(1 - 0.1998249) * SIGMA * 500**4, 0.005)


if __name__ == "__main__":
    unittest.main()
