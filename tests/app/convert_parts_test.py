"""Parts of a geometry: `--group`, `geometry.group` and `--each-label`; and CAD files."""

import itertools
import shlex
import unittest

import meshio
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from support import AS_GIVEN, ProgramTest, diffusion, plate
from sweeping import SweepTest

CORNERS = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)]
FACES = [(0, 3, 2, 1), (4, 5, 6, 7), (0, 1, 5, 4), (1, 2, 6, 5), (2, 3, 7, 6), (3, 0, 4, 7)]


def nested_boxes():
    """A Gmsh file of 27 unit cubes. The middle one is the volume "core", within the surface 1002;
    the others are the volume 1. The surface "shelf" is one face outside and one inside."""
    nodes = list(itertools.product(range(4), repeat=3))

    def cube(corner):
        return [nodes.index(tuple(np.add(corner, step))) + 1 for step in CORNERS]

    rows = [(5, 2 if at == (1, 1, 1) else 1, cube(at)) for at in np.ndindex(3, 3, 3)]
    rows += [(3, 1002, np.take(cube((1, 1, 1)), face)) for face in FACES]
    rows += [(3, 7, np.take(cube((0, 0, 0)), face)) for face in FACES[:2]]
    lines = ["$MeshFormat\n2.2 0 8\n$EndMeshFormat"]
    lines += ['$PhysicalNames\n2\n3 2 "core"\n2 7 "shelf"\n$EndPhysicalNames\n$Nodes\n64']
    lines += [f"{i} {x} {y} {z}" for i, (x, y, z) in enumerate(nodes, 1)]
    lines += [f"$EndNodes\n$Elements\n{len(rows)}"]
    for i, (kind, physical, members) in enumerate(rows, 1):
        lines.append(f"{i} {kind} 2 {physical} 1 " + " ".join(map(str, members)))
    return "\n".join([*lines, "$EndElements\n"])


class TakingAGroup(SweepTest):
    def setUp(self):
        super().setUp()
        self.write("boxes.msh", nested_boxes())
        self.points, triangles = plate(3, 1, 3, 1)
        lines = [f"v {x} {y} {z}" for x, y, z in self.points]
        for a, b, c in triangles:
            lines += ["g left" if a == 0 else "g right", f"f {a + 1} {b + 1} {c + 1}"]
        self.write("plate.obj", "\n".join([*lines, "g rim", "l 1 2 3 4\n"]))

    def test_a_volume_mesh_gives_its_boundary_and_names_what_is_inside(self):
        done = self.succeed("convert", "boxes.msh", "a.vtp")
        self.assertIn("'1002', 'core'", done.stderr)
        self.assertEqual(self.info("a.vtp")["area"], 54)

    def test_a_group_is_whole_wherever_it_lies(self):
        for group, area, volume, vertices in [
            ("1002", 6, 1, 8),
            ("core", 6, 1, 8),
            ("1", 60, 26, 64),
            ("shelf", 2, None, 8),
        ]:
            self.succeed("convert", "boxes.msh", "a.vtp", "--group", group)
            info = self.info("a.vtp")
            self.assertEqual((info["area"], info["vertices"]), (area, vertices), group)
            self.assertAlmostEqual(info["volume"], volume, places=12)
            self.assertEqual(info["repeated_triangles"], 0)

    def test_other_groups_keep_their_share(self):
        self.succeed("convert", "plate.obj", "a.vtp", "--group", "right")
        self.assertEqual(
            self.info("a.vtp")["groups"],
            [
                {"name": "right", "triangles": 4, "edges": 0},
                {"name": "rim", "triangles": 0, "edges": 2},
            ],
        )

    def test_a_run_keeps_the_files_vertices_and_their_data(self):
        np.savetxt(self.folder / "start.txt", 10 + self.points[:, 0])
        config = diffusion("plate.obj", "0", 50, 'unit = "m"\ngroup = "right"')
        result = self.simulate(config, AS_GIVEN, 'initial.temperature={file="start.txt"}')
        assert_array_equal(result.points, self.points)
        expected = np.where(self.points[:, 0] < 1, np.nan, 10 + self.points[:, 0])
        assert_allclose(result.temperature[0], expected)
        # The mean of 10 + x from 1 to 3, within the default tolerance of the span.
        assert_allclose(result.temperature[-1], expected * 0 + 12, atol=2e-3)

    def test_a_sweep_and_a_resume_notice_the_group(self):
        config = diffusion("boxes.msh", "x", 0.01, 'unit = "m"\ngroup = 1002\nrefine = false')
        self.sweep(config + '[sweep]\n"geometry.group" = [1002, "shelf", "1"]\n', output="all")
        areas = [self.info(f"all/{name}")["area"] for name in self.column("name", "all")]
        self.assertEqual(areas, [6, 2, 60])
        self.simulate(config)
        resume = ["run", "case.toml", "--output", "out", "--resume", "--set", "time.end=0.02"]
        self.refuse([*resume, "--set", "geometry.group=shelf"], "geometry.group")
        self.succeed(*resume)

    def test_refusals_say_which_groups_there_are(self):
        self.refuse(
            ["convert", "boxes.msh", "a.stl", "--group", "cor"], "--group", "'1002'", "'core'?"
        )
        self.refuse(["convert", "plate.obj", "a.stl", "--group", "rim"], "only edges")
        self.refuse(["convert", "strip.off", "a.stl", "--group", "a"], "strip.off", "no groups")
        self.write_mask("a.nrrd", np.ones((2, 2, 2)), np.eye(3), [0, 0, 0])
        self.refuse(["convert", "a.nrrd", "a.stl", "--group", "1"], "--group", "is a mask")
        self.write("a.toml", diffusion("plate.obj", "0", 1, 'unit = "m"\ngroup = "top"'))
        self.refuse(["run", "a.toml"], "a.toml:4", "geometry.group", "'left', 'right'")


