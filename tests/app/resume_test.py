"""`surfheat run --resume`: the same answer, extensions, and what is refused."""

import os
import shutil
import signal
import subprocess
import unittest
import zlib

import h5py
import nibabel
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from stopping import (
    FIXED,
    PEAKS,
    PULSED,
    RADIATING,
    RAMPED,
    WALL,
    StoppingTest,
    conditions,
    limit_files,
)
from support import AS_GIVEN, ROOT, Result, diffusion

VARYING = 'material.conductivity="200 + 2*T"'
MEASURED = 'measured={file="curve.csv", column="mean:right"}'


class SameAnswer(StoppingTest):
    """Each run is interrupted again and again, at whichever steps that meets.

    tests/sim/resume_test.cpp goes through all the methods, at chosen steps.
    """

    def check(self, *settings, method):
        self.write("curve.csv", "time,T\n0,20\n0.9,22\n2,25\n5.5,30\n8,31\n")
        self.succeed(*self.command(*settings, output="whole"))
        unbroken = Result(self.folder / "whole")
        self.assertEqual(unbroken.summary["method"], method)
        pause = unbroken.summary["seconds"]["step"] / 6
        for attempt in range(4):
            run = self.start([*self.command(*settings), "--resume"])
            next((line for line in run.stderr if "%" in line), None)
            try:
                run.wait(pause)
            except subprocess.TimeoutExpired:
                run.send_signal(signal.SIGINT if attempt % 2 else signal.SIGTERM)
            run.communicate()
            self.assertIn(run.returncode, (0, 130))
        self.assert_same_answer(self.resume(*settings), unbroken)

    def test_chebyshev_with_peaks_in_float32(self):
        settings = [conditions(FIXED, PULSED), *PEAKS, "solver.precision=float32"]
        self.check(*settings, "time.max_step=0.004", "solver.method=chebyshev", method="chebyshev")

    def test_rkc_with_formulas_and_peaks(self):
        settings = [conditions(FIXED, RADIATING, PULSED), VARYING, *PEAKS, MEASURED]
        self.check(*settings, "solver.method=rkc", method="rkc")

    def test_implicit(self):
        settings = [conditions(FIXED, RAMPED, PULSED), 'output.formats=["vtkhdf", "pvd"]']
        self.check(*settings, "solver.method=implicit", method="implicit")
        for name in ("result.pvd", "result_frames/frame_000004.vtp"):
            self.assertEqual(*((self.folder / f / name).read_bytes() for f in ("out", "whole")))


