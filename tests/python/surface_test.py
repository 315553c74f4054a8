"""Surfaces from arrays, files and masks, and what they compute without a config."""

import unittest

import nibabel
import numpy as np
import scipy.linalg
import SimpleITK
import surfheat as sh
from helpers import PackageTest, ellipsoid, enclosed, grid, mode, square


def shaken(cells, seed=0):
    """Many of its edges are not Delaunay."""
    points, triangles = grid(cells, cells)
    points += np.random.default_rng(seed).uniform(-0.3, 0.3, points.shape) / cells
    return sh.Surface(points, triangles)


class Arrays(PackageTest):
    def test_any_layout_and_type_gives_the_same_surface(self):
        points, triangles = grid(4, 4)
        for some, others in [
            (points.tolist(), triangles.tolist()),
            (np.asfortranarray(points), triangles.astype(np.uint16)),
            (points.astype(">f4"), triangles.astype(float)),
            (np.repeat(points, 2, axis=1)[:, ::2], triangles.astype(">i8")),
        ]:
            surface = sh.Surface(some, others)
            np.testing.assert_array_equal(surface.points, points)
            np.testing.assert_array_equal(surface.triangles, triangles)

    def test_it_never_changes_and_its_arrays_are_no_copies(self):
        points, triangles = grid(2, 2)
        surface = sh.Surface(points, triangles)
        points[:] = 0
        own = surface.points
        self.assertTrue(np.shares_memory(own, surface.points))
        with self.assertRaisesRegex(ValueError, "read-only"):
            own[0, 0] = 1
        del surface
        self.assertEqual(own.max(), 1)

    def test_data_goes_through_a_file_that_vtk_reads(self):
        import pyvista

        parts = np.arange(8) % 3
        surface = square(2, point_data={"flow": np.eye(9, 3)}, cell_data={"part": parts})
        surface.write("square.vtp")
        for read in (pyvista.read("square.vtp"), sh.Surface.read("square.vtp")):
            np.testing.assert_array_equal(read.point_data["flow"], np.eye(9, 3))
            np.testing.assert_array_equal(read.cell_data["part"], parts)
            self.assertEqual(read.cell_data["part"].dtype.kind, "i")
        self.assertAlmostEqual(surface.to_pyvista().area, 1)

    def test_groups_and_remeshing(self):
        (self.folder / "two.obj").write_text(
            "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\ng low\nf 1 2 3\ng high\nf 1 3 4\n"
        )
        fine = sh.Surface.read("two.obj", unit="mm").remesh(max_edge=0.1)
        corners = fine.points[fine.triangles]
        self.assertLessEqual(np.linalg.norm(corners - np.roll(corners, 1, 1), axis=2).max(), 0.1)
        x, y, _ = corners[fine.groups["low"].triangles].mean(axis=1).T
        self.assertTrue(np.all(y < x))
        self.assertEqual((fine.unit, len(x)), ("mm", np.sum(np.less(*corners.mean(1).T[1::-1]))))

    def test_faults_are_named(self):
        points, triangles = grid(2, 2)
        for arguments, words in [
            ((points[:, :2], triangles), "points: expected the shape (n, 3)"),
            ((points, triangles + 1), "counted from 0"),
            ((points, triangles + 2**32), "counted from 0"),
            ((points, triangles + 0.5), "triangles: expected whole numbers"),
            ((points * np.nan, triangles), "NaN"),
            ((points + 1j, triangles), "real numbers"),
            ((points, triangles[:0]), "no triangles"),
            ((points, triangles, "furlong"), "unit: expected"),
            ((None, triangles), "points"),
        ]:
            with self.refused(words):
                sh.Surface(*arguments)
        self.assertTrue(issubclass(sh.BadInput, ValueError))


