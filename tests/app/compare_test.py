"""`surfheat compare`, against differences that are known."""

import json
import unittest

import h5py
import numpy as np
from cases import CaseTest
from numpy.testing import assert_allclose, assert_array_equal
from sampling import SheetTest
from support import AS_GIVEN, diffusion, plate

SOLID = "material={conductivity=2, density=1e3, specific_heat=1e3, thickness=1e-3}"


class CompareTest(SheetTest):
    def compare(self, *options, results=("a", "b")):
        done = self.succeed("compare", *results, "--json", *options)
        self.messages = done.stderr
        self.report = json.loads(done.stdout)
        frames = self.report["frames"]
        return {key: np.array([frame[key] for frame in frames]) for key in frames[0]}

    def run_plate(self, output, initial, *settings, width=2, cells=(8, 4), height=0):
        points, triangles = plate(width, 1, *cells)
        points[:, 2] = height
        self.write_mesh("plate.off", points, triangles)
        config = diffusion("plate.off", initial, 0.1)
        return self.simulate(config, "solver.backend=cpu", AS_GIVEN, *settings, output=output)


class Compare(CompareTest):
    def test_on_one_mesh_it_equals_numpy(self):
        a, b = self.run_plate("a", "x*x"), self.run_plate("b", "5*y + x")
        frames = self.compare("--output", "difference")
        difference, areas = a.temperature - b.temperature, a.arrays["vertex_area"]
        assert_array_equal(frames["time"], a.times)
        assert_allclose(frames["rms"], np.sqrt(difference**2 @ areas / 2), rtol=1e-13)
        assert_allclose(frames["mean"], difference @ areas / 2, rtol=1e-13)
        assert_array_equal(frames["max"], np.abs(difference).max(axis=1))
        assert_array_equal(frames["max_point"], a.points[np.abs(difference).argmax(axis=1)])
        self.assertEqual(self.report["max"], frames["max"].max())
        self.assertTrue(self.report["same_mesh"])
        self.assertNotIn("warning", self.messages)
        with h5py.File(self.folder / "difference/result.vtkhdf") as file:
            assert_array_equal(file["VTKHDF/PointData/temperature"], difference.ravel())
        self.assertEqual(self.info("difference")["status"], "complete")
        last_row = self.succeed("compare", "a", "b").stdout.splitlines()[-1].split()
        assert_allclose(float(last_row[1]), frames["rms"][-1], rtol=1e-5)

    def test_on_other_meshes_a_linear_field_is_matched_exactly(self):
        self.run_plate("a", "3*x - y + 2")
        self.run_plate(
            "b", "3*x - y", 'output.formats=["vtkhdf", "pvd"]', cells=(7, 5), height=0.01
        )
        for b in ("b", "b/result.pvd"):
            frames = self.compare("--time", 0, results=("a", b))
            assert_allclose([frames[key] for key in ("rms", "mean", "max")], 2, rtol=1e-12)
            for key in ("rms_distance", "max_distance", "max_distance_from_b"):
                assert_allclose(self.report["matching"][key], 0.01, rtol=1e-9)

    def test_another_unit_and_space_are_converted(self):
        settings = (SOLID, 'output.fields=["heat_flux"]', "solver.tolerance=1e-8", AS_GIVEN)
        self.run_sheet(*settings, output="a")
        self.run_sheet(*settings, output="b", space="ras", unit="m")
        # The fields are of the order of 100 K, and 4000 W/m^2.
        self.assertLess(self.compare()["max"].max(), 1e-6)
        self.assertTrue(self.report["same_mesh"])
        self.assertIn("unit and the space", self.messages)
        self.assertLess(self.compare("--field", "heat_flux")["max"].max(), 1e-3)
        self.run_sheet(output="b", space=None)
        self.compare()
        self.assertRegex(self.messages, "warning.*does not tell its space")

    def test_temperature_units(self):
        self.run_plate("a", "20", "temperature_unit=C")
        self.run_plate("b", "290.15", "temperature_unit=K")
        assert_allclose(self.compare()["mean"], 3, rtol=1e-12)
        assert_allclose(self.compare(results=("b", "a"))["mean"], -3, rtol=1e-12)
        self.run_plate("b", "20")
        self.compare()
        self.assertRegex(self.messages, "warning.*no temperature_unit")

    def test_only_shared_times_are_compared(self):
        self.run_plate("a", "x")
        self.run_plate("b", "x", "time.frames=6")
        frames = self.compare()
        assert_allclose(frames["time"], [0, 0.05, 0.1])
        self.assertLess(frames["max"].max(), 4e-4)  # Both runs' tolerances.
        self.assertRegex(self.messages, "warning.*only the 3 times")
        self.refuse(("compare", "a", "b", "--time", 0.025), "no frame at 0.025")
        self.run_plate("b", "x", "time.end=0.11")
        self.refuse(("compare", "a", "b"), "share no time")

    def test_a_steady_state_stands_for_all_times(self):
        a = self.run_plate("a", "x")
        fixed = 'conditions=[{type="fixed", region="boundary", temperature=1}]'
        self.run_plate("b", "0", "time={steady=true}", fixed)
        for results in (("a", "b"), ("b", "a")):
            frames = self.compare(results=results)
            assert_array_equal(frames["time"], a.times)
            assert_allclose(frames["max"], np.abs(a.temperature - 1).max(axis=1), rtol=1e-6)
            self.assertIn("steady state", self.messages)
        assert_array_equal(self.compare(results=("b", "b"))["max"], [0])

    def test_surfaces_that_are_apart(self):
        self.run_plate("a", "1")
        self.run_plate("b", "0", height=0.1)
        self.compare()
        self.assertRegex(self.messages, "warning.*up to 0.1 m apart")
        self.refuse(("compare", "a", "b", "--max-distance", 0.05), "no vertex")
        self.run_plate("b", "0", width=1)
        self.refuse(("compare", "a", "b", "--output", "d"), "far apart", "--max-distance")
        frames = self.compare("--max-distance", 0.01)
        self.assertEqual(self.report["matching"]["left_out"], 20)
        assert_allclose(frames["area"], 1.125)
        self.compare(results=("b", "a"))
        self.assertRegex(self.messages, "warning.*up to 1 m from")

    def test_refusals(self):
        self.run_plate("a", "1")
        self.run_plate("b", "0")
        self.refuse(("compare", "a", "plate.off"), "plate.off", "not a result")
        self.refuse(("compare", "a", "b", "--field", "heat_flux"), "heat_flux", "temperature")
        self.refuse(("compare", "a", "b", "--output", "b"), "being compared")
        self.refuse(("compare", "a", "b", "--output", "plate.off"), "not a folder")