class Extension(StoppingTest):
    def test_a_later_end_keeps_the_frames_and_follows_the_closed_form(self):
        points = self.write_plate("plate.off", 2, 0.5, 80, 20)
        self.write("case.toml", diffusion("plate.off", "5 + cos(pi * x / 2)", 0.4))
        earlier = self.resume()
        self.assertIn("nothing to resume", self.messages)
        for end, times in [(0.65, [0.5, 0.6, 0.65]), (0.9, [0.7, 0.8, 0.9])]:
            result = self.resume(f"time.end={end}")
            old = len(earlier.times)
            assert_array_equal(result.temperature[:old], earlier.temperature)
            assert_allclose(result.times, [*earlier.times, *times], rtol=1e-15)
            assert_array_equal(result.history["time"], result.times)
            self.assertEqual(result.summary["status"], "complete")
            self.assertEqual(result.summary["config"]["time"]["times"], list(result.times))
            earlier = result
        decay = np.exp(-((np.pi / 2) ** 2) * result.times)
        # As in run_test.py: the tolerance allows 2e-4, and the mesh about as much again.
        exact = 5 + np.outer(decay, np.cos(np.pi * points[:, 0] / 2))
        assert_allclose(result.temperature, exact, rtol=0, atol=4e-4)
        self.resume("time.end=0.9")
        self.assertIn("complete already", self.messages)
        self.refuse([*self.command(), "--resume"], "time.end", "only a later end")

    def test_peaks_energy_and_misfit_carry_over(self):
        self.write("curve.csv", "time,T\n0.9,22\n8,31\n13,35\n")
        settings = [conditions(FIXED, RADIATING, PULSED), *PEAKS, MEASURED]
        whole = self.simulate(WALL, *settings, "time.end=16", "time.frames=8", output="whole")
        self.resume(*settings)
        result = self.resume(*settings, "time.end=16", "time.frames=8")
        assert_array_equal(result.times, whole.times)
        # The span is 380 K. Each run may err by the tolerance, and an extended one by twice that.
        assert_allclose(result.temperature, whole.temperature, rtol=0, atol=3 * 1e-4 * 380)
        peaks = result.arrays["peak_temperature"], whole.arrays["peak_temperature"]
        assert_allclose(*peaks, rtol=0, atol=30 * 1e-4 * 380)
        self.assertAlmostEqual(result.summary["misfit"], whole.summary["misfit"], delta=0.114)
        # Eleven pulses of 5 W for 0.7 s.
        self.assertAlmostEqual(result.summary["energy_in"]["2"], 38.5, places=9)
        self.assertLess(result.summary["energy_balance_error"], 1e-10)

    def test_an_unfinished_run_can_be_extended(self):
        settings = [conditions(FIXED, RADIATING, PULSED), "time.frames=100"]
        run = self.start(self.command(*settings), preexec_fn=limit_files(200_000))
        self.assertIn("cannot be written", run.communicate()[1])
        earlier = Result(self.out)
        result = self.resume(*settings, "time.end=10")
        whole = self.simulate(WALL, *settings, "time.end=10", "time.frames=125", output="whole")
        assert_array_equal(result.temperature[: len(earlier.times)], earlier.temperature)
        assert_allclose(result.times, whole.times, rtol=1e-15)
        # As above.
        assert_allclose(result.temperature, whole.temperature, rtol=0, atol=3 * 1e-4 * 380)

    def test_listed_times_may_grow(self):
        self.write("case.toml", WALL.replace("frames = 4", "times = [1, 3]"))
        self.resume()
        assert_array_equal(self.resume("time.end=10").times, [0, 1, 3, 8, 10])
        later = self.resume("time.end=12", "time.times=[1, 3, 11]")
        assert_array_equal(later.times, [0, 1, 3, 8, 10, 11, 12])
        self.refuse([*self.command("time.end=13", "time.times=[1, 2]"), "--resume"], "time.times")