class Masks(PackageTest):
    def test_an_array_is_indexed_x_y_z(self):
        mask, centre = ellipsoid()
        surface = sh.Surface.from_mask(mask, spacing=(0.5, 0.8, 1))
        volume, centroid = enclosed(surface)
        # The manual's limit for a smoothed mask's volume.
        self.assertAlmostEqual(volume / (mask.sum() * 0.4), 1, delta=0.004)
        self.assert_close(centroid, centre, 0.01)
        self.assert_close(np.ptp(surface.points, axis=0), [16, 20, 14], 1)  # A voxel.
        self.assertEqual(surface.unit, "mm")

    def test_any_layout_and_type_gives_the_same_surface(self):
        mask, _ = ellipsoid((70, 30, 66), (0.3, 0.8, 0.3))
        expected = sh.Surface.from_mask(mask, spacing=(1, 1, 1)).points
        labels = 5 * mask
        for voxels in [
            *(labels.astype(kind) for kind in ("i1", "u2", ">i4", "u4", "i8", "u8", "f2", "f4")),
            np.asfortranarray(labels),
            labels[::-1, :, ::-1].copy()[::-1, :, ::-1],
            labels[..., None],
        ]:
            surface = sh.Surface.from_mask(voxels, labels=np.int64(5), spacing=np.ones(3))
            np.testing.assert_array_equal(surface.points, expected)

    def test_nibabel_simpleitk_and_the_file_agree_on_an_oblique_left_handed_scan(self):
        mask, _ = ellipsoid()
        turn = scipy.linalg.expm(np.cross(np.eye(3), [0.2, -0.1, 0.4]))
        affine = np.eye(4)
        affine[:3] = np.c_[turn * [-0.5, 0.8, 1], [30, -20, 5]]
        nibabel.save(nibabel.Nifti1Image(mask.astype(np.uint8), affine), "mask.nii.gz")
        in_ras = nibabel.affines.apply_affine(affine, np.argwhere(mask)).mean(axis=0)
        for source in [
            "mask.nii.gz",
            nibabel.load("mask.nii.gz"),
            SimpleITK.ReadImage("mask.nii.gz"),
            sh.Image(mask, affine=affine, space="ras"),
        ]:
            volume, centroid = enclosed(sh.Surface.from_mask(source))
            self.assertAlmostEqual(volume / (mask.sum() * 0.4), 1, delta=0.004)
            self.assert_close(centroid, in_ras * [-1, -1, 1], 0.01)
            self.assert_close(enclosed(sh.Surface.from_mask(source, space="ras"))[1], in_ras, 0.01)

    def test_gifti_gets_ras_as_from_the_command(self):
        mask, centre = ellipsoid()
        sh.Surface.from_mask(mask, spacing=(0.5, 0.8, 1)).write("organ.surf.gii")
        points = nibabel.load("organ.surf.gii").agg_data("pointset")
        self.assert_close((points.min(0) + points.max(0)) / 2, centre * [-1, -1, 1], 0.01)

    def test_a_microscopes_unit_is_kept(self):
        image = nibabel.Nifti1Image(ellipsoid()[0].astype(np.uint8), np.eye(4))
        image.header.set_xyzt_units("micron")
        self.assertEqual(sh.Surface.from_mask(image).unit, "um")

    def test_faults_are_named(self):
        mask, _ = ellipsoid()
        for voxels, options, words in [
            (mask[0], {}, "three dimensions"),
            (np.stack([mask, mask], axis=-1), {}, "three dimensions"),
            (mask[:0], {}, "no voxels"),
            (mask, {"labels": 7}, "7"),
            (mask, {"labels": []}, "labels"),
            (mask, {"labels": [1.5]}, "labels"),
            (mask, {"spacing": (1, 0, 1)}, "spacing"),
            (mask, {"spacing": 2}, "spacing"),
            (mask * 2**60, {}, "2^53"),
            ("missing.nii", {}, "missing.nii"),
        ]:
            with self.refused(words):
                sh.Surface.from_mask(voxels, **options)
        with self.refused("lps", "ras"):
            sh.Image(mask, affine=np.eye(4))
        self.assertIsNone(sh.Surface.from_mask(mask).unit)


class Matrices(PackageTest):
    def test_a_grid_has_the_five_point_stencil(self):
        surface = square(4)
        row = surface.stiffness().toarray()[12].reshape(5, 5)[1:4, 1:4]
        self.assert_close(row, [[0, -1, 0], [-1, 4, -1], [0, -1, 0]], 1e-14)
        self.assertAlmostEqual(surface.mass()[12], 1 / 16)

    def test_a_soup_has_the_energy_and_the_area_of_its_surface(self):
        points, triangles = grid(5, 5)
        soup = sh.Surface(points[triangles].reshape(-1, 3), np.arange(150).reshape(-1, 3))
        stiffness, field = soup.stiffness().toarray(), soup.points @ [2, 3, 0]
        self.assertAlmostEqual(field @ stiffness @ field, 13)
        self.assertAlmostEqual(soup.mass().sum(), 1)
        np.testing.assert_array_equal(stiffness, stiffness.T)
        self.assertGreater(np.linalg.eigvalsh(stiffness)[0], -1e-13)


