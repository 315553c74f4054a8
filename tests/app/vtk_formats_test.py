"""VTK's formats, against VTK's Python module and meshio."""

import itertools
import shutil
import unittest
from xml.etree import ElementTree

import meshio
import numpy as np
from support import ROOT, ProgramTest, diffusion, enclosed, is_closed_and_consistent
from vtkmodules import vtkCommonDataModel as Model
from vtkmodules import vtkIOXML as Xml
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkIdList, vtkPoints, vtkStringArray
from vtkmodules.vtkFiltersSources import vtkCellTypeSource, vtkSphereSource
from vtkmodules.vtkIOLegacy import vtkPolyDataReader, vtkUnstructuredGridWriter
from vtkmodules.vtkIOParallelXML import vtkXMLPPolyDataWriter

CORNERS = np.array([[x, y, z] for z in (0, 1) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))], float)
FACES = [[0, 3, 2, 1], [4, 5, 6, 7], [0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7]]

TWO_GROUPS = """$MeshFormat
2.2 0 8
$EndMeshFormat
$PhysicalNames
2
2 1 "left"
2 2 "right"
$EndPhysicalNames
$Nodes
4
1 0 0 0
2 1 0 0
3 1 1 0
4 0 1 0
$EndNodes
$Elements
2
1 2 2 1 1 1 2 3
2 2 2 2 2 1 3 4
$EndElements
"""


def grid_of(points, cells, **cell_arrays):
    """Each cell is its type and its points, or for a polyhedron its faces."""
    grid = Model.vtkUnstructuredGrid()
    grid.SetPoints(vtkPoints())
    grid.GetPoints().SetData(numpy_to_vtk(np.array(points, float), deep=True))
    for kind, listed in cells:
        stream = listed
        if kind == Model.VTK_POLYHEDRON:
            stream = [len(listed), *(i for face in listed for i in (len(face), *face))]
        ids = vtkIdList()
        for i in stream:
            ids.InsertNextId(int(i))
        grid.InsertNextCell(kind, ids)
    for name, values in cell_arrays.items():
        array = numpy_to_vtk(np.asarray(values), deep=True)
        array.SetName(name)
        grid.GetCellData().AddArray(array)
    return grid


def cubes(*places, **cell_arrays):
    """Unit cubes along x, each with its own points."""
    points = np.concatenate([CORNERS + np.array([x, 0, 0]) for x in places])
    cells = [(Model.VTK_HEXAHEDRON, range(8 * i, 8 * i + 8)) for i in range(len(places))]
    return grid_of(points, cells, **cell_arrays)


def block_of(kind, order=1):
    """A box of 2 x 2 x 2."""
    source = vtkCellTypeSource()
    source.SetCellType(kind)
    source.SetCellOrder(order)
    source.SetBlocksDimensions(2, 2, 2)
    source.SetOutputPrecision(source.DOUBLE_PRECISION)
    source.Update()
    return source.GetOutput()


class VtkTest(ProgramTest):
    def save(self, name, data):
        writer = {
            "vtk": vtkUnstructuredGridWriter,
            "vtu": Xml.vtkXMLUnstructuredGridWriter,
            "vtp": Xml.vtkXMLPolyDataWriter,
            "vtm": Xml.vtkXMLMultiBlockDataWriter,
        }[name[-3:]]()
        writer.SetFileName(str(self.folder / name))
        writer.SetInputData(data)
        self.assertEqual(writer.Write(), 1)
        return name

    def load(self, name):
        reader = {
            "vtk": vtkPolyDataReader,
            "vtp": Xml.vtkXMLPolyDataReader,
            "vtu": Xml.vtkXMLUnstructuredGridReader,
        }[name[-3:]]()
        reader.SetFileName(str(self.folder / name))
        reader.Update()
        return reader.GetOutput()

    def surface_of(self, name):
        self.messages = self.succeed("convert", name, "surface.vtu").stderr
        return meshio.read(self.folder / "surface.vtu")

    def assert_solid(self, name, area, volume):
        mesh = self.surface_of(name)
        triangles = mesh.cells_dict["triangle"]
        a, b, c = mesh.points[triangles].transpose(1, 0, 2)
        # Some of the points are stored as float32.
        self.assertAlmostEqual(np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2, area, 5)
        self.assertAlmostEqual(enclosed(mesh.points, triangles)[0], volume, 5)
        self.assertTrue(is_closed_and_consistent(triangles))
        return mesh