class ResumeRefusals(StoppingTest):
    def refuse_resume(self, settings, *words):
        self.refuse([*self.command(*settings), "--resume"], *words)

    def test_a_changed_setting_is_named(self):
        self.resume(conditions(RAMPED))
        for setting, *words in [
            ("material.conductivity=201", "was 200", "is 201"),
            ("conditions.0.h=41",),
            ("initial.temperature=20",),
            ("solver.tolerance=1e-5",),
            ("solver.precision=float32",),
            ("time.frames=5", "spacing"),
            ("time.max_step=1", "not set"),
            ("geometry.max_edge=0.2",),
            ("output.thresholds=[40]",),
        ]:
            self.refuse_resume([conditions(RAMPED), setting], setting.split("=")[0], *words)
        self.refuse_resume([], "conditions")
        left, right = 'left = { boundary = "x < 0.001" }\n', 'right = { where = "x > 7" }\n'
        self.write("case.toml", WALL.replace(left + right, right + left))
        self.refuse_resume([conditions(RAMPED)], "regions")

    def test_a_changed_file_is_named_and_a_moved_one_is_no_change(self):
        voxels = np.zeros((8, 8, 8), np.uint8)
        voxels[2:6, 2:6, 2:6] = 1
        (self.folder / "cube.raw").write_bytes(voxels.tobytes())
        header = "NDims = 3\nDimSize = 8 8 8\nElementSpacing = 1 1 1\nElementType = MET_UCHAR\n"
        self.write("cube.mhd", header + "ElementDataFile = cube.raw\n")
        self.write("rate.csv", "t,rate\n0,1\n9,2\n")
        heating = '[[conditions]]\ntype = "rate"\nregion = "all"\nrate = { table = "rate.csv" }'
        self.write("case.toml", diffusion("cube.mhd", "x", 1, "", 1e-6) + heating)
        self.resume()
        for name, key in [("cube.raw", "geometry.file"), ("rate.csv", "conditions.0.rate")]:
            file = self.folder / name
            original = file.read_bytes()
            file.write_bytes(original[:-2] + (b"3\n" if name == "rate.csv" else b"\1\0"))
            self.refuse_resume([], name, key, "changed")
            file.write_bytes(original)

        moved = self.folder / "moved"
        moved.mkdir()
        for path in set(self.folder.iterdir()) - {moved}:
            path.rename(moved / path.name)
        os.utime(moved / "cube.raw", (0, 0))
        harmless = ["--set", "solver.kernel=plain", "--set", "output.preview=false"]
        again = ["run", "moved/case.toml", "-o", "moved/out", "--resume", "--set", "time.end=2"]
        self.succeed(*again, *harmless, "--threads", "2")
        # The mean rises by the integral of 1 + t / 9.
        mean = Result(moved / "out").history["mean"]
        self.assertAlmostEqual(mean[-1] - mean[0], 2 + 2 / 9, places=9)

    def test_the_data_files_of_other_formats_count(self):
        voxels = np.zeros((8, 8, 8), np.uint8)
        voxels[2:6, 2:6, 2:6] = 1
        nibabel.save(nibabel.Nifti1Pair(voxels, np.eye(4)), self.folder / "cube.img")
        header = "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 8 8 8\nspacings: 1 1 1\n"
        self.write("cube.nhdr", header + "encoding: raw\ndata file: cube.img\n")
        data = self.folder / "cube.img"
        for name in ("cube.hdr", "cube.nhdr"):
            data.write_bytes(voxels.tobytes())
            self.simulate(diffusion(name, "x", 1, "", 1e-6))
            data.write_bytes(np.roll(voxels, 1).tobytes())
            self.refuse_resume([], "cube.img", "changed")

    def test_a_complete_run_is_left_alone(self):
        for config in (WALL, WALL.replace("end = 8\nframes = 4", "steady = true")):
            self.simulate(config, conditions(FIXED))
            before = self.files()
            self.resume(conditions(FIXED))
            self.assertEqual(self.files(), before)

    def test_a_damaged_or_missing_checkpoint_loses_nothing(self):
        self.resume()
        file = self.out / "result.checkpoint"
        whole = file.read_bytes()
        for damaged in (b"", whole[:-1], whole[:2000] + bytes([whole[2000] ^ 1]) + whole[2001:]):
            file.write_bytes(damaged)
            self.refuse_resume([], "result.checkpoint", "corrupt")
        newer = whole[:20] + b"\3" + whole[21:-4]
        file.write_bytes(newer + zlib.crc32(newer).to_bytes(4, "little"))
        self.refuse_resume([], "result.checkpoint", "version 3")
        file.unlink()
        self.refuse_resume([], "without result.checkpoint")

    def test_frames_from_another_run_are_refused(self):
        formats = 'output.formats=["vtkhdf", "pvd"]'
        self.resume(formats)
        frames = ["result_frames/frame_000000.vtp", "result_frames/frame_000004.vtp"]
        for other in ("material.conductivity=201", "time.end=9"):
            self.succeed(*self.command(formats, other, output="other"))
            for name in ("result.vtkhdf", *frames):
                own = (self.out / name).read_bytes()
                shutil.copy(self.folder / "other" / name, self.out / name)
                self.refuse_resume([formats, "time.end=10"], name, "another run")
                (self.out / name).write_bytes(own)
        for end in (10, 12):
            self.assertEqual(self.resume(formats, f"time.end={end}").times[-1], end)

    def test_a_result_that_another_program_has_added_to(self):
        self.resume()
        with h5py.File(self.out / "result.vtkhdf", "r+") as file:
            file["mine"] = np.arange(1000)
        self.refuse_resume(["time.end=10"], "result.vtkhdf", "another program")

    def test_a_program_that_writes_to_the_result_and_a_run_keep_each_other_out(self):
        self.resume()
        file = self.out / "result.vtkhdf"
        with h5py.File(file, "r+"):
            self.refuse_resume(["time.end=10"], "result.vtkhdf", "open for writing")
        with h5py.File(file):
            self.succeed(*self.command("time.end=10"), "--resume")
        self.assertEqual(Result(self.out).times[-1], 10)

        run = self.start(self.command("solver.method=euler", "time.step=1e-8", output="endless"))
        self.wait_until(run, (self.folder / "endless/history.csv").exists)
        with self.assertRaisesRegex(OSError, "lock"):
            h5py.File(self.folder / "endless/result.vtkhdf", "r+")

    def test_a_history_without_one_of_its_rows_is_refused(self):
        self.resume()
        history = self.out / "history.csv"
        lines = history.read_text().splitlines(keepends=True)
        history.write_text("".join(lines[:2] + lines[3:]))
        self.refuse_resume([], "history.csv", "row 2")

    def test_a_history_from_another_run_or_with_rounded_numbers_is_refused(self):
        fixed = conditions(FIXED)
        unbroken = self.resume(fixed)
        history = self.out / "history.csv"
        header, *rows = history.read_text().splitlines()
        rows[2] = ",".join(f"{float(cell):.9g}" for cell in rows[2].split(","))
        history.write_text("\n".join([header, *rows, ""]))
        self.refuse_resume([fixed], "history.csv", "row 3", "changed")
        history.unlink()
        self.assert_same_answer(self.resume(fixed), unbroken)

        self.resume(fixed, "time.end=10")
        self.succeed(*self.command(fixed, "material.conductivity=201", output="other"))
        shutil.copy(self.folder / "other/history.csv", history)
        self.refuse_resume([fixed, "time.end=10"], "history.csv", "another run")

    def test_a_lost_index_is_written_again(self):
        formats = 'output.formats=["vtkhdf", "xdmf", "pvd"]'
        self.resume(formats)
        for index in (self.out / "result.xdmf", self.out / "result.pvd"):
            text = index.read_text()
            index.unlink()
            self.resume(formats)
            self.assertEqual(index.read_text(), text)

    def test_a_lost_history_and_half_a_row_are_made_good(self):
        unbroken = self.resume()
        history = self.out / "history.csv"
        history.write_bytes(history.read_bytes()[:-9])
        self.assert_same_answer(self.resume(), unbroken)
        history.unlink()
        self.assert_same_answer(self.resume(), unbroken)
        self.assertIn("lost frames", self.messages)


