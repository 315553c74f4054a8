"""A solid's interior: in its file, sampled, drawn, resumed and swept."""

import csv
import unittest

import h5py
import nibabel
import numpy as np
import vtk
from PIL import Image
from solids import TILT, SolidTest, along, box, condition, ends, solid
from support import Result
from vtk.util.numpy_support import vtk_to_numpy

WARMING = "[initial]\ntemperature = 20\n" + condition("air", "convection", h=300, ambient=60)


class SolidResults(SolidTest):
    def bar(self):
        """Its temperature is 100 - 5 x, along its own x."""
        self.write_bodies("bar.obj", TILT, bar=box((0, 0, 0), (20, 10, 6)))
        return self.simulate(
            solid("bar.obj", ends(20, TILT)), "geometry.space=lps", 'output.fields=["heat_flux"]'
        )

    def grid(self):
        reader = vtk.vtkHDFReader()
        reader.SetFileName(str(self.folder / "out/volume.vtkhdf"))
        sizes = vtk.vtkCellSizeFilter()
        sizes.SetInputConnection(reader.GetOutputPort())
        sizes.Update()
        return sizes.GetOutput()

    def test_vtk_reads_the_cells_and_their_fields(self):
        self.bar()
        cells = self.grid().GetCellData()
        self.assert_near(vtk_to_numpy(cells.GetArray("Volume")).sum(), 1200, 1e-5)
        flux = vtk_to_numpy(cells.GetArray("heat_flux"))
        np.testing.assert_allclose(np.median(flux, axis=0), 5000 * TILT[:, 0], rtol=0.01)

    def test_a_mirrored_grid_has_a_cell_for_each_voxel_with_shared_corners(self):
        self.write_mask("cube.nrrd", np.ones((3, 4, 5)), np.diag([-1, 2, 3]), (0, 0, 0))
        self.simulate(solid("cube.nrrd", WARMING))
        grid = self.grid()
        self.assertEqual(grid.GetNumberOfPoints(), 4 * 5 * 6)
        quality = vtk.vtkMeshQuality()
        volumes = [quality.HexVolume(grid.GetCell(i)) for i in range(grid.GetNumberOfCells())]
        np.testing.assert_allclose(volumes, [6] * 60)

    def test_points_inside_take_the_field_there(self):
        self.bar()
        places = np.random.default_rng(1).random((200, 3)) * (20, 10, 6)
        np.savetxt(
            self.folder / "in.csv", places @ TILT.T, delimiter=",", header="x,y,z", comments=""
        )
        self.succeed("sample", "out", "at.csv", "--points", "in.csv")
        found = np.genfromtxt(self.folder / "at.csv", delimiter=",", names=True)
        np.testing.assert_allclose(found["temperature"], 100 - 5 * places[:, 0], atol=0.5)
        np.testing.assert_array_equal(found["distance"], 0)

    def test_the_scans_own_voxels_take_their_cells_values(self):
        self.write_ball("ball.nrrd", [1, 1, 2], TILT)
        start = f'[initial]\ntemperature = "50 + {along(TILT, 0)}"\n'
        for space in ("lps", "ras"):
            config = solid("ball.nrrd", start, time="end = 1\nframes = 1")
            result = self.simulate(config, f"geometry.space={space}")
            self.succeed(
                "sample", "out", "t.nii", "--like", "ball.nrrd", "--time", 0, "--fill", "nan"
            )
            image = nibabel.load(self.folder / "t.nii")
            inside = np.argwhere(np.isfinite(image.get_fdata()))
            self.assertEqual(len(inside), result.summary["cells"])
            points = nibabel.affines.apply_affine(image.affine, inside)
            points *= (-1, -1, 1) if space == "lps" else 1
            values = image.get_fdata()[tuple(inside.T)]
            np.testing.assert_allclose(values, 50 + points @ TILT[:, 0], atol=1e-3)

    def test_a_slice_shows_the_inside(self):
        self.write_ball("ball.nrrd", [1] * 3)
        loads = condition("q", "heating", heating=6e4) + condition("skin", "fixed", temperature=0)
        self.simulate(solid("ball.nrrd", loads))
        # The centre is at Q R^2 / 6 k, and a plane 6 mm off has 0.64 of that.
        for plane, peak in (("z", 1), ("x=6", 0.64)):
            said = self.succeed("render", "out", "a.png", "--slice", plane, "--colormap", "grey")
            self.assert_near(
                float((said.stdout + said.stderr).split(" to ")[-1].split()[0]), peak, 0.02
            )
        with Image.open(self.folder / "a.png") as picture:
            self.assertGreater(len(np.unique(np.asarray(picture.convert("L")))), 100)
        self.refuse(["render", "out", "b.png", "--slice", "z=40"], "misses the solid")
        self.refuse(["render", "out", "b.png", "--slice", "w"], "--slice")

    def test_a_lost_interior_is_named(self):
        self.bar()
        (self.folder / "out/volume.vtkhdf").unlink()
        self.refuse(["render", "out", "a.png", "--slice", "z"], "volume.vtkhdf")


class SolidsGoOn(SolidTest):
    def test_an_extended_run_keeps_its_cells_and_its_frames(self):
        self.write_ball("ball.nrrd", [1] * 3)
        self.write_bodies("bar.obj", TILT, bar=box((0, 0, 0), (20, 10, 6)))
        for file in ("ball.nrrd", "bar.obj"):
            tables = '[output]\nfields = ["cem43"]\n[solver]\nmesh_tolerance = 0.03\n'
            config = solid(file, WARMING, tables, time="end = 10\nframes = 2")
            whole = self.simulate(config, "time.end=20", "time.frames=4", output="whole")
            first = self.simulate(config)
            self.succeed("run", "case.toml", "--output", "out", "--resume", "--set", "time.end=20")
            extended = Result(self.folder / "out")
            self.assertEqual(extended.summary["cells"], first.summary["cells"])
            np.testing.assert_array_equal(extended.temperature[:3], first.temperature)
            np.testing.assert_allclose(extended.history["mean"], whole.history["mean"], atol=0.1)
            with h5py.File(self.folder / "out/volume.vtkhdf") as volume:
                self.assertEqual(
                    volume["VTKHDF/CellData/cem43"].shape, (5 * first.summary["cells"],)
                )

    def test_a_sweep_varies_a_solid(self):
        self.write_bodies("bar.obj", bar=box((0, 0, 0), (20, 10, 6)))
        self.write(
            "case.toml", solid("bar.obj", ends(20), '[sweep]\n"material.conductivity" = [1, 3]\n')
        )
        self.succeed("sweep", "case.toml", "--output", "all")
        with next((self.folder / "all").glob("*.csv")).open(newline="") as file:
            watts = [float(row["power:hot"]) for row in csv.DictReader(file)]
        np.testing.assert_allclose(watts, [0.3, 0.9], rtol=0.002)


if __name__ == "__main__":
    unittest.main()
