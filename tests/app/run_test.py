"""`surfheat run`, from the command line to the files that it leaves."""

import os
import pty
import resource
import shutil
import signal
import subprocess
import unittest

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from support import (
    AS_GIVEN,
    PROGRAM,
    ROOT,
    ProgramTest,
    Result,
    diffusion,
    enclosed,
    is_closed_and_consistent,
    plate,
)

PLATE = diffusion("plate.off", "5 + cos(pi * x / 2)", 0.4)
WITHOUT_GPU = {"CUDA_VISIBLE_DEVICES": ""}


class PlateTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.points = self.write_plate("plate.off", 2, 0.5, 80, 20)
        self.write("case.toml", PLATE)


class Results(PlateTest):
    def test_frames_follow_the_closed_form_in_the_users_order(self):
        result = self.simulate(PLATE)
        assert_array_equal(result.points, self.points)
        assert_allclose(result.times, [0, 0.1, 0.2, 0.3, 0.4], rtol=1e-15)
        decay = np.exp(-((np.pi / 2) ** 2) * result.times)
        exact = 5 + np.outer(decay, np.cos(np.pi * self.points[:, 0] / 2))
        # The tolerance allows 2e-4, and the mesh (h^2 k^2 / 12 = 1.3e-4) about as much again.
        assert_allclose(result.temperature, exact, rtol=0, atol=4e-4)

    def test_history_and_summary_agree_with_the_frames(self):
        result = self.simulate(PLATE + '[[probes]]\nname = "a, \\"b\\""\npoint = [0.5, 0.25, 0]')
        history, frames = result.history, result.temperature
        self.assertEqual(list(history), ["time", "min", "max", "mean", "energy", 'probe:a, "b"'])
        assert_array_equal(history["time"], result.times)
        assert_array_equal(history["min"], frames.min(axis=1))
        assert_array_equal(history["max"], frames.max(axis=1))
        # A sum of 1,701 terms may round by that many times 1.1e-16.
        assert_allclose(history["mean"], frames @ result.arrays["vertex_area"], rtol=2e-13)
        assert_allclose(history["energy"], frames @ result.arrays["heat_capacity"], rtol=2e-13)
        assert_allclose(history['probe:a, "b"'], frames[:, 10 * 81 + 20], rtol=1e-14)

        summary = result.summary
        expected = {"status": "complete", "format_version": 1, "method": "chebyshev", "mass": None}
        expected |= {"precision": "float64", "vertices": 81 * 21, "triangles": 3200, "steps": 4}
        self.assertEqual({key: summary[key] for key in expected}, expected)
        self.assertAlmostEqual(summary["area"], 1, places=13)
        self.assertLess(summary["energy_balance_error"], 1e-13)
        self.assertIn(summary["version"], self.succeed("--version").stdout)
        self.assertIn(f"took {summary['backend']}", self.messages)
        self.assertIn(summary["device"], self.messages)
        self.assertLessEqual({"geometry", "assemble", "step", "write"}, set(summary["seconds"]))
        self.assertEqual(summary["config"]["solver"]["tolerance"], 1e-4)

    def test_the_default_folder_is_named_after_the_config(self):
        done = self.succeed("run", "case.toml", "--quiet")
        self.assertEqual(done.stdout + done.stderr, "")
        self.assertEqual(
            {path.name for path in (self.folder / "case").iterdir()},
            {"result.vtkhdf", "result.xdmf", "history.csv", "summary.json"}
            | {"result.checkpoint", "preview.png", "history.svg"},
        )

    def test_a_second_run_replaces_the_result_and_nothing_else(self):
        self.simulate(PLATE, 'output.formats=["vtkhdf", "pvd"]')
        self.write("out/notes.txt", "mine")
        self.assertEqual(len(self.simulate(PLATE, "time.frames=2").times), 3)
        self.assertEqual(list(self.folder.rglob("*.vtp")) + list(self.folder.rglob("*.pvd")), [])
        self.assertEqual((self.folder / "out/notes.txt").read_text(), "mine")

    def test_a_run_can_start_from_a_result_but_not_replace_it(self):
        first = self.simulate(PLATE)
        again = ["geometry.file=out/result.vtkhdf", 'initial.temperature={array="temperature"}']
        second = self.simulate(PLATE, *again, output="more")
        assert_allclose(second.temperature[0], first.temperature[-1], rtol=1e-15)
        self.refuse(["run", "case.toml", "-o", "out", "--set", again[0]], "--output", "replace")

    def test_check_finds_what_is_in_the_way_of_the_result(self):
        (self.folder / "out").mkdir()
        self.write("out/history.csv", "mine")
        for check in ([], ["--check"]):
            run = ["run", "case.toml", *check, "-o"]
            self.refuse([*run, "out"], "--output", "history.csv", "in the way")
            self.refuse([*run, "plate.off/a/b"], "--output", "cannot be made in plate.off")

    @unittest.skipIf(os.geteuid() == 0, "root may write anywhere")
    def test_a_read_only_folder_is_refused(self):
        self.simulate(PLATE, 'output.formats=["vtkhdf", "pvd"]')
        for locked, output in [("out/result_frames", "out"), ("out", "out"), ("out", "out/new")]:
            (self.folder / locked).chmod(0o555)
            for check in ([], ["--check"]):
                self.refuse(["run", "case.toml", "-o", output, *check], "--output", "denied")
            (self.folder / locked).chmod(0o755)

    def test_a_cut_leaves_its_rim_as_the_only_group(self):
        self.simulate(PLATE + '[regions]\nend = { where = "x > 1.5" }', "geometry.remove=end")
        self.assertEqual([group["name"] for group in self.info("out")["groups"]], ["rim:end"])

    def test_the_thread_count_changes_no_digit(self):
        self.write_plate("plate.off", 2, 0.5, 200, 50)
        for threads in (1, 3):
            self.succeed(
                "run", "case.toml", "-o", threads, "--threads", threads, "--backend", "cpu"
            )
        one, three = Result(self.folder / "1"), Result(self.folder / "3")
        self.assertEqual((one.summary["threads"], three.summary["threads"]), (1, 3))
        assert_array_equal(one.temperature, three.temperature)


