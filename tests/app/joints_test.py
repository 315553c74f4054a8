"""Parts that touch, and contacts, against resistances in series."""

import unittest

import numpy as np
from plates import condition
from sheets import SHEET, STEADY, THICKNESS, SheetsTest, flat, sheet, turned
from support import AS_GIVEN

ENDS = 'left = { boundary = "x < 1e-3" }\nright = { boundary = "x > 99.999" }\n'
DRIVEN = (
    condition("hot", "fixed", "left", temperature=100)
    + condition("cold", "fixed", "right", temperature=0)
    + STEADY
)
GROUPS = 'a = { group = "a" }\nb = { group = "b" }\n'


class Seams(SheetsTest):
    def test_a_butt_joint_conducts_as_one_plate_whatever_its_vertices(self):
        for rows in ((1, 2), (10, 11), (3, 40)):
            sheets = {"a": flat(0, 40, 3, rows[0]), "b": flat(40, 100, 2, rows[1])}
            result = self.solve(sheets, "[regions]\n" + ENDS + DRIVEN, AS_GIVEN)
            # The field is linear, which linear elements hold exactly.
            self.assert_share(self.last["power:hot"], SHEET * 50, 1e-9)
            self.assertEqual(len(result.points), result.summary["input_vertices"])
            self.assertIn("bonded", self.messages)

    def test_a_seam_is_no_boundary_even_when_it_is_oblique_and_rounded(self):
        sheets, rotation = turned({"a": flat(0, 40, 3, 7), "b": flat(40, 100, 2, 5)})
        x = " + ".join(f"{share}*{axis}" for share, axis in zip(rotation[0], "xyz", strict=True))
        regions = "[regions]\n" + ENDS.replace("x ", x + " ") + 'rim = { union = ["boundary"] }\n'
        result = self.solve(sheets, regions + DRIVEN)
        self.assert_share(self.last["power:hot"], SHEET * 50, 1e-4)
        self.assert_share(result.summary["region_areas"]["rim"], 300, 1e-5)

    def test_edges_that_overlap_in_part_are_bonded_along_that(self):
        sheets = {"a": flat(0, 50), "b": flat(50, 100, low=40)}
        result = self.solve(sheets, '[regions]\nrim = { union = ["boundary"] }\n' + ENDS + DRIVEN)
        self.assert_share(result.summary["region_areas"]["rim"], 400 - 20, 1e-9)

    def test_a_rib_passes_its_heat_into_the_face_that_it_stands_on(self):
        for cells in (1, 4, 9):
            rib = sheet(np.array([30, 0, 0]), [0, 50, 0], [0, 0, 40], 3, 2)
            rest = (
                '[regions]\ntop = { boundary = "z > 39.999" }\n'
                + ENDS
                + condition("top", "fixed", "top", temperature=100)
                + condition("left", "fixed", "left", temperature=0)
                + condition("right", "fixed", "right", temperature=0)
                + STEADY
            )
            result = self.solve({"a": flat(0, 100, cells, cells), "b": rib}, rest, AS_GIVEN)
            self.assert_share(self.last["power:top"], SHEET * 50 * 100 / (40 + 30 * 70 / 100), 1e-9)
            self.assertEqual(len(result.points), result.summary["input_vertices"])

    def test_ribs_that_cross_and_overhang_lose_their_open_edges_on_the_base(self):
        sheets = {
            "base": flat(0, 100, 3, 2),
            "one": sheet(np.array([20, -10, 0]), [40, 80, 0], [0, 0, 10], 2, 1),
            "two": sheet(np.array([10, 30, 0]), [80, -10, 0], [0, 0, -10], 5, 1),
        }
        rest = (
            '[regions]\nlow = { boundary = "abs(z) < 1e-6" }\n[initial]\ntemperature = 0\n'
            "[time]\nend = 1\n"
        )
        result = self.solve(sheets, rest, AS_GIVEN)
        self.assert_share(result.summary["region_areas"]["low"], 300 + np.hypot(15, 30), 1e-6)
        self.assertNotIn("separate", self.messages)

    def test_coincident_sheets_of_different_groups_both_count(self):
        sheets = {"a": flat(0, 100, 2, 2), "b": flat(0, 100, 2, 2)}
        other = '[[material.regions]]\nregion = "b"\nthickness = 0.002\n'
        air = condition("air", "convection", "a", h=90, ambient=0)
        rest = other + "[regions]\n" + ENDS + GROUPS + air + DRIVEN.replace("right", "left")
        result = self.solve(sheets, rest.replace("temperature = 0", "temperature = 100"))
        m = np.sqrt(90 / (3 * SHEET))
        self.assertGreater(len(result.points), result.summary["input_vertices"])
        self.assert_share(
            -self.last["power:air"], 3 * SHEET * m * 0.05 * 100 * np.tanh(m / 10), 0.01
        )
        self.assert_share(result.summary["mass"], 2000 * 0.003 * 0.005, 1e-12)

    def test_parts_with_a_gap_are_said_to_be_separate(self):
        self.solve({"a": flat(0, 49.9), "b": flat(50, 100)}, "[regions]\n" + ENDS + DRIVEN)
        self.assertIn("2 separate parts", self.messages)
        self.assertLess(abs(self.last["power:hot"]), 1e-9)


