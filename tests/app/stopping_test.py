"""Kills, full disks and interruptions, and what a run leaves alone."""

import json
import os
import random
import shutil
import signal
import time
import unittest

from stopping import FIXED, PULSED, WALL, StoppingTest, conditions, limit_files
from support import AS_GIVEN, Result

ENDLESS = ["solver.method=euler", "time.end=1e7"]


def size_of(file):
    """Without the hole that it has for the frames to come."""
    try:
        return 512 * file.stat().st_blocks
    except FileNotFoundError:
        return 0


class Kills(StoppingTest):
    def test_a_hundred_kills_lose_no_frame_and_change_no_digit(self):
        """The run does little but write. A kill comes at a random moment of that, or before."""
        self.write_plate("plate.off", 10, 2, 10, 2)
        settings = [conditions(FIXED, PULSED), "time.frames=1000"]
        self.succeed(*self.command(*settings, output="whole"))
        unbroken = Result(self.folder / "whole")
        chance = random.Random(8)
        file = self.out / "result.vtkhdf"
        kills = frames = 0
        while kills < 100:
            goal = size_of(file) + chance.randrange(30_000)
            run = self.start([*self.command(*settings), "--resume", "--quiet"])
            if chance.random() < 0.8:
                self.wait_until(run, lambda goal=goal: size_of(file) > goal)
                time.sleep(chance.uniform(0, 0.001))
            else:
                time.sleep(chance.uniform(0, 0.1))
            run.kill()
            messages = run.communicate()[1]
            self.assertIn(run.returncode, (0, -signal.SIGKILL), messages)
            kills += run.returncode == -signal.SIGKILL
            frames, before = self.count_whole_frames(unbroken), frames
            self.assertGreaterEqual(frames, before)
            if frames > 0 and kills % 20 == 0:
                self.assertEqual(self.info("out")["frames"], frames)
            if frames == len(unbroken.times) or kills == 100:
                self.assert_same_answer(self.resume(*settings), unbroken)
                self.assertEqual(list(self.out.glob(".*")), [])
                self.assertTrue(
                    file.read_bytes() == (self.folder / "whole" / file.name).read_bytes()
                )
                shutil.rmtree(self.out)
                frames = 0


class FullDisk(StoppingTest):
    def under_limit(self, size, *arguments):
        run = self.start(arguments, preexec_fn=limit_files(size))
        self.assertIn("cannot be written", run.communicate()[1])
        self.assertEqual(run.returncode, 1)

    def test_each_stop_keeps_its_frames_and_can_be_resumed(self):
        settings = [conditions(FIXED, PULSED), "time.frames=300", AS_GIVEN]
        self.succeed(*self.command(*settings, output="whole"))
        unbroken = Result(self.folder / "whole")
        frames = []
        for size in (100, 5000, 50_000, 120_000, 200_001, 333_333, 600_000):
            self.under_limit(size, *self.command(*settings), "--resume")
            frames.append(self.count_whole_frames(unbroken))
        self.assertEqual(frames, sorted(frames))
        self.assertGreater(frames[-1], 200)
        self.assertEqual(Result(self.out).summary["status"], "failed")
        self.assert_same_answer(self.resume(*settings), unbroken)

    def test_a_failed_convert_leaves_the_old_output(self):
        for kind in ("vtp", "vtu", "vtk", "vtkhdf", "stl", "ply", "obj", "off", "msh", "gii"):
            self.write(f"old.{kind}", "as it was")
            before = self.files()
            self.under_limit(500, "convert", "plate.off", f"old.{kind}")
            self.assertEqual(self.files(), before)


class Interruptions(StoppingTest):
    def interrupt(self, run):
        run.send_signal(signal.SIGTERM)
        run.communicate(timeout=60)
        self.assertEqual(run.returncode, 130)

    def test_during_the_set_up_nothing_is_left(self):
        # The run waits for ever to read its geometry.
        os.mkfifo(self.folder / "pipe.off")
        run = self.start(self.command("geometry.file=pipe.off", output="new/out"))
        with (self.folder / "pipe.off").open("w"):
            self.assertTrue((self.folder / "new/out").is_dir())
            self.interrupt(run)
        self.assertFalse((self.folder / "new").exists())

    def test_two_runs_cannot_share_a_folder(self):
        run = self.start(self.command(*ENDLESS))
        next(line for line in run.stderr if "0%" in line)
        for more in ([], ["--resume"]):
            second = self.call(*self.command(), *more)
            self.assertEqual(second.returncode, 2)
            self.assertIn("in use by another run", second.stderr)
        self.interrupt(run)
        self.assertEqual(
            json.loads((self.out / "summary.json").read_text())["status"], "interrupted"
        )
        self.succeed(*self.command(), "--overwrite")


class Runaways(StoppingTest):
    def test_the_time_and_the_place_are_named(self):
        # Alone, the warmest vertex would follow T' = T^2 from 50, and be infinite at 0.02 s.
        runaway = conditions('{type="rate", region="all", rate="T^2"}')
        for method in (["solver.method=euler", "time.step=1e-4"], ["solver.tolerance=0.1"]):
            done = self.call(*self.command(runaway, *method))
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stderr, r"t = 0\.02\d* s.*most extreme at \(4, ")
            self.assertEqual(Result(self.out).summary["status"], "failed")


class OtherFiles(StoppingTest):
    def test_links_and_hidden_files_are_not_the_runs(self):
        self.simulate(WALL, 'output.formats=["vtkhdf", "pvd"]', output="other")
        self.out.mkdir()
        for name in ("result.vtkhdf", "history.csv", "result_frames"):
            (self.out / name).symlink_to(self.folder / "other" / name)
            self.refuse(self.command(), name, "in the way")
            (self.out / name).unlink()
        self.write("out/result_frames", "mine")
        self.refuse(self.command('output.formats=["pvd"]'), "result_frames")
        names = ["result_frames", ".2024.history.csv", ".0.result.xdmf"]
        for name in names:
            self.write(f"out/{name}", "mine")
        self.succeed(*self.command())
        self.assertEqual({(self.out / name).read_text() for name in names}, {"mine"})

    def test_an_input_is_not_replaced(self):
        self.succeed(*self.command())
        measured = 'measured={file="out/history.csv", column="mean"}'
        self.refuse(self.command(measured), "replace", "measured.file")


if __name__ == "__main__":
    unittest.main()
