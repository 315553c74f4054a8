"""Users' names stay text in every file that is written, as other programs' parsers read it."""

import csv
import json
import unittest
from xml.etree import ElementTree

import h5py
from support import ProgramTest, diffusion

NAMES = [
    'a,"b";c',
    "two\nlines\r\nand\ttab",
    "<g>&amp;]]><!--'",
    "../up/and\\back",
    ".",
    "=1+1",
    "@SUM(A1)",
    "-x side",
    "#1",
    "{} %s {0}",
    " µm 左 🔥 ",
]
FORMULAS = ("=1+1", "@SUM(A1)", "-x side")


def quoted(name):
    """JSON's strings are TOML's too."""
    return json.dumps(name, ensure_ascii=False)


def names_in(xml_file, tag):
    return {element.get("Name") for element in ElementTree.parse(xml_file).iter(tag)}


class Names(ProgramTest):
    def write_triangle(self, names):
        """A .vtp with a point array of each name, which holds that name's index."""
        root = ElementTree.Element("VTKFile", type="PolyData")
        data = ElementTree.SubElement(root, "PolyData")
        piece = ElementTree.SubElement(data, "Piece", NumberOfPoints="3", NumberOfPolys="1")

        def add(parent, text, kind="Float64", **more):
            ElementTree.SubElement(parent, "DataArray", more, type=kind, format="ascii").text = text

        arrays = ElementTree.SubElement(piece, "PointData")
        for index, name in enumerate(names):
            add(arrays, f"{index} {index} {index}", Name=name)
        add(ElementTree.SubElement(piece, "Points"), "0 0 0 1 0 0 0 1 0", NumberOfComponents="3")
        polys = ElementTree.SubElement(piece, "Polys")
        add(polys, "0 1 2", "Int64", Name="connectivity")
        add(polys, "3", "Int64", Name="offsets")
        ElementTree.ElementTree(root).write(self.folder / "one.vtp", encoding="utf-8")

    def run_triangle(self, arrays=(), more=""):
        self.write_triangle(arrays)
        config = diffusion("one.vtp", "x", 1, 'unit = "mm"\nspace = "lps"') + more
        return self.simulate(config, 'output.formats=["xdmf","pvd"]')

    def rows_of(self, name):
        with (self.folder / name).open(newline="", encoding="utf-8") as file:
            return list(csv.reader(file))

    def test_probes_regions_and_conditions(self):
        config = ""
        for name in map(quoted, NAMES):
            config += f'[regions.{name}]\nwhere = "x > -1"\n'
            config += f"[[probes]]\nname = {name}\npoint = [0, 0, 0]\n"
            config += f'[[conditions]]\nname = {name}\ntype = "rate"\nregion = {name}\nrate = 1\n'
        result = self.run_triangle(more=config)
        for kind in ("probe", "mean", "min", "max", "power"):
            columns = [name for name in result.history if name.startswith(f"{kind}:")]
            self.assertEqual(columns, [f"{kind}:{name}" for name in NAMES])
        resolved = result.summary["config"]
        self.assertEqual(list(resolved["regions"]), NAMES)
        for section in ("probes", "conditions"):
            self.assertEqual([item["name"] for item in resolved[section]], NAMES)
        drawn = "".join(ElementTree.parse(self.folder / "out/history.svg").getroot().itertext())
        for name in NAMES[:3]:
            self.assertIn(f"probe:{name}", drawn)

    def test_arrays_in_a_result(self):
        self.run_triangle(NAMES)
        out = self.folder / "out"
        with h5py.File(out / "result.vtkhdf") as file:
            stored = {}
            for key, array in file["VTKHDF/PointData"].items():
                name = array.attrs.get("name", key)
                stored[name.decode() if isinstance(name, bytes) else name] = array[0]
            indexed = {
                array.get("Name"): file[array[0].text.split(":")[1]][0]
                for array in ElementTree.parse(out / "result.xdmf").iter("Attribute")
            }
        for values in (stored, indexed):
            self.assertEqual([values[name] for name in NAMES], list(range(len(NAMES))))
        self.assertLessEqual(set(NAMES), names_in(next(out.rglob("*.vtp")), "DataArray"))
        self.succeed("convert", "out", "back.vtu")
        self.assertLessEqual(set(NAMES), names_in(self.folder / "back.vtu", "DataArray"))

    def test_what_xml_forbids_is_replaced(self):
        header = "ply\nformat ascii 1.0\nelement vertex 3\n"
        header += "".join(f"property float {name}\n" for name in ("x", "y", "z", "a\x01\uffffb"))
        header += "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
        self.write("one.ply", header + "0 0 0 1\n1 0 0 1\n0 1 0 1\n3 0 1 2\n")
        self.succeed("convert", "one.ply", "one.vtp")
        self.assertIn("a \ufffdb", names_in(self.folder / "one.vtp", "DataArray"))
        self.succeed("convert", "one.ply", "one.gii")
        gifti = ElementTree.parse(self.folder / "one.gii")
        self.assertIn("a \ufffdb", [value.text for value in gifti.iter("Value")])

    def test_labels_of_points_are_no_formulas_and_read_back(self):
        self.run_triangle()
        labels = [*NAMES, "-5", "007"]
        markup = {"controlPoints": [{"label": name, "position": [0, 0, 0]} for name in labels]}
        self.write("points.mrk.json", json.dumps({"markups": [markup]}))
        self.succeed("sample", "out", "a.csv", "--points", "points.mrk.json")
        expected = [f"'{name}" if name in FORMULAS else name for name in labels]
        self.assertEqual([row[0] for row in self.rows_of("a.csv")[1:]], expected)
        self.succeed("sample", "out", "b.csv", "--points", "a.csv")
        again = [row[0] for row in self.rows_of("b.csv")[1:]]
        self.assertEqual(again, [name.strip() for name in expected])


if __name__ == "__main__":
    unittest.main()