class Contacts(SheetsTest):
    EDGES = (
        'inner = { boundary = "abs(x - 40) < 1e-6 || abs(x - 41) < 1e-6" }\n'
        'end = { intersect = ["a", "inner"] }\nstart = { intersect = ["b", "inner"] }\n'
    )

    def joint(self, sheets, between, keys, *settings):
        contact = f'[[contacts]]\nname = "joint"\nbetween = {between}\n{keys}\n'
        edges = self.EDGES if "end" in between else ""
        return self.solve(
            sheets, "[regions]\n" + ENDS + GROUPS + edges + contact + DRIVEN, *settings
        )

    def test_edges_conduct_through_a_resistance_across_a_gap_or_none(self):
        for gap, rows in ((1, 7), (0, 7), (0, 4)):
            sheets = {"a": flat(0, 40, 3, 4), "b": flat(40 + gap, 100, 2, rows)}
            plates = (100 - gap) / (50 * SHEET)
            for keys, resistance in (
                ("conductance = 2000", 1 / (2000 * 0.05 * THICKNESS)),
                ("total = 0.5", 2),
                ("", 0),
            ):
                self.joint(sheets, ["end", "start"], keys + "\ngap = 1.5")
                # Only a bonded contact adds a resistance that the mesh sets.
                self.assert_share(
                    self.last["power:hot"], 100 / (plates + resistance), 1e-5 if keys else 0.01
                )
                self.assert_share(self.last["power:joint"], self.last["power:hot"], 1e-7)

    def test_a_lap_joint_is_a_transmission_line(self):
        sheets = {"a": flat(0, 60, 2, 1), "b": flat(35, 100, 3, 2, height=1)}
        for conductance in (300, 1e4, 1e6, None):
            self.joint(sheets, ["b", "a"], f"conductance = {conductance}" if conductance else "")
            # The mean of the two temperatures falls evenly, and their difference by cosh.
            decay = np.sqrt(SHEET / (2 * conductance)) if conductance else 1e-9
            lap = 0.025 / 2 + decay / np.tanh(0.0125 / decay)
            self.assert_share(self.last["power:hot"], 100 * SHEET * 0.05 / (0.075 + lap), 0.01)
            self.assert_share(self.last["power:joint"], -self.last["power:hot"], 1e-7)

    def test_a_contact_holds_with_a_conductivity_that_follows_the_temperature(self):
        sheets = {"a": flat(0, 40, 3, 4), "b": flat(41, 100, 2, 7)}
        self.joint(
            sheets, ["end", "start"], "total = 0.1\ngap = 1.5", 'material.conductivity="100 + T"'
        )
        watts, before, after = (
            self.last[name] for name in ("power:joint", "mean:end", "mean:start")
        )

        def potential(temperature):
            return THICKNESS * 50 * (100 * temperature + temperature**2 / 2)

        self.assert_share((potential(100) - potential(before)) / 40, watts, 1e-5)
        self.assert_share(0.1 * (before - after), watts, 1e-5)
        self.assert_share(potential(after) / 59, watts, 1e-5)

    def test_two_warm_plates_meet_at_their_mean_and_keep_their_heat(self):
        sheets = {"a": flat(0, 100, 2, 1), "b": flat(0, 100, 3, 4, height=1)}
        rest = (
            "[regions]\n" + GROUPS + '[[contacts]]\nbetween = ["a", "b"]\nconductance = 500\n'
            '[initial]\ntemperature = "z < 0.5 ? 80 : 20"\n[time]\nend = 4\n'
        )
        history = self.solve(sheets, rest).history
        gap = 60 * np.exp(-2 * 500 / 2000 * history["time"])
        np.testing.assert_allclose(history["mean:a"], 50 + gap / 2, atol=60e-4)
        np.testing.assert_allclose(history["power:contact0"], 500 * 0.005 * gap, atol=150e-4)
        np.testing.assert_allclose(history["mean"], 50, rtol=1e-12)

    def test_regions_that_do_not_meet_or_share_vertices_are_refused(self):
        self.write_sheets({"a": flat(0, 60), "b": flat(35, 100, height=3)})
        for between, keys, words in (
            (["a", "b"], "", ["contacts.0", "do not face", "3 away"]),
            (["a", "all"], "gap = 4", ["contacts.0.between", "both have the vertex"]),
            (["a"], "", ["contacts.0.between", "two regions"]),
            (["a", "b"], "total = 1\nconductance = 1", ["either total or conductance"]),
        ):
            contact = f"[[contacts]]\nbetween = {between}\n{keys}\n"
            self.write("case.toml", self.config("[regions]\n" + ENDS + GROUPS + contact + DRIVEN))
            self.refuse(["run", "case.toml"], *words)


if __name__ == "__main__":
    unittest.main()