class EachLabel(ProgramTest):
    def setUp(self):
        super().setUp()
        self.voxels = np.zeros((12, 14, 30))
        self.voxels[2:10, 3:11, 2:12] = 3
        self.voxels[4:6, 5:7, 4:6] = 5
        self.voxels[1, 1, 20] = 3
        self.voxels[4:8, 5:9, 24:] = 7
        self.voxels[4:8, 5:9, 22:24] = 9
        self.write_mask("a.nrrd", self.voxels, [[1, 0.1, 0], [0, 2, 0], [0, 0, -3]], [0.1, 20, 30])

    def name_labels(self, names):
        fields = "".join(
            f"Segment{i}_Name:={name}\nSegment{i}_LabelValue:={label}\nSegment{i}_Layer:=0\n"
            for i, (label, name) in enumerate(names.items())
        )
        plain = (self.folder / "a.nrrd").read_bytes()
        (self.folder / "a.seg.nrrd").write_bytes(
            plain.replace(b"\n\n", f"\n{fields}\n".encode(), 1)
        )

    def listing(self, folder):
        return sorted(path.name for path in (self.folder / folder).iterdir())

    def test_each_mesh_is_what_its_label_gives_alone(self):
        for options in [(), ("--open", "--largest", "--space", "ras"), ("--max-triangles", 60)]:
            done = self.succeed("convert", "a.nrrd", "x/y/{label}.ply", "--each-label", *options)
            self.assertNotIn("warning", done.stderr)
            self.assertEqual(self.listing("x/y"), ["3.ply", "5.ply", "7.ply", "9.ply"])
            for label in (3, 5, 7, 9):
                self.succeed("convert", "a.nrrd", "one.ply", "--label", label, *options)
                files = self.files()
                self.assertEqual(
                    files[self.folder / f"x/y/{label}.ply"], files[self.folder / "one.ply"]
                )

    def test_names_are_safe_and_distinct(self):
        self.name_labels({3: "Liver", 5: "liver", 7: "../{label}/x", 8: "absent"})
        self.succeed("convert", "a.seg.nrrd", "organs/{label}.stl", "--each-label")
        self.assertEqual(
            self.listing("organs"), ["9.stl", "Liver.stl", "_._{label}_x.stl", "liver-2.stl"]
        )

    def test_label_chooses_among_them(self):
        self.name_labels({3: "liver", 7: "12"})
        chosen = ["--label", "liver", "--label", 12, "--label", 9]
        self.succeed("convert", "a.seg.nrrd", "x/{label}/{label}.off", "--each-label", *chosen)
        self.assertEqual(self.listing("x"), ["12", "9", "liver"])
        self.assertEqual(self.listing("x/liver"), ["liver.off"])

    def test_nothing_is_written_unless_all_can_be(self):
        each = ["convert", "a.nrrd", "x/{label}.stl", "--each-label"]
        self.refuse([*each, "--max-triangles", 6], "--max-triangles", "x/3.stl")
        self.refuse([*each, "--threshold", 1], "--threshold")
        self.refuse([*each, "--label", 4], "--label", "3, 5, 7, 9")
        (self.folder / "x/9.stl").mkdir(parents=True)
        self.refuse(each, "x/9.stl", "folder")
        self.refuse(each[:-1], "needs --each-label")
        self.refuse(["convert", "a.nrrd", "a.stl", "--each-label"], "{label}")
        self.refuse(["convert", "a.nrrd", "a.nrrd/{label}.stl", "--each-label"], "a.nrrd")
        self.write_plate("a.off", 1, 1, 1, 1)
        self.refuse(["convert", "a.off", *each[2:]], "is a mesh", "--group")


class CadFiles(ProgramTest):
    def test_every_command_gives_a_command_that_converts_them(self):
        for name, words in [
            ("a.STEP", ["STEP", "gmsh a.STEP -2"]),
            ("a.igs", ["IGES", "gmsh a.igs -2"]),
            ("a.bdf", ["Nastran", "gmsh a.bdf -save"]),
            ("a.inp", ["Abaqus", "meshio convert a.inp"]),
        ]:
            self.write(name, "words\n")
            self.write("a.toml", diffusion(name, "0", 1))
            for command in [
                ["info", name],
                ["init", name],
                ["convert", name, "b.stl"],
                ["run", "a.toml"],
                ["smooth", name, "a.txt", "b.txt", "--fwhm", 1],
            ]:
                self.refuse(command, *words)

    def test_the_command_for_a_deck_works_as_printed(self):
        name = "Ann's plate.inp"
        nodes = "1, 0,0,0\n2, 2,0,0\n3, 2,1,0\n4, 0,1,0"
        self.write(name, f"*NODE\n{nodes}\n*ELEMENT, TYPE=S4R, ELSET=A\n1, 1,2,3,4\n")
        *tool, source, target = shlex.split(self.call("info", name).stderr.splitlines()[-1])
        self.assertEqual(tool, ["meshio", "convert"])
        meshio.read(self.folder / source).write(self.folder / target)
        self.assertEqual(self.info(target)["area"], 2)


if __name__ == "__main__":
    unittest.main()