class CompareOnGpu(CompareTest):
    def test_the_gpu_agrees_with_the_cpu(self):
        self.require_gpu()
        self.run_plate("a", "sin(3*x) + y", cells=(90, 50))
        self.run_plate("b", "x*y", cells=(71, 33))
        cpu, gpu = (self.compare("--backend", name, "-o", name) for name in ("cpu", "cuda"))
        for key in ("rms", "mean", "max", "max_vertex"):
            assert_allclose(gpu[key], cpu[key], rtol=1e-11)
        self.assertLess(self.compare(results=("cpu", "cuda"))["max"].max(), 1e-13)


class RefinementStudy(CompareTest, CaseTest):
    def test_a_sphere_converges_at_second_order(self):
        """z^2 - 1/3 decays as exp(-6 t), so each difference is also known from the two errors."""
        config = diffusion("sphere.msh", "z^2 - 1/3", 0.1)
        errors = []
        for level in range(2, 6):
            run = self.simulate(
                config, self.sphere(level), "solver.tolerance=1e-8", AS_GIVEN, output=f"{level}"
            )
            errors.append(run.temperature[-1] - (run.points[:, 2] ** 2 - 1 / 3) * np.exp(-0.6))
        studies = [self.compare(results=(level, level + 1)) for level in range(2, 5)]
        self.assert_second_order("compare", [frames["rms"][-1] for frames in studies])
        for frames, coarse, fine in zip(studies, errors, errors[1:], strict=False):
            # A finer sphere starts with the vertices of the coarser.
            assert_allclose(
                frames["max"][-1], np.abs(coarse - fine[: len(coarse)]).max(), rtol=1e-6
            )
        self.assertNotIn("warning", self.messages)


if __name__ == "__main__":
    unittest.main()
