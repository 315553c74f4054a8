"""`surfheat convert --max-triangles`."""

import unittest

import meshio
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from support import ProgramTest, enclosed, is_closed_and_consistent, plate


def torus(around, across, thickness):
    """Of radius 1, facing outward."""
    flat, triangles = plate(2 * np.pi, 2 * np.pi, around, across)
    u, v, _ = flat.T
    radius = 1 + thickness * np.cos(v)
    points = np.c_[radius * np.cos(u), radius * np.sin(u), thickness * np.sin(v)]
    rows, columns = np.divmod(triangles, around + 1)
    return points, rows % across * (around + 1) + columns % around


def areas(points, triangles):
    a, b, c = points[triangles].transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2


class Decimation(ProgramTest):
    def decimate(self, source, count):
        self.succeed("convert", source, "out.ply", "--max-triangles", count, "--ascii")
        self.mesh = meshio.read(self.folder / "out.ply")
        triangles = self.mesh.cells_dict["triangle"].astype(np.int64)
        self.assertIn(len(triangles), (count, count - 1))
        return self.mesh.points.astype(float), triangles

    def test_a_torus_keeps_its_shape_and_volume_wherever_it_lies(self):
        fine, faces = torus(160, 60, 0.3)
        for scale, shift in [(1, 0), (1e-6, 0), (1, 1e6)]:
            self.write_mesh("a.off", scale * fine + shift, faces)
            points, triangles = self.decimate("a.off", 1000)
            points = (points - shift) / scale
            self.assertTrue(is_closed_and_consistent(triangles))
            self.assertEqual(len(points), 500)
            # With its vertices on the torus, such a mesh would lack 3% or more.
            assert_allclose(enclosed(points, triangles)[0], enclosed(fine, faces)[0], rtol=0.005)
            # A chord of 0.25, which is a typical edge, sags by 0.026 in the tube.
            x, y, z = np.vstack([points, points[triangles].mean(axis=1)]).T
            assert_allclose(np.hypot(np.hypot(x, y) - 1, z), 0.3, atol=0.026)

    def test_a_thin_handle_stays_a_manifold_or_the_count_is_refused(self):
        self.write_mesh("a.off", *torus(100, 12, 0.01))
        points, triangles = self.decimate("a.off", 100)
        self.assertTrue(is_closed_and_consistent(triangles))
        self.assertEqual(2 * len(points), len(triangles))
        # No torus has fewer than 14.
        self.refuse(["convert", "a.off", "b.ply", "--max-triangles", 12], "no fewer than")

    def test_slivers_about_the_poles_of_a_globe_go_first(self):
        flat, faces = plate(2 * np.pi, np.pi, 300, 40)
        u, v, _ = flat.T
        globe = np.c_[np.cos(u) * np.sin(v), np.sin(u) * np.sin(v), -np.cos(v)]
        self.write_mesh("a.off", globe.round(12), faces)
        points, triangles = self.decimate("a.off", 200)
        self.assertTrue(is_closed_and_consistent(triangles))
        # The caps over 200 equal triangles are 0.024 high. These may be twice as large.
        assert_allclose(np.linalg.norm(points, axis=1), 1, atol=0.048)
        assert_allclose(enclosed(points, triangles)[0], 4 * np.pi / 3, rtol=0.01)

    def test_a_box_stays_exact_however_it_is_wound_and_split(self):
        square, faces = plate(1, 1, 10, 10)
        sides = [np.roll(square + np.array([0, 0, z]), k, axis=1) for k in range(3) for z in (0, 1)]
        self.write_mesh("a.off", np.vstack(sides), np.vstack([faces + 121 * i for i in range(6)]))
        for count in (100, 12):
            self.decimate("a.off", count)
            info = self.info("out.ply")
            assert_allclose([info["area"], info["volume"]], [6, 1], rtol=1e-12)

    def test_rims_patches_and_arrays_are_kept(self):
        points, triangles = plate(3, 2, 30, 20)
        x, y, _ = points[triangles].mean(axis=1).T
        is_kept = (abs(x - 2) > 0.3) | (abs(y - 1) > 0.3)
        triangles, patch = triangles[is_kept], ((x < 1) & (y < 0.5))[is_kept] * 0.25
        cell_data = {"thickness": [patch], "centre": [x[is_kept]]}
        source = meshio.Mesh(points, {"triangle": triangles}, {"height": points[:, 1]}, cell_data)
        source.write(self.folder / "a.vtu")
        points, triangles = self.decimate("a.vtu", 60)
        assert_allclose(areas(points, triangles).sum(), 6 - 0.36, rtol=1e-12)
        assert_allclose(
            areas(points, triangles) @ np.ravel(self.mesh.cell_data["thickness"]), 0.125
        )
        assert_allclose(self.mesh.point_data["height"], points[:, 1], atol=1e-12)
        self.assertEqual(self.info("out.ply")["boundary_loops"], 2)

    def test_groups_keep_their_borders_and_their_ends(self):
        points, triangles = plate(3, 2, 30, 20)
        lines = [f"v {x} {y} {z}" for x, y, z in points]
        for a, b, c in triangles:
            lines += ["g hot" if points[a, 0] < 0.95 else "g cold", f"f {a + 1} {b + 1} {c + 1}"]
        lines += ["g inlet", "l " + " ".join(map(str, range(4, 25)))]
        self.write("a.obj", "\n".join(lines) + "\n")
        self.succeed("convert", "a.obj", "a.msh", "--max-triangles", 30)
        mesh = meshio.read(self.folder / "a.msh")
        hot = mesh.cells_dict["triangle"][mesh.cell_sets_dict["hot"]["triangle"]]
        assert_allclose(areas(mesh.points, hot).sum(), 2)
        ends = mesh.points[mesh.cells_dict["line"], 0]
        assert_allclose([ends.min(), ends.max(), np.ptp(ends, axis=1).sum()], [0.3, 2.3, 2])

    def test_a_rib_stays_joined(self):
        base, faces = plate(2, 1, 20, 10)
        rib, rib_faces = plate(1, 1, 10, 10)
        points = np.vstack([base, rib[:, ::-1] + np.array([1, 0, 0])])
        self.write_mesh("a.off", points, np.vstack([faces, rib_faces + len(base)]))
        self.decimate("a.off", 100)
        info = self.info("out.ply")
        self.assertEqual((info["parts"], info["boundary_loops"] > 0), (1, True))
        self.assertGreater(info["non_manifold_edges"], 0)
        assert_allclose(info["area"], 3)

    def test_a_mesh_within_the_count_is_left_as_it_is(self):
        points = self.write_plate("a.off", 1, 1, 2, 2)
        assert_array_equal(self.decimate("a.off", 8)[0], points)
        for wrong in ([0], [2.5], [4, "--max-edge", 1]):
            self.refuse(["convert", "a.off", "b.ply", "--max-triangles", *wrong], "--max-triangles")


if __name__ == "__main__":
    unittest.main()