class VtkOutput(VtkTest):
    def test_groups_and_metadata_open_in_vtk_and_meshio(self):
        self.write("a.msh", TWO_GROUPS)
        for name, form in itertools.product(("a.vtk", "a.vtp", "a.vtu"), ([], ["--ascii"])):
            with self.subTest(name=name, form=form):
                self.succeed("convert", "a.msh", name, "--unit", "mm", "--space", "lps", *form)
                data = self.load(name)
                np.testing.assert_array_equal(vtk_to_numpy(data.GetPoints().GetData()), CORNERS[:4])
                self.assertEqual(data.GetNumberOfCells(), 2)
                fields = data.GetFieldData()
                self.assertEqual(list(vtk_to_numpy(fields.GetArray("GROUP_TRIANGLES:right"))), [1])
                names = [fields.GetArrayName(i) for i in range(fields.GetNumberOfArrays())]
                self.assertTrue(any("METADATA:" in name for name in names))
                if name == "a.vtp":
                    self.assertEqual(fields.GetAbstractArray("SPACE").GetValue(0), "LPS")
                if name == "a.vtu":
                    mesh = meshio.read(self.folder / name)
                    self.assertEqual(mesh.cells_dict["triangle"].tolist(), [[0, 1, 2], [0, 2, 3]])
                    self.assertEqual(mesh.field_data["GROUP_TRIANGLES:left"].tolist(), [0])
                    self.assertEqual(bytes(mesh.field_data["TEXT:UNIT"]), b"mm\0")

    def test_slicer_is_not_given_a_ras_vtu_in_silence(self):
        self.write("a.msh", TWO_GROUPS)
        self.assertIn("Slicer", self.succeed("convert", "a.msh", "a.vtu", "--space", "ras").stderr)
        self.succeed("convert", "a.vtu", "a.vtp")
        self.assertEqual(self.load("a.vtp").GetFieldData().GetAbstractArray(0).GetValue(0), "RAS")

    def test_names_that_the_legacy_reader_would_take_amiss(self):
        names = [
            "first",
            "metadata",
            "MetaData_x",
            "NULL_ARRAY",
            "5% \u00b5",
            "\u00b5" * 99,
            "last",
        ]
        self.save("a.vtu", cubes(0, **{name: [float(i)] for i, name in enumerate(names)}))
        for form in ([], ["--ascii"]):
            self.succeed("convert", "a.vtu", "a.vtk", *form)
            arrays = self.load("a.vtk").GetCellData()
            self.assertEqual(arrays.GetNumberOfArrays(), len(names))
            for i, name in enumerate(names):
                self.assertEqual(arrays.GetArrayName(i)[:30], name[:30])
                self.assertEqual(vtk_to_numpy(arrays.GetArray(i)).tolist(), [i] * 12)
            self.assertEqual(list(self.surface_of("a.vtk").cell_data), names)

    def test_infinities_survive_text(self):
        self.save("a.vtu", cubes(0, 2, T=[-np.inf, np.inf]))
        self.succeed("convert", "a.vtu", "b.vtu", "--ascii")
        values = vtk_to_numpy(self.load("b.vtu").GetCellData().GetArray("T"))
        self.assertEqual(values.tolist(), [-np.inf] * 12 + [np.inf] * 12)

    def test_a_frame_of_the_release_keeps_its_unit(self):
        frame = ROOT / "tests/app/result_v1/out/result_frames/frame_000000.vtp"
        shutil.copy(frame, self.folder / "old.vtp")
        unit = self.load("old.vtp").GetFieldData().GetAbstractArray("UNIT").GetValue(0)
        self.assertEqual(
            bytes(self.surface_of("old.vtp").field_data["TEXT:UNIT"])[:-1].decode(), unit
        )