class DiffusionTest(PackageTest):
    backend = "cpu"

    def test_it_is_the_exponential_of_the_matrices_call_after_call(self):
        surface = shaken(12)
        rates = -surface.stiffness().toarray() / surface.mass()[:, None]
        start = np.random.default_rng(1).random((169, 3))
        for values, times in [(start[:, 0], [2, 0, 0.01]), (start, [0.3, 0.3]), (start[:, 1], [9])]:
            exact = [scipy.linalg.expm(0.5 * time * rates) @ values for time in times]
            # Each interval may add 1e-10 of the span.
            self.assert_close(
                surface.diffuse(values, 0.5, times, backend=self.backend), exact, 3e-10
            )

    def test_a_mode_decays_at_its_rate(self):
        surface = square(100)
        found = surface.diffuse(mode(surface), diffusivity=0.5, times=0.2, backend=self.backend)
        # The elements' error is of the order of (pi h)^2 / 12, and more at the corners.
        self.assert_close(found, np.exp(-(np.pi**2) * 0.1) * mode(surface), 2e-4)

    def test_a_diffusivity_may_vary(self):
        surface = square(40)
        # In x alone, D = 1 / (1 + x) has the flux -1 at u = x + x^2 / 2, so inside that stays.
        x = surface.points[:, 0]
        centres = x[surface.triangles].mean(axis=1)
        start = x + x**2 / 2
        for diffusivity in (1 / (1 + x), 1 / (1 + centres)):
            found = surface.diffuse(start, diffusivity, [0, 0.002], backend=self.backend)
            self.assert_close(found[0], start, 1e-15)
            # A constant D would raise it by 0.0013, ten times this.
            middle = (abs(surface.points[:, :2] - 0.5) < 0.2).all(axis=1)
            self.assert_close(found[1, middle], start[middle], 1e-4)

    def test_parts_that_touch_conduct(self):
        (left, first), (right, second) = grid(10, 6, 0.5, 1), grid(10, 7, 0.5, 1)
        right[:, 0] += 0.5
        surface = sh.Surface(np.r_[left, right], np.r_[first, second + len(left)])
        found = surface.diffuse(mode(surface), 1, 0.1, backend=self.backend)
        # Joined at their two common vertices alone, they would keep 0.2 more.
        self.assert_close(found, np.exp(-(np.pi**2) * 0.1) * mode(surface), 0.01)

    def test_smoothing_an_impulse_gives_a_gaussian_of_that_width(self):
        surface = square(100)
        columns = np.zeros((101 * 101, 2), np.float32)
        columns[101 * 101 // 2] = 1, -3
        found = surface.smooth(columns, fwhm=0.1, backend=self.backend)
        self.assertEqual(found.dtype, np.float32)
        squares = (surface.points[:, 0] - 0.5) ** 2
        # The second moment is exact on a grid, but for float32.
        variance = 0.1**2 / (8 * np.log(2))
        np.testing.assert_allclose(squares @ found / found.sum(axis=0), variance, rtol=2e-3)

    def test_smoothing_keeps_to_its_region_and_passes_over_holes(self):
        surface = square(20)
        inside = surface.points[:, 0] < 0.5
        values = np.where(inside, 1.0, 100)
        values[0] = np.nan
        for roi in (inside, np.flatnonzero(inside), inside.astype(int)):
            found = surface.smooth(values, sigma=0.1, roi=roi, backend=self.backend)
            self.assert_close(found, values, 1e-12)
        masked = np.ma.masked_greater(values, 1)
        self.assertEqual(np.nanmax(surface.smooth(masked, sigma=0.1, backend=self.backend)), 1)


class Diffusion(DiffusionTest):
    def test_faults_are_named(self):
        surface, zeros = square(2), np.zeros(9)
        for work, words in [
            (lambda: surface.diffuse(np.zeros((2, 9)), 1, [1]), "transpose"),
            (lambda: surface.diffuse(zeros, -1, [1]), "diffusivity"),
            (lambda: surface.diffuse(zeros, np.ones(5), [1]), "5 rows"),
            (lambda: surface.diffuse(zeros, 1, [np.nan]), "times"),
            (lambda: surface.diffuse(zeros, 1e200, [1e200]), "too large"),
            (lambda: surface.diffuse(zeros, 1, [1], backend="gpu"), "backend"),
            (lambda: surface.diffuse(zeros, 1, [1], threads=0), "threads"),
            (lambda: surface.smooth(zeros), "fwhm"),
            (lambda: surface.smooth(zeros, fwhm="6"), "fwhm: expected a number"),
            (lambda: surface.smooth(zeros, fwhm=1, roi=np.ones(4)), "roi"),
        ]:
            with self.refused(words):
                work()


class DiffusionOnGpu(DiffusionTest):
    backend = "cuda"

    def setUp(self):
        super().setUp()
        self.require_gpu()


if __name__ == "__main__":
    unittest.main()
