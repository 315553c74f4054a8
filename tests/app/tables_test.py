"""Tables with units, totals and remarks, from the file to the result."""

import csv
import gzip
import json
import unittest

import numpy as np
from support import AS_GIVEN, ProgramTest

WALL = """
temperature_unit = "C"
[geometry]
file = "plate.off"
unit = "mm"
[material]
conductivity = 15
density = 8000
specific_heat = 500
thickness = 0.001
[initial]
temperature = 20
[time]
end = 600
frames = 1
[output]
preview = false
"""
HEATED = f"""{WALL}
[[conditions]]
name = "q"
type = "power"
region = "all"
power = {{ table = "load.csv" }}
"""
HELD = """
[regions]
left = { boundary = "x < 1e-6" }
right = { boundary = "x > 99.999" }
[[conditions]]
name = "hot"
type = "fixed"
region = "left"
temperature = 200
[[conditions]]
type = "fixed"
region = "right"
temperature = 0
"""
SAMPLE = ("sample", "out", "at.csv", "--points")


class TableFiles(ProgramTest):
    def setUp(self):
        super().setUp()
        self.points = self.write_plate("plate.off", 100, 100, 10, 2)

    def test_a_load_table_gives_its_joules(self):
        for table, joules in [
            ("time (s),power (kW)\n0,0.01\n600,0.01\n", 6000),
            ("time_d,power\n0,1\n1,1\n1,0\n", 600),
            ("time,power,voltage\n0,40 W,12\n600,40 W,12\n", 24000),
            ("Sample,Elapsed (s),Power\n1,0,1\n2,600,1\n3,600,0\n", 600),
        ]:
            with self.subTest(table):
                self.write("load.csv", table)
                energy = self.simulate(HEATED, AS_GIVEN).history["energy"]
                # A constant power is integrated exactly, but for rounding.
                np.testing.assert_allclose(energy[-1] - energy[0], joules, rtol=1e-9)

    def test_a_conductivity_in_kelvin(self):
        self.write("k.csv", "T (K),k (mW/(cm K))\n273.15,100\n473.15,300\n")
        steady = ("time={steady=true}", 'material.conductivity={table="k.csv",of="T"}')
        watts = self.simulate(WALL + HELD, *steady).history["power:hot"][-1]
        # Kirchhoff's transform: the mean conductivity, 20. Within the default mesh_tolerance.
        np.testing.assert_allclose(watts, 20 * 0.001 * 200, rtol=0.01)

    def test_per_vertex_data_in_its_own_unit(self):
        count = len(self.points)
        wall = 'material.thickness={file="wall.csv",column="wall"}'
        for table in [
            "wall (mm),other\n" + "2,7\n" * count,
            "wall,other\nmm,\n" + "2,7\n" * count,
            "wall,other\n" + "2 mm,7\n" * count,
            "site,wall_mm\n" + "a,2\n" * count + f"Total,{2 * count}\n",
        ]:
            with self.subTest(table[:20]):
                self.write("wall.csv", table)
                mass = self.simulate(WALL, AS_GIVEN, wall).summary["mass"]
                self.assertAlmostEqual(mass, 8000 * 0.01 * 0.002)
        self.write("wall.csv", "wall (gauge)\n" + "2\n" * count)
        self.refuse(["run", "case.toml", "--check", "--set", wall], "wall (gauge)")

    def test_points_in_their_own_units(self):
        self.simulate(WALL, AS_GIVEN, "initial.temperature=x", "time.end=1e-9")
        for table in [
            "label,x (ft),y (mm),z (m)\na,0.1,50,0\nTotal,0.1,50,0\n",
            "x,y,z\n3.048 cm,50 mm,0 m\n",
            "x,y,z,unit\n3.048,5,0,cm\n",
            "pos_y,pos_x,pos_z\n50,30.48,0\n",
        ]:
            with self.subTest(table):
                self.write("p.csv", table)
                self.succeed(*SAMPLE, "p.csv")
                with (self.folder / "at.csv").open() as file:
                    (row,) = csv.DictReader(file)
                self.assertAlmostEqual(float(row["temperature"]), 30.48)
        for table, cause in [
            ("x (px),y (px),z (px)\n1,2,3\n", "x (px)"),
            ("x_vox,y_vox,z_vox\n1,2,3\n", "x_vox"),
            ("x (mm),y,z\n1,2,3\n", "only some"),
            ("x,y,z,X (m)\n1,2,3,4\n", "X (m)"),
            ("No.,u,v\n1,5,5\n2,7,7\n", "x, y and z"),
        ]:
            self.write("p.csv", table)
            self.refuse([*SAMPLE, "p.csv"], "p.csv", cause)

    def test_markups_that_are_nested_too_deeply(self):
        self.simulate(WALL, AS_GIVEN)
        deep = "[" * 200_000 + "]" * 200_000
        self.write("p.json", json.dumps({"markups": [{"controlPoints": 0}]}).replace("0", deep))
        self.refuse([*SAMPLE, "p.json"], "p.json", "64 levels")

    def test_a_config_in_any_encoding(self):
        text = WALL.replace('"C"', '"°C"')
        for encoding in ["utf-8-sig", "utf-16", "cp1252"]:
            (self.folder / "case.toml").write_text(text, encoding=encoding)
            self.succeed("run", "case.toml", "--check")

    def test_gzipped_text_has_a_limit(self):
        mesh = (self.folder / "plate.off").read_bytes()
        blank_megabyte = gzip.compress(b" " * 1_000_000)
        (self.folder / "a.off.gz").write_bytes(gzip.compress(mesh) + blank_megabyte)
        self.assertEqual(self.info("a.off.gz")["vertices"], len(self.points))
        (self.folder / "a.off.gz").write_bytes(gzip.compress(mesh) + blank_megabyte * 500)
        self.refuse(["info", "a.off.gz"], "a.off.gz", "more than 100 MB")


if __name__ == "__main__":
    unittest.main()