class VtkSolids(VtkTest):
    def test_every_kind_of_cell(self):
        linear = ["TETRA", "HEXAHEDRON", "WEDGE", "PYRAMID", "QUADRATIC_TETRA"]
        curved = ["TETRAHEDRON", "HEXAHEDRON", "WEDGE"]
        for kind, order in [(name, 1) for name in linear] + [
            (f"LAGRANGE_{name}", order) for name in curved for order in (1, 2, 3)
        ]:
            grid = block_of(getattr(Model, f"VTK_{kind}"), order)
            for name in ("a.vtu", "a.vtk"):
                with self.subTest(kind=kind, order=order, name=name):
                    mesh = self.assert_solid(self.save(name, grid), 24, 8)
                    self.assertEqual(len(mesh.points), grid.GetNumberOfPoints())

    def test_a_prism_on_a_hexagon(self):
        outline = [(0, 0), (1, 0), (2, 0), (2, 1), (1, 1), (0, 1)]
        points = [(x, y, z) for z in (0, 1) for x, y in outline]
        self.save("a.vtu", grid_of(points, [(Model.VTK_HEXAGONAL_PRISM, range(12))]))
        self.assert_solid("a.vtu", 10, 2)

    def test_polyhedra_with_faces_either_way_round_beside_a_hexahedron(self):
        faces = [face[:: (-1) ** i] for i, face in enumerate(FACES)]
        points = np.concatenate([CORNERS + np.array([x, 0, 0]) for x in range(3)])
        cells = [
            (Model.VTK_POLYHEDRON, faces),
            (Model.VTK_HEXAHEDRON, range(8, 16)),
            (Model.VTK_POLYHEDRON, np.array(faces)[::-1] + 16),
        ]
        for name in ("a.vtu", "a.vtk"):
            mesh = self.assert_solid(self.save(name, grid_of(points, cells, id=[0, 1, 2])), 14, 3)
            self.assertEqual(mesh.cell_data["id"][0].tolist(), [0] * 10 + [1] * 8 + [2] * 10)

    def write_one_cell(self, version, points, kind, **lists):
        def array(name, values, more='type="Int32"'):
            text = " ".join(map(str, np.ravel(values)))
            return f'<DataArray {more} Name="{name}" format="ascii">{text}</DataArray>'

        count = len(points)
        lists |= {"connectivity": range(count), "offsets": count, "types": kind}
        coordinates = array("xyz", points, 'type="Float64" NumberOfComponents="3"')
        piece = f"""<Piece NumberOfPoints="{count}" NumberOfCells="1"><Points>{coordinates}</Points>
            <Cells>{"".join(itertools.starmap(array, lists.items()))}</Cells></Piece>"""
        self.write(
            "a.vtu",
            f"""<VTKFile type="UnstructuredGrid" version="{version}">
            <UnstructuredGrid>{piece}</UnstructuredGrid></VTKFile>""",
        )

    def test_a_polyhedron_as_later_versions_write_it(self):
        faces = {"face_connectivity": FACES, "face_offsets": range(4, 25, 4)}
        cells = {"polyhedron_to_faces": range(6), "polyhedron_offsets": 6}
        self.write_one_cell("2.3", CORNERS, Model.VTK_POLYHEDRON, **faces, **cells)
        self.assert_solid("a.vtu", 6, 1)

    def test_the_node_order_of_vtk_8(self):
        cell = block_of(Model.VTK_LAGRANGE_HEXAHEDRON, 2).GetCell(0)
        points = vtk_to_numpy(cell.GetPoints().GetData()).copy()
        points[[18, 19]] = points[[19, 18]]
        self.write_one_cell("0.1", points, Model.VTK_LAGRANGE_HEXAHEDRON)
        self.assert_solid("a.vtu", 6, 1)
        words = ["# vtk DataFile Version 4.2\n\nASCII DATASET UNSTRUCTURED_GRID POINTS 27 float"]
        words += [*points.ravel(), "CELLS 1 28 27", *range(27), "CELL_TYPES 1 72\n"]
        self.write("a.vtk", " ".join(map(str, words)))
        self.assert_solid("a.vtk", 6, 1)

    def test_cells_with_their_own_points(self):
        for name, rounding in itertools.product(("a.vtu", "a.vtk"), (0, 1e-7)):
            mesh = self.assert_solid(self.save(name, cubes(0, 1 + rounding)), 10, 2)
            self.assertEqual(len(mesh.points), 16)
        self.assert_solid(self.save("a.vtu", cubes(0, 1.001)), 12, 2)

    def test_a_wedge_written_as_a_hexahedron(self):
        cells = [
            (Model.VTK_HEXAHEDRON, [0, 1, 2, 2, 4, 5, 6, 6]),
            (Model.VTK_WEDGE, [0, 2, 3, 4, 6, 7]),
        ]
        self.assert_solid(self.save("a.vtu", grid_of(CORNERS, cells)), 6, 1)