class Messages(PlateTest):
    def test_check_prints_the_plan_in_the_geometrys_unit_and_writes_nothing(self):
        wall = "conductivity = 4\ndensity = 1000\nspecific_heat = 1000\nthickness = 0.003"
        self.write("case.toml", PLATE.replace("diffusivity = 1", wall))
        before = self.files()
        settings = ["--set", "geometry.unit=cm", "--set", "time.end=100"]
        plan = self.succeed("run", "case.toml", "--check", *settings).stdout
        self.assertIn("thickness 0.3 cm", plan)
        self.assertIn("sqrt(D t) 2 cm", plan)
        self.assertEqual(self.files(), before)

    def test_bad_settings_name_their_place_and_leave_the_last_result(self):
        self.simulate(PLATE)
        run = ["run", "case.toml", "--output", "out"]
        for config, words in [
            (PLATE.replace("diffusivity", "difusivity"), ["case.toml:5", "diffusivity"]),
            (PLATE.replace('unit = "m"', ""), ["case.toml:1", "geometry.unit", "plate.off"]),
            (PLATE.replace("5 +", "log(x) +"), ["case.toml:7", "initial.temperature", "finite"]),
            (PLATE + '[[probes]]\nname = "p"\npoint = [0, 0, 1]', ["case.toml:13", "max_distance"]),
            (PLATE + 'step = 0.1\n[solver]\nmethod = "euler"', ["case.toml:11", "unstable"]),
            (PLATE.replace("unit =", "labels = [1]\nunit ="), ["case.toml:3", "is a mesh"]),
        ]:
            with self.subTest(words):
                self.write("case.toml", config)
                self.refuse(run, *words)

    def test_a_coarse_mesh_draws_a_warning_only_if_it_must_stay(self):
        self.write_plate("plate.off", 2, 0.5, 1, 1)
        self.simulate(PLATE, AS_GIVEN)
        self.assertRegex(self.messages, "warning: the mesh is too coarse.*kept as it is")
        for settings, delta in (([], 0.02), (["geometry.max_edge=0.05"], 1e-3)):
            result = self.simulate(PLATE, *settings)
            self.assertNotIn("warning", self.messages)
            exact = 5 + np.exp(-(np.pi**2) / 10)
            self.assertAlmostEqual(result.history["max"][-1], exact, delta=delta)

    def test_a_wall_thicker_than_its_solid_draws_a_warning(self):
        corners = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
        self.write_mesh("plate.off", corners, [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])
        # Volume over area is 0.0704.
        for thickness, is_solid in [(0.07, False), (0.071, True)]:
            wall = f"conductivity = 99\ndensity = 1\nspecific_heat = 1\nthickness = {thickness}"
            self.simulate(PLATE.replace("diffusivity = 1", wall))
            self.assertEqual("not thin" in self.messages, is_solid)

    def test_seams_conduct_unless_joining_is_turned_off(self):
        points, triangles = plate(1, 1, 4, 4)
        halves = np.vstack([points, points + np.array([1 + 1e-9, 0, 0])])
        self.write_mesh("plate.off", halves, np.vstack([triangles, triangles + 25]))
        joined = self.simulate(PLATE, "time.end=20")
        self.assertIn("joined 5 vertices", self.messages)
        assert_allclose(joined.temperature[-1], 5, atol=2e-4)
        self.assertAlmostEqual(joined.arrays["vertex_area"].sum(), 2, places=8)
        apart = self.simulate(PLATE, "time.end=20", "geometry.join_tolerance=false")
        self.assertGreater(np.ptp(apart.temperature[-1]), 1)
        for reshaping in ("geometry.max_edge=0.2", "geometry.max_edge=5", "geometry.remove=end"):
            self.simulate(PLATE + '[regions]\nend = { where = "x > 1.6" }', reshaping)
            self.assertEqual(self.messages.count("joined 5 vertices"), 1, reshaping)
        too_wide = ["run", "case.toml", "--set", "geometry.join_tolerance=10"]
        self.refuse(too_wide, "geometry.join_tolerance", "so large")

    def test_a_power_that_depends_on_temperature_is_pointed_to_flux(self):
        wall = "material={conductivity=1, density=1, specific_heat=1, thickness=0.01}"
        for power in (
            '"T < 60 ? 40 : 0"',
            '{value="T", unit="W"}',
            '{table=[[0,1],[9,0]], of="T"}',
        ):
            heater = f'conditions=[{{type="power", region="all", power={power}}}]'
            self.refuse(["run", "case.toml", "--set", wall, "--set", heater], '"flux"')

    def test_bad_usage_is_refused(self):
        self.refuse([], "run", "convert")
        self.refuse(["simulate"], "simulate is not a command")
        self.refuse(["run"], "CONFIG")
        self.refuse(["run", "missing.toml"], "missing.toml")
        self.refuse(["run", "case.toml", "--threads", "0"], "--threads")
        self.refuse(["run", "case.toml", "--backend", "opencl"], "--backend", "cuda")
        self.refuse(["run", "case.toml", "--set", "time.end=-1"], "--set", "time.end")
        self.refuse(["run", "case.toml", "--output", "plate.off"], "--output", "not a folder")

    def test_without_a_gpu_cuda_is_an_error_and_auto_says_why(self):
        cuda = ["run", "case.toml", "--backend", "cuda"]
        self.refuse(cuda, "--backend", "CUDA", environment=WITHOUT_GPU)
        done = self.call("run", "case.toml", environment=WITHOUT_GPU)
        self.assertIn("took cpu: a GPU would not end this job sooner", done.stderr)
        self.assertEqual(Result(self.folder / "case").summary["backend"], "cpu")

    def test_progress_is_a_bar_on_a_terminal_and_plain_lines_elsewhere(self):
        plain = self.succeed("run", "case.toml").stderr
        self.assertRegex(plain, r"\n 50%  t = 0.2 s, .* left\n")
        self.assertNotIn("\x1b", plain)

        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        environment = os.environ | {"TERM": "xterm"}
        command = [PROGRAM, "run", "case.toml"]
        subprocess.run(command, cwd=self.folder, env=environment, stderr=terminal, check=True)
        os.close(terminal)
        shown = b""
        while b"done in" not in shown:
            shown += os.read(screen, 1 << 16)
        self.assertRegex(shown.decode(), r"\r\x1b\[K\[#{15} {15}\]  50%  t = 0.2 s, .* left")

    def test_an_interrupted_run_keeps_its_frames(self):
        endless = ["--set", "solver.method=euler", "--set", "time.end=1e6"]
        command = [PROGRAM, "run", "case.toml", *endless]
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE, text=True) as run:
            next(line for line in run.stderr if "0%" in line)
            run.send_signal(signal.SIGTERM)
            run.communicate(timeout=60)
        self.assertEqual(run.returncode, 130)
        result = Result(self.folder / "case")
        self.assertEqual(result.summary["status"], "interrupted")
        assert_array_equal(result.times, [0])

    def test_a_full_disk_fails_the_run_and_keeps_its_frames(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))

        command = [PROGRAM, "run", "case.toml", "--set", "time.frames=2000"]
        done = subprocess.run(
            command, cwd=self.folder, capture_output=True, preexec_fn=limit_files, check=False
        )
        self.assertEqual(done.returncode, 1)
        result = Result(self.folder / "case")
        self.assertEqual(result.summary["status"], "failed")
        self.assertIn("result.vtkhdf: cannot be written", result.summary["error"])
        self.assertGreater(len(result.times), 1)
        assert_array_equal(result.history["time"], result.times)
        assert_array_equal(result.history["max"], result.temperature.max(axis=1))


