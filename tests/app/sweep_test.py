"""`surfheat sweep` as a single process."""

import ctypes
import json
import os
import shutil
import signal
import subprocess
import unittest

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from support import Result, diffusion, plate
from sweeping import STRIP, SweepTest, decayed

THREE = STRIP + '[sweep]\n"material.diffusivity" = [0.5, 1, 2]\n'
COMMAND = ("sweep", "case.toml", "--output", "out")

WALL = """[geometry]
file = "rough.off"
unit = "m"
[material]
conductivity = 1
density = 2
specific_heat = 3
thickness = 0.1
[[material.regions]]
region = "patch"
density = 4
[initial]
temperature = "x"
[regions]
patch = { sphere = { center = [0.3, 0.3, 0], radius = 0.2 } }
spot = { sphere = { center = [0.6, 0.6, 0], radius = 0.2 } }
hole = { sphere = { center = [0.7, 0.2, 0], radius = 0.1 } }
side = { where = "x < 0.1" }
rim = { boundary = "y > 0.99" }
[[conditions]]
name = "heater"
type = "flux"
region = "spot"
flux = 5
[[conditions]]
type = "fixed"
region = "side"
temperature = 0
[[conditions]]
name = "air"
type = "convection"
region = "rim"
h = 1
ambient = 0
[time]
end = 0.05
frames = 2
[output]
preview = false
"""


