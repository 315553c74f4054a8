"""What pictures and plots call the field."""

import json
import unittest
from xml.etree import ElementTree

from support import AS_GIVEN, ProgramTest, diffusion

PLATE = diffusion("plate.off", "x", 0.1)
NAMED = ("output.name=Fluorescence", "output.unit=a.u.")


class Labels(ProgramTest):
    def setUp(self):
        super().setUp()
        self.points = self.write_plate("plate.off", 2, 1, 20, 10)

    def label(self, *settings, output="out"):
        """The upright text of history.svg."""
        self.simulate(PLATE, AS_GIVEN, *settings, output=output)
        texts = ElementTree.parse(self.folder / output / "history.svg").findall("{*}text")
        (label,) = (text.text for text in texts if "transform" in text.attrib)
        return label

    def picture(self, *arguments):
        self.succeed(*arguments)
        return (self.folder / "a.png").read_bytes()

    def write_columns(self, heading):
        rows = (f"{i},{x},{y}\n" for i, (x, y, _) in enumerate(self.points))
        self.write("map.csv", heading + "\n" + "".join(rows))

    def test_the_config_names_the_field(self):
        self.assertEqual(self.label(*NAMED), "Fluorescence (a.u.)")
        self.assertEqual(self.label(), "Value")
        self.assertEqual(self.label("temperature_unit=K"), "Temperature (K)")
        self.assertEqual(
            self.label("temperature_unit=C", "output.name=Skin", "output.unit=°C"), "Skin (°C)"
        )
        markup = "<b>{}&amp; ]]> Ca²⁺"
        self.assertEqual(self.label(f"output.name={json.dumps(markup)}"), markup)

    def test_results_in_different_units_are_not_compared(self):
        self.label("output.unit=mM", output="a")
        self.label("output.unit=uM", output="b")
        self.refuse(["compare", "a", "b"], '"mM"', '"uM"', "output.unit")

    def test_a_unit_cannot_contradict_the_scale(self):
        self.write("case.toml", 'temperature_unit = "C"\n' + PLATE)
        for unit in ("K", "a.u."):
            arguments = ["run", "case.toml", "--set", f"output.unit={unit}"]
            self.refuse(arguments, "output.unit", "temperature_unit")

    def test_a_column_names_the_field_unless_the_config_does(self):
        initial = 'initial.temperature={ file = "map.csv", column = 2 }'
        self.write_columns("vertex,other,depth (mm)")
        self.assertEqual(self.label(initial), "depth (mm)")
        self.assertEqual(self.label(initial, "output.unit=mm"), "depth (mm)")
        self.assertEqual(self.label(initial, *NAMED), "Fluorescence (a.u.)")
        self.write_columns("vertex,other,../surf/lh.thickness")
        self.assertEqual(self.label(initial), "thickness")
        self.write_columns("vertex,other,skin")
        self.assertEqual(self.label(initial, "temperature_unit=C"), "Temperature (°C)")
        self.write("map.csv", "".join(f"{x}\n" for x in self.points[:, 0]))
        self.assertEqual(self.label('initial.temperature={ file = "map.csv" }'), "Value")

    def test_a_result_does_not_name_the_next_runs_field(self):
        self.label(*NAMED, output="first")
        geometry = "geometry.file=first/result.vtkhdf"
        self.assertEqual(self.label(geometry), "Value")
        self.assertEqual(self.label(geometry, "initial.temperature={array='temperature'}"), "Value")
        area = "initial.temperature={array='vertex_area'}"
        self.assertTrue(self.label(geometry, area).startswith("vertex_area"))

    def test_every_picture_reads_the_name_from_the_result(self):
        # The column's name and the config's are the same words by two ways.
        self.write_columns("vertex,depth,other")
        initial = 'initial.temperature={ file = "map.csv", column = "depth" }'
        pictures = []
        for settings in ([], ["output.name=depth"], ["output.name=width"]):
            self.label(initial, 'output.formats=["pvd", "vtkhdf"]', *settings)
            drawn = [(self.folder / "out/preview.png").read_bytes()]
            drawn.append(self.picture("compare", "out", "out", "--picture", "a.png"))
            for result in ("out", "out/result.pvd"):
                drawn.append(self.picture("render", result, "a.png", "--size", "300x200"))
            pictures.append(drawn)
        for by_column, by_config, renamed in zip(*pictures, strict=True):
            self.assertTrue(by_column == by_config != renamed)

    def test_a_name_is_no_change_to_a_resumed_run_or_sweep(self):
        named = [word for setting in NAMED for word in ("--set", setting)]
        self.write("case.toml", PLATE)
        self.succeed("run", "case.toml")
        self.succeed("run", "case.toml", "--resume", "--set", "time.end=0.2", *named)
        self.write("many.toml", PLATE + '[sweep]\n"material.diffusivity" = [1, 2]\n')
        self.succeed("sweep", "many.toml")
        before = {file: file.read_bytes() for file in self.folder.glob("many/*/summary.json")}
        self.assertEqual(len(before), 2)
        self.succeed("sweep", "many.toml", "--resume", *named)
        self.assertEqual({file: file.read_bytes() for file in before}, before)


if __name__ == "__main__":
    unittest.main()