class VtkParts(VtkTest):
    def write_pieces(self):
        """Two cubes, each with the other as a ghost, and a process that owned nothing."""
        root = ElementTree.Element("VTKFile", type="PUnstructuredGrid")
        listing = ElementTree.SubElement(root, "PUnstructuredGrid")
        ghosts = [np.array(flags, np.uint8) for flags in ((0, 1), (1, 0))]
        pieces = [cubes(0, 1, vtkGhostType=flags, id=[7, 8]) for flags in ghosts]
        for i, piece in enumerate([Model.vtkUnstructuredGrid(), *pieces]):
            ElementTree.SubElement(listing, "Piece", Source=self.save(f"a_{i}.vtu", piece))
        ElementTree.ElementTree(root).write(self.folder / "a.pvtu")

    def test_pieces_have_no_wall_between_them(self):
        self.write_pieces()
        mesh = self.assert_solid("a.pvtu", 10, 2)
        self.assertEqual(mesh.cell_data["id"][0].tolist(), [7] * 10 + [8] * 10)
        self.refuse(["convert", "a.pvtu", "b.pvtu"], "b.pvtu", "not written")
        (self.folder / "a_2.vtu").unlink()
        self.refuse(["info", "a.pvtu"], "a_2.vtu")

    def test_a_sphere_in_four_pieces(self):
        sphere, writer = vtkSphereSource(), vtkXMLPPolyDataWriter()
        writer.SetInputConnection(sphere.GetOutputPort())
        writer.SetFileName(str(self.folder / "a.pvtp"))
        writer.SetNumberOfPieces(4)
        writer.SetEndPiece(3)
        writer.Write()
        sphere.UpdatePiece(0, 1, 0)
        whole, pieces = map(self.surface_of, (self.save("b.vtp", sphere.GetOutput()), "a.pvtp"))
        volumes = [enclosed(m.points, m.cells_dict["triangle"])[0] for m in (whole, pieces)]
        self.assertAlmostEqual(*volumes, 6)  # The points are float32.
        np.testing.assert_allclose(pieces.point_data["Normals"], 2 * pieces.points, atol=1e-6)

    def test_a_resumed_run_notices_a_changed_piece(self):
        self.write_pieces()
        self.simulate(diffusion("a.pvtu", "x", 0.01))
        self.save("a_2.vtu", cubes(1, id=[9]))
        self.refuse(["run", "case.toml", "--output", "out", "--resume"], "a_2.vtu")

    def blocks(self, **named):
        blocks = Model.vtkMultiBlockDataSet()
        for i, (name, block) in enumerate(named.items()):
            blocks.SetBlock(i, block)
            blocks.GetMetaData(i).Set(blocks.NAME(), name)
        return blocks

    def test_blocks_are_groups(self):
        def wall(x):
            return grid_of(CORNERS[FACES[5]] + [x, 0, 0], [(Model.VTK_QUAD, range(4))], p=[x])

        walls = self.blocks(inlet=wall(0), baffle=wall(1), outlet=wall(2))
        self.save("a.vtm", self.blocks(fluid=cubes(0, 1, T=[5.0, 6.0]), walls=walls))
        mesh = self.assert_solid("a.vtm", 10, 2)
        self.assertIn('"baffle" is left out', self.messages)
        x = mesh.points[mesh.cells_dict["triangle"], 0].mean(axis=1)
        for name, members in {
            "fluid": x >= 0,
            "inlet": x == 0,
            "outlet": x == 2,
            "walls": (x == 0) | (x == 2),
        }.items():
            found = mesh.field_data[f"GROUP_TRIANGLES:{name}"]
            np.testing.assert_array_equal(found, np.flatnonzero(members))
        np.testing.assert_array_equal(mesh.cell_data["T"][0], np.where(x < 1, 5, 6))
        np.testing.assert_array_equal(mesh.cell_data["p"][0], np.where(x % 2 == 0, x, np.nan))

    def test_blocks_in_two_spaces_are_refused(self):
        blocks = {"LPS": cubes(0), "RAS": cubes(2)}
        for name, block in blocks.items():
            space = vtkStringArray()
            space.SetName("SPACE")
            space.InsertNextValue(name)
            block.GetFieldData().AddArray(space)
        self.refuse(["info", self.save("a.vtm", self.blocks(**blocks))], "another SPACE")


if __name__ == "__main__":
    unittest.main()
