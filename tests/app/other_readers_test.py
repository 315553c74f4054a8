"""What `convert` writes, as VTK, meshio, nibabel and Connectome Workbench read it."""

import subprocess
import unittest

import h5py
import meshio
import nibabel
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from support import ProgramTest, plate
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOGeometry import vtkOBJReader, vtkSTLReader
from vtkmodules.vtkIOPLY import vtkPLYReader

FORMS = [(), ("--ascii",)]


def view(section, name, rows):
    rows = np.reshape(rows, (len(rows), -1))
    body = "".join(f"{i} {' '.join(map(repr, row))}\n" for i, row in enumerate(rows.tolist(), 1))
    head = f'1\n"{name}"\n1\n0\n3\n0\n{rows.shape[1]}\n{len(rows)}\n'
    return f"${section}\n{head}{body}$End{section}\n"


class OtherReaders(ProgramTest):
    """The source has two groups of faces and one of edges, arrays, a space and a unit."""

    def setUp(self):
        super().setUp()
        self.points, self.triangles = plate(1, 0.7, 3, 2)
        self.points[:, 2] = self.points[:, 0] ** 2
        self.heat = np.linspace(36.6, 41.1, 12)
        self.flow = self.points[:, ::-1] / 7
        self.wall = np.linspace(0.1, 0.3, 12)
        self.is_hot = np.arange(12) < 5
        self.rim = [[0, 1], [1, 2]]
        cells = [
            (2, 11 if hot else 12, row)
            for hot, row in zip(self.is_hot, self.triangles, strict=True)
        ]
        cells += [(1, 13, row) for row in self.rim]
        text = (
            "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
            '$PhysicalNames\n3\n2 11 "hot"\n2 12 "cold"\n1 13 "rim"\n$EndPhysicalNames\n'
            "$Nodes\n12\n"
            + "".join(f"{i} {x} {y} {z}\n" for i, (x, y, z) in enumerate(self.points.tolist(), 1))
            + "$EndNodes\n$Elements\n14\n"
            + "".join(
                f"{i} {kind} 2 {tag} 1 {' '.join(str(node + 1) for node in row)}\n"
                for i, (kind, tag, row) in enumerate(cells, 1)
            )
            + "$EndElements\n"
            + view("NodeData", "heat", self.heat)
            + view("NodeData", "flow", self.flow)
        )
        self.write("source.msh", text + view("ElementData", "wall", self.wall))
        # meshio fails on anyone's cell arrays in binary PLY, and in Gmsh 2.2 beside lines.
        self.write("no_wall.msh", text)

    def convert(self, name, *options, source="source.msh"):
        self.succeed("convert", source, name, "--unit", "mm", "--space", "ras", *options)
        return str(self.folder / name)

    def assert_shape(self, points, triangles, dtype=np.float64):
        assert_array_equal(
            np.asarray(points, dtype)[triangles], self.points.astype(dtype)[self.triangles]
        )

    def read_with_vtk(self, reader, file):
        reader.SetFileName(file)
        reader.Update()
        data = reader.GetOutput()
        triangles = vtk_to_numpy(data.GetPolys().GetConnectivityArray()).reshape(-1, 3)
        self.assert_shape(vtk_to_numpy(data.GetPoints().GetData()), triangles, np.float32)
        return data

    def test_gmsh_in_meshio(self):
        for name, source in [("a.msh", "source.msh"), ("a.msh22", "no_wall.msh")]:
            for form in FORMS:
                with self.subTest(name=name, form=form):
                    mesh = meshio.read(self.convert(name, *form, source=source), "gmsh")
                    self.assert_shape(mesh.points, mesh.cells_dict["triangle"])
                    assert_array_equal(mesh.cells_dict["line"], self.rim)
                    assert_array_equal(mesh.point_data["heat"], self.heat)
                    assert_array_equal(mesh.point_data["flow"], self.flow)
                    names = {name: list(entry) for name, entry in mesh.field_data.items()}
                    self.assertEqual(names, {"hot": [11, 2], "cold": [12, 2], "rim": [13, 1]})
                    tags = mesh.cell_data_dict["gmsh:physical"]
                    assert_array_equal(tags["triangle"], np.where(self.is_hot, 11, 12))
                    assert_array_equal(tags["line"], [13, 13])

    def test_cell_arrays_in_meshio(self):
        self.succeed("convert", "source.msh", "wall.ply")
        for name, source, form in [
            *[("a.msh", "source.msh", form) for form in FORMS],
            *[("a.msh22", "wall.ply", form) for form in FORMS],
            ("a.ply", "source.msh", ["--ascii"]),
        ]:
            file = self.convert(name, *form, source=source)
            mesh = meshio.read(file, "ply" if name == "a.ply" else "gmsh")
            assert_array_equal(mesh.cell_data_dict["wall"]["triangle"], self.wall)

    def test_ply_in_meshio_and_vtk(self):
        for form in FORMS:
            with self.subTest(form=form):
                mesh = meshio.read(self.convert("a.ply", *form, source="no_wall.msh"))
                self.assert_shape(mesh.points, mesh.cells_dict["triangle"])
                assert_array_equal(mesh.point_data["heat"], self.heat)
                assert_array_equal(mesh.point_data["flow_2"], self.flow[:, 2])
                reader = vtkPLYReader()
                self.read_with_vtk(reader, self.convert("a.ply", *form))
                self.assertIn("SPACE=RAS UNIT=mm", reader.GetComments().GetValue(0))

    def test_stl_in_meshio_and_vtk(self):
        for form in FORMS:
            with self.subTest(form=form):
                file = self.convert("a.stl", *form)
                mesh = meshio.read(file)
                self.assert_shape(mesh.points, mesh.cells_dict["triangle"], np.float32)
                reader = vtkSTLReader()
                reader.ScalarTagsOn()
                solids = self.read_with_vtk(reader, file).GetCellData().GetScalars()
                self.assertIn("SPACE=RAS UNIT=mm", reader.GetHeader())
                if form:
                    assert_array_equal(vtk_to_numpy(solids), ~self.is_hot)

    def test_obj_in_meshio_and_vtk(self):
        file = self.convert("a.obj")
        mesh = meshio.read(file)
        self.assert_shape(mesh.points, mesh.cells_dict["triangle"])
        groups = mesh.cell_data_dict["obj:group_ids"]["triangle"]
        assert_array_equal(groups == groups[0], self.is_hot)
        reader = vtkOBJReader()
        lines = self.read_with_vtk(reader, file).GetLines().GetConnectivityArray()
        assert_array_equal(vtk_to_numpy(lines), np.ravel(self.rim))
        self.assertIn("SPACE=RAS UNIT=mm", reader.GetComment())

    def test_off_in_meshio(self):
        mesh = meshio.read(self.convert("a.off"))
        self.assert_shape(mesh.points, mesh.cells_dict["triangle"])

    def test_vtkhdf_in_h5py(self):
        """VTK reads its PolyData only from release 9.3 on."""
        with h5py.File(self.convert("a.vtkhdf")) as file:
            root = file["VTKHDF"]
            self.assertEqual(root.attrs["Type"], b"PolyData")
            self.assert_shape(root["Points"][()], root["Polygons/Connectivity"][()].reshape(-1, 3))
            assert_array_equal(root["Polygons/Offsets"], 3 * np.arange(13))
            assert_array_equal(root["PointData/heat"], self.heat)
            assert_array_equal(root["PointData/flow"], self.flow)
            assert_array_equal(root["CellData/wall"], self.wall)
            assert_array_equal(root["FieldData/GROUP_TRIANGLES:hot"], np.flatnonzero(self.is_hot))
            assert_array_equal(root["FieldData/GROUP_EDGES:rim"], self.rim)
            self.assertEqual(root["FieldData/UNIT"][0], b"mm")

    def test_gifti_in_nibabel(self):
        for form in FORMS:
            with self.subTest(form=form):
                image = nibabel.load(self.convert("a.gii", *form))
                self.assert_shape(*image.agg_data(("pointset", "triangle")), np.float32)
                arrays = {array.meta.get("Name"): array.data for array in image.darrays}
                assert_array_equal(arrays["heat"], self.heat.astype(np.float32))
                assert_array_equal(arrays["flow"], self.flow.astype(np.float32))

    def write_hemisphere(self):
        volume = {"head": [2, 0, 20], "valid": "1", "filename": "T1.mgz", "volume": [256] * 3}
        volume |= {"voxelsize": [1] * 3, "xras": [-1, 0, 0], "yras": [0, 0, -1], "zras": [0, 1, 0]}
        volume["cras"] = [5.5, -18, 0.25]
        nibabel.freesurfer.write_geometry(
            self.folder / "lh.white", self.points, self.triangles, volume_info=volume
        )
        return volume

    def test_freesurfer_in_nibabel(self):
        volume = self.write_hemisphere()
        for source, centre in [("lh.white", volume["cras"]), ("source.msh", [0, 0, 0])]:
            file = self.convert("lh.pial", source=source)
            points, triangles, found = nibabel.freesurfer.read_geometry(file, read_metadata=True)
            self.assert_shape(points, triangles, np.float32)
            assert_array_equal(found["cras"], centre)
            assert_array_equal(found["yras"], volume["yras"])

    def test_freesurfer_text_in_numpy(self):
        rows = np.loadtxt(self.convert("lh.asc"), skiprows=2)
        self.assert_shape(rows[:12, :3], rows[12:, :3].astype(int))

    def test_bare_gifti_in_workbench(self):
        self.write_hemisphere()
        a, b, c = self.points[self.triangles].transpose(1, 0, 2)
        area = np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2
        for source, structure in [("lh.white", "CortexLeft"), ("source.msh", None)]:
            for form in FORMS:
                file = self.convert("a.surf.gii", *form, source=source)
                target = self.folder / "areas.shape.gii"
                subprocess.run(["wb_command", "-surface-vertex-areas", file, target], check=True)
                areas = nibabel.load(target)
                assert_allclose(areas.agg_data().sum(), area, rtol=1e-6)  # It is float32.
                if structure:
                    self.assertEqual(areas.meta["AnatomicalStructurePrimary"], structure)


if __name__ == "__main__":
    unittest.main()