class Masks(ProgramTest):
    def test_an_oblique_left_handed_ball(self):
        axes = 0.5 * np.array([[2, 2, 1], [-2, 1, 2], [-1, 2, -2]]) / 3
        self.assertLess(np.linalg.det(axes), 0)
        middle, origin = np.array([23.3, 24.1, 22.8]), np.array([100, -40, 7])
        offsets = np.moveaxis(np.indices((48, 48, 48))[::-1], 0, -1) - middle
        self.write_mask("ball.nrrd", np.linalg.norm(offsets, axis=-1) <= 20, axes, origin)
        centre = origin + middle @ axes

        result = self.simulate(diffusion("ball.nrrd", f"z - {centre[2]}", 40, "", 1e-6))
        self.assertTrue(is_closed_and_consistent(result.triangles))
        volume, centroid = enclosed(result.points, result.triangles)
        self.assertAlmostEqual(volume / (4000 * np.pi / 3), 1, delta=0.005)
        self.assertLess(np.linalg.norm(centroid - centre), 0.05 * 0.5)
        amplitudes = result.temperature @ (result.temperature[0] * result.arrays["vertex_area"])
        rate = np.log(amplitudes[0] / amplitudes[-1]) / 40
        self.assertAlmostEqual(rate / (2 * 1e-6 / 0.01**2), 1, delta=0.005)

    def test_the_demo_spreads_its_heat_and_loses_none(self):
        shutil.copy(ROOT / "configs/demo.toml", self.folder)
        self.succeed("phantom", "phantom.nii.gz")
        history = self.simulate(self.folder / "demo.toml").history
        self.assertNotIn("warning", self.messages)
        self.assertGreater(history["probe:spot"][0], 59)
        self.assertTrue(np.all(np.diff(history["max"]) < 0))
        self.assertGreater(history["probe:between"][-1], history["probe:between"][0] + 0.5)
        assert_allclose(history["energy"], history["energy"][0], rtol=1e-11)

    def test_a_starter_config_runs_as_printed(self):
        self.succeed("phantom", "organ.mha")
        self.succeed("convert", "organ.mha", "organ.vtp", "--label", "2")
        for geometry in ("organ.mha", "organ.vtp"):
            history = self.simulate(self.succeed("init", geometry).stdout).history
            self.assertLess(history["max"][-1], history["max"][0])

    def test_a_starter_config_suits_its_mesh(self):
        for cells in (1, 12, 45):
            self.write_plate("plate.off", 10, 10, cells, cells)
            result = self.simulate(self.succeed("init", "plate.off").stdout, "geometry.unit=mm")
            self.assertNotIn("warning", self.messages)
            self.assertLess(result.history["max"][-1], result.history["max"][0])

    def test_a_starter_config_does_not_guess_a_unit(self):
        self.write_plate("plate.off", 1, 1, 10, 10)
        self.write("case.toml", self.succeed("init", "plate.off").stdout)
        self.refuse(["run", "case.toml"], "geometry.unit")
        self.succeed("run", "case.toml", "--set", "geometry.unit=mm")


if __name__ == "__main__":
    unittest.main()