class FormatVersion1(StoppingTest):
    """The fixture must open for good. Never write it anew."""

    def test_it_opens_and_goes_on(self):
        shutil.copytree(ROOT / "tests/app/result_v1", self.folder, dirs_exist_ok=True)
        old = Result(self.out)
        info = self.info("out")
        self.assertEqual((info["format_version"], info["times"]), (1, [0, 0.05, 0.1]))
        self.succeed("convert", "out", "last.vtp")
        self.succeed("render", "out", "last.png", "--size", "200x150")
        result = self.resume("time.end=0.2")
        assert_array_equal(result.temperature[:3], old.temperature)
        whole = self.simulate(
            self.folder / "case.toml", "time.end=0.2", "time.frames=4", AS_GIVEN, output="whole"
        )
        assert_allclose(result.times, whole.times, rtol=1e-15)
        # The span is 2. Each run may err by the tolerance, and an extended one by twice that.
        assert_allclose(result.history["mean"], np.exp(-result.times), rtol=0, atol=4e-4)
        assert_allclose(result.temperature, whole.temperature, rtol=0, atol=6e-4)
        peaks = result.arrays["peak_temperature"], whole.arrays["peak_temperature"]
        assert_allclose(*peaks, rtol=0, atol=6e-3)

    def test_a_run_that_paused_past_a_switch_in_a_formula_goes_on_and_extends(self):
        shutil.copytree(ROOT / "tests/app/paused_v1", self.folder, dirs_exist_ok=True)
        for method, *more in [["rkc"], ["implicit"], ["euler", "time.step=1e-4"]]:
            with self.subTest(method):
                settings = [f"solver.method={method}", *more, "time.end=2"]
                done = self.succeed(*self.command(*settings, output=method), "--resume")
                self.assertIn("resuming", done.stderr.lower())
                history = np.genfromtxt(
                    self.folder / method / "history.csv", delimiter=",", names=True
                )
                t = np.array([0, 1, 2])
                assert_array_equal(history["time"], t)
                exact = np.exp(-t) - 3 * np.expm1(-np.maximum(t - 0.25, 0))
                assert_allclose(history["mean"], exact, rtol=0, atol=2e-4)

    def test_faces_that_did_not_see_each_other_go_on_so(self):
        shutil.copytree(ROOT / "tests/app/radiating_v1", self.folder, dirs_exist_ok=True)
        for end in (20, 30):
            done = self.succeed(*self.command(f"time.end={end}"), "--resume")
            self.assertIn("to the surroundings alone", done.stderr)
        history = np.genfromtxt(self.out / "history.csv", delimiter=",", names=True)
        exact = (600.0**-3 + 3 * 5.670374419e-11 * np.array([0, 10, 20, 30])) ** (-1 / 3)
        assert_allclose(history["mean"], exact, rtol=0, atol=1e-4 * 600)


if __name__ == "__main__":
    unittest.main()