class SweepCases(SweepTest):
    def test_every_combination_in_order_with_its_numbers(self):
        rows = self.sweep(THREE + "time.end = [0.1, 0.05]\n")
        pairs = [(d, end) for d in ("0.5", "1", "2") for end in ("0.1", "0.05")]
        self.assertEqual(
            ",".join(rows[0]),
            "name,material.diffusivity,time.end,status,time,min,max,mean,energy,misfit,error",
        )
        self.assertEqual(self.column("name"), [f"diffusivity={d}_end={end}" for d, end in pairs])
        for row, (d, end) in zip(rows, pairs, strict=True):
            self.assertEqual((row["material.diffusivity"], row["time.end"]), (d, end))
            self.assertEqual(row["status"], "complete")
            # The corners of right triangles have uneven areas, which costs about 0.1%.
            assert_allclose(float(row["max"]), decayed(float(d), float(end)), rtol=3e-3)
            history = Result(self.folder / "out" / row["name"]).history
            self.assertEqual(float(row["max"]), history["max"][-1])

    def test_each_case_equals_its_own_run_to_the_bit(self):
        # Uneven triangles, so that the triangulation depends on the borders and the conditions.
        points, triangles = plate(1, 1, 14, 14)
        is_inner = np.all((points[:, :2] > 0) & (points[:, :2] < 1), axis=1)
        points[is_inner, :2] += np.random.default_rng(1).uniform(-0.02, 0.02, (is_inner.sum(), 2))
        self.write_mesh("rough.off", points, triangles)
        for name in "ab":
            np.savetxt(self.folder / f"{name}.csv", points[:, "ab".index(name)])
        files = ['{ file = "a.csv" }', '{ file = "b.csv" }']
        fibres = [f"{{ along = 3, across = 1, direction = [1, {y}, 0] }}" for y in (1, -1)]
        for lists in (
            {"material.conductivity": ["1", "2", *fibres], "conditions.air.h": ["1", "9"]},
            {"regions.patch.sphere.radius": ["0.2", "0.3"]},
            {"regions.spot.sphere.radius": ["0.2", "0.3"]},
            {"regions.side.where": ['"x < 0.1"', '"x < 0.3"']},
            {"initial.temperature": files, "geometry.max_edge": ["1", "0.08"]},
            {"geometry.remove": ['["hole"]'], "regions.hole.sphere.radius": ["0.1", "0.15"]},
        ):
            sweep = "".join(f'"{key}" = [{", ".join(each)}]\n' for key, each in lists.items())
            for row in self.sweep(f"{WALL}[sweep]\n{sweep}"):
                alone = self.simulate(WALL, *(f"{key}={row[key]}" for key in lists), output="one")
                case = Result(self.folder / "out" / row["name"])
                assert_array_equal(case.points, alone.points)
                for ours, theirs in ((case.arrays, alone.arrays), (case.history, alone.history)):
                    self.assertEqual(
                        {name: values.tobytes() for name, values in ours.items()},
                        {name: values.tobytes() for name, values in theirs.items()},
                        row["name"],
                    )

    def test_a_geometry_is_read_once_whatever_the_order(self):
        shutil.copy(self.folder / "strip.off", self.folder / "other.off")
        config = THREE + '"geometry.file" = ["strip.off", "other.off"]\n'
        # The kernel reports each opening, by a record of 16 bytes, and merges equal ones only if
        # no closing comes between.
        libc, opened, closed = ctypes.CDLL(None), 0x20, 0x10

        def openings(action):
            with os.fdopen(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as events:
                file = bytes(self.folder / "strip.off")
                libc.inotify_add_watch(events.fileno(), file, opened | closed)
                action()
                return np.frombuffer(events.read(), np.uint32)[1::4].tolist().count(opened)

        of_one = openings(lambda: self.sweep(config, "--set", "sweep.material.diffusivity=[1]"))
        self.assertGreater(of_one, 0)
        self.assertEqual(openings(lambda: self.sweep(config)), of_one)
        self.assertEqual(self.column("geometry.file"), ["strip.off", "other.off"] * 3)

    def test_a_cohort_crossed_with_a_list(self):
        (self.folder / "data").mkdir()
        self.write_plate("data/wide.off", 1, 0.1, 40, 2)
        self.write(
            "data/subjects.csv",
            "name,geometry.file,initial.temperature\n007,wide.off,2\n../up,../strip.off,\n",
        )
        rows = self.sweep(THREE + 'cases = "data/subjects.csv"\n')
        names = [f"{name}_diffusivity={d}" for name in ("007", "_._up") for d in (0.5, 1, 2)]
        self.assertEqual(self.column("name"), names)
        self.assertEqual(set(self.stamps("out")), {*names, "sweep.csv"})
        assert_allclose(float(rows[0]["energy"]), 2 * 0.1)
        assert_allclose(float(rows[4]["max"]), decayed(1), rtol=3e-3)

    def test_a_pattern_gives_a_case_for_each_match(self):
        for name, height in (("s2", 0.2), ("s1", 0.1)):
            (self.folder / name).mkdir()
            self.write_plate(f"{name}/wall.off", 1, height, 4, 2)
        rows = self.sweep(diffusion("s*/wall.off", "1", 1))
        self.assertEqual(self.column("name"), ["s1", "s2"])
        assert_allclose([float(row["energy"]) for row in rows], [0.1, 0.2])
        self.assertTrue((self.folder / "out/s2/preview.png").exists())
        self.refuse(("run", "case.toml"), "`surfheat sweep`")

    def test_run_takes_the_base_case_and_says_so(self):
        assert_allclose(self.simulate(THREE).history["max"][-1], decayed(1), rtol=3e-3)
        self.assertIn("base case", self.messages)

    def test_the_columns_are_the_union_of_the_cases(self):
        probes = '[[probes]]\nname = "a"\npoint = [0, 0, 0]\n'
        rows = self.sweep(STRIP + probes + '[sweep]\nprobes.0.name = ["a", "b, c"]\n')
        filled = [(row["probe:a"] != "", row["probe:b, c"] != "") for row in rows]
        self.assertEqual(filled, [(True, False), (False, True)])

    def test_the_least_misfit_is_named_and_a_warning_shows_once(self):
        self.write("curve.csv", f"time,max\n0.1,{decayed(1)}\n7,0\n")
        rows = self.sweep(THREE + '[measured]\nfile = "curve.csv"\ncolumn = "max"\n')
        misfits = [float(row["misfit"]) for row in rows]
        assert_allclose(misfits, abs(decayed(np.array([0.5, 1, 2])) - decayed(1)), atol=2e-3)
        self.assertRegex(self.messages, r"least misfit: .*, in diffusivity=1\n")
        self.assertEqual(self.messages.count("they go from"), 1)
        self.assertIn("also in: diffusivity=1, diffusivity=2", self.messages)


class SweepFaults(SweepTest):
    def test_a_failed_case_is_recorded_and_the_others_go_on(self):
        self.write("corrupt.off", "OFF\n3 1 0\n0 0")
        self.write(
            "cases.csv",
            "name,geometry.file,material.diffusivity,conditions.0.rate\n"
            "value,,-1,\nmissing,none.off,,\ncorrupt,corrupt.off,,\nrun,,,1e3*T^2\ngood,,,\n",
        )
        rate = '[[conditions]]\ntype = "rate"\nregion = "all"\nrate = 0\n'
        rows = self.sweep(STRIP + rate + '[sweep]\ncases = "cases.csv"\n', "--quiet", status=1)
        self.assertEqual(self.column("status"), ["failed"] * 4 + ["complete"])
        causes = ("cases.csv:2: material.diffusivity", "none.off", "corrupt.off", "t = ")
        for row, cause in zip(rows, causes, strict=False):
            self.assertIn(cause, row["error"])
            self.assertIn(f"error: {row['name']}: ", self.messages)
            self.assertEqual(row["max"], "")
        self.assertIn("4 of 5 cases failed", self.messages)

    def test_faults_of_the_whole_sweep_come_before_any_work(self):
        for lines, *words in (
            ('"material.difusivity" = [1, 2]', "unknown key", "'diffusivity'"),
            ('"material.diffusivity" = [1, { value = 1, units = "m^2/s" }]', "'unit'"),
            ('"material.diffusivity" = []', "empty"),
            ('"material.diffusivity" = [-1, -2]', "no case is valid"),
            ("", "nothing to sweep"),
        ):
            self.write("case.toml", f"{STRIP}[sweep]\n{lines}\n")
            self.refuse(COMMAND, *words)
        self.write("case.toml", THREE)
        no_gpu = {"CUDA_VISIBLE_DEVICES": ""}
        self.refuse((*COMMAND, "--backend", "cuda"), "cannot run", environment=no_gpu)
        self.refuse(("sweep", "case.toml", "--output", "strip.off"), "strip.off")
        (self.folder / "out").mkdir()
        self.write("out/sweep.csv", "name,age\n")
        self.refuse(COMMAND, "sweep.csv", "in the way")

    def test_check_lists_the_cases_and_writes_nothing(self):
        probes = '[[probes]]\nname = "a"\npoint = [0, 0, 0]\n'
        for far, status, verdict in ((1, 0, "valid"), (9, 2, "failed")):
            self.write("case.toml", f"{STRIP}{probes}[sweep]\nprobes.a.point.0 = [0, {far}]\n")
            before = self.files()
            done = self.call(*COMMAND, "--check")
            self.assertEqual((done.returncode, self.files()), (status, before), done.stderr)
            listed = [line.split(",")[1:3] for line in done.stdout.splitlines()[1:]]
            self.assertEqual(listed, [["0", "valid"], [str(far), verdict]])

    def test_a_result_that_the_sweep_reads_is_not_replaced(self):
        self.sweep(THREE)
        self.refuse((*COMMAND, "--set", "geometry.file=out/diffusivity=2"), "would replace it")
        measured = "measured={ file = 'out/diffusivity=1/history.csv', column = 'max' }"
        self.refuse((*COMMAND, "--set", measured), "would replace it")


class SweepResuming(SweepTest):
    def test_a_sweep_that_is_killed_resumes_to_the_same_table(self):
        # Fixed steps make each case long enough to be caught.
        slow = (
            STRIP.replace("frames = 4", "frames = 4\nstep = 1e-5") + '[solver]\nmethod = "euler"\n'
        )
        config = f"{slow}[sweep]\nmaterial.diffusivity = {[i / 10 for i in range(1, 21)]}\n"
        names = [row["name"] for row in self.sweep(config, output="whole")]
        for stop, status in ((signal.SIGKILL, -9), (signal.SIGTERM, 130), (signal.SIGINT, 130)):
            shutil.rmtree(self.folder / "out", ignore_errors=True)
            process = self.start("--output", "out")
            self.wait_until(process, (self.folder / "out" / names[3] / "history.csv").exists)
            process.send_signal(stop)
            self.assertEqual(process.wait(60), status)
            self.assertEqual(self.column("name"), names)
            self.assertEqual(self.column("status")[-1], "pending")
            before = [self.stamps(f"out/{name}") for name in names[:3]]
            self.sweep(config, "--resume")
            self.assertEqual(self.table(), self.table("whole"))
            self.assertEqual([self.stamps(f"out/{name}") for name in names[:3]], before)

    def test_an_unfinished_case_goes_on_unless_it_has_changed(self):
        config = STRIP + "[sweep]\nmaterial.diffusivity = [1]\n"
        rows = self.sweep(config)
        summary = self.folder / "out/diffusivity=1/summary.json"
        summary.unlink()
        before = self.stamps("out/diffusivity=1")["result.vtkhdf"]
        self.assertEqual(self.sweep(config, "--resume"), rows)
        self.assertIn("4 of 5 frames behind its checkpoint", self.messages)
        self.assertEqual(self.stamps("out/diffusivity=1")["result.vtkhdf"][0], before[0])
        for change in ("time.end=0.2", "initial.temperature=x"):
            summary.unlink()
            rows = self.sweep(config, "--resume", "--set", change)
            self.assertNotIn("checkpoint", self.messages)
            self.assertEqual(rows, self.sweep(config, "--set", change, output="fresh"))

    def test_only_a_whole_result_of_the_same_settings_is_kept(self):
        config = STRIP + "[sweep]\nmaterial.diffusivity = [1, 2, 3, 4, 5, 6]\n"
        folders = [self.folder / "out" / row["name"] for row in self.sweep(config)]
        table = self.table()
        (folders[1] / "summary.json").unlink()
        (folders[2] / "result.vtkhdf").unlink()
        history = folders[3] / "history.csv"
        history.write_text(history.read_text()[:-3])
        summary = json.loads((folders[4] / "summary.json").read_text())
        (folders[4] / "summary.json").write_text(json.dumps(summary | {"status": "interrupted"}))
        (self.folder / "out/sweep.csv").rename(self.folder / "out/.surfheat-123.sweep.csv")
        self.sweep(config, "--resume")
        self.assertEqual(self.table(), table)
        self.assertIn("2 complete already", self.messages)
        self.assertFalse((self.folder / "out/.surfheat-123.sweep.csv").exists())

        # Neither a longer list, nor a default spelled out, nor a moved folder changes a case.
        (self.folder / "out").rename(self.folder / "moved")
        longer = config.replace("[1,", "[7, 1,") + "[solver]\ntolerance = 1e-4\n"
        self.sweep(longer, "--resume", output="moved")
        self.assertIn("6 complete already", self.messages)

        self.sweep(config, "--resume", "--set", "time.end=0.2", output="moved")
        self.assertIn("time.end has changed", self.messages)
        self.assertEqual(self.column("time", "moved"), ["0.2"] * 6)
        self.assertTrue((self.folder / "moved/diffusivity=7/summary.json").exists())

    def test_a_case_runs_again_if_one_of_its_files_has_changed(self):
        def write_ball(radius):
            inside = np.linalg.norm(np.indices((8, 8, 8)) - 3.5, axis=0) < radius
            inside.astype(np.uint8).tofile(self.folder / "ball.raw")

        write_ball(2)
        self.write(
            "ball.mhd",
            "NDims = 3\nDimSize = 8 8 8\nElementSpacing = 1 1 1\nElementType = MET_UCHAR\n"
            "ElementDataFile = ball.raw\n",
        )
        self.write_plate("wide.off", 1, 0.1, 40, 2)
        for name in ("rate", "curve", "flat"):
            self.write(f"{name}.csv", "time,value\n0,0\n0.1,0\n")
        self.write("start.csv", "1\n" * 123)
        self.write(
            "cases.csv",
            "name,geometry.file,conditions.0.rate,measured.file,initial.temperature\n"
            "same,,,,\nmesh,wide.off,,,\nvoxels,ball.mhd,,,\ntable,,{table='rate.csv'},,\n"
            "curve,,,curve.csv,\nvalues,,,,{file='start.csv'}\n",
        )
        config = (
            f'{STRIP}[[conditions]]\ntype = "rate"\nregion = "all"\nrate = 0\n'
            '[measured]\nfile = "flat.csv"\ncolumn = "max"\n[sweep]\ncases = "cases.csv"\n'
        )
        earlier = self.sweep(config)
        before = self.stamps("out/same")

        write_ball(3)
        self.write_plate("wide.off", 1, 0.2, 40, 2)
        for name in ("rate", "curve"):
            self.write(f"{name}.csv", "time,value\n0,1\n0.1,1\n")
        self.write("start.csv", "2\n" * 123)
        later = self.sweep(config, "--resume")
        self.assertIn("geometry.file has changed, so these run again: mesh, voxels", self.messages)
        self.assertEqual([a == b for a, b in zip(earlier, later, strict=True)], [1, 0, 0, 0, 0, 0])
        self.assertEqual(later, self.sweep(config, output="fresh"))
        self.assertEqual(self.stamps("out/same"), before)

    def test_a_study_can_be_moved_and_finished_on_another_backend(self):
        self.sweep(THREE, "--backend", "cpu")
        (self.folder / "moved").mkdir()
        for name in ("case.toml", "strip.off"):
            shutil.copy(self.folder / name, self.folder / "moved")
        done = self.call("sweep", "./moved/../moved/case.toml", "--output", "out", "--resume")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("3 complete already", done.stderr)

    def test_a_folder_takes_one_sweep_at_a_time(self):
        self.sweep(THREE)
        table = self.table()
        endless = ("--set", "solver.method=euler", "--set", "time.step=1e-10")
        first = self.start("--output", "out", *endless)
        self.wait_until(first, lambda: self.column("status") == ["pending"] * 3)
        done = self.call(*COMMAND)
        self.assertEqual(done.returncode, 2, done.stderr)
        self.assertIn("in use", done.stderr)

        # With --resume it gives one that is dying a moment to go.
        second = self.start("--output", "out", "--resume")
        with self.assertRaises(subprocess.TimeoutExpired):
            second.wait(0.3)
        first.kill()
        self.assertEqual(second.wait(60), 0)
        self.assertEqual(self.table(), table)


if __name__ == "__main__":
    unittest.main()
