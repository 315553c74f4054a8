"""What a power cut leaves, and reading a result while it grows."""

import os
import random
import re
import shutil
import struct
import subprocess
import unittest
from pathlib import Path

import h5py
import numpy as np
from numpy.testing import assert_array_equal
from stopping import FIXED, PULSED, StoppingTest, conditions, limit_files
from support import AS_GIVEN, PROGRAM, ROOT, Result

PAGE = 4096

# In place of a sync, the program names the descriptor and waits for an answer.
PAUSE_AT_SYNCS = r"""
#include <stdio.h>
#include <unistd.h>
int fsync(int file) {
  char answer;
  dprintf(1, "%d\n", file);
  return read(0, &answer, 1) == 1 ? 0 : -1;
}
int fdatasync(int file) { return fsync(file); }
"""


def frames_behind(checkpoint):
    data = checkpoint.read_bytes()
    (length,) = struct.unpack_from("<Q", data, 24)
    return struct.unpack_from("<Q", data, 32 + length)[0]


class DiskTest(StoppingTest):
    """Models a disk that promises no more than POSIX does.

    Of what was not synced, a cut may keep or lose each name, each length and each page.
    """

    def setUp(self):
        super().setUp()
        self.write("pause.c", PAUSE_AT_SYNCS)
        subprocess.run(
            ["cc", "-shared", "-fPIC", "-opause.so", "pause.c"], cwd=self.folder, check=True
        )
        self.chance = random.Random(15)
        self.live = self.folder / "live"
        self.live.mkdir()
        self.descriptors = {}
        self.synced_bytes = {}
        self.synced_names = {}

    def names_in(self, folder):
        """Each file stays open, so its inode keeps its number and can still be read."""
        names = {path: path.stat().st_ino for path in folder.iterdir() if path.is_file()}
        for path, inode in names.items():
            if inode not in self.descriptors:
                self.descriptors[inode] = os.open(path, os.O_RDONLY)
                self.addCleanup(os.close, self.descriptors[inode])
        return names

    def bytes_of(self, inode):
        return Path(f"/proc/self/fd/{self.descriptors[inode]}").read_bytes()

    def syncs_of(self, *arguments):
        """Runs the program, and yields just before each sync, and after the end."""
        environment = {
            "LD_PRELOAD": str(self.folder / "pause.so"),
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        }
        with subprocess.Popen(
            [PROGRAM, *arguments],
            cwd=self.folder,
            env=os.environ | environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
        ) as run:
            for line in run.stdout:
                yield
                path = Path(f"/proc/{run.pid}/fd/{int(line)}")
                if path.is_dir():
                    self.synced_names[path.resolve()] = self.names_in(path.resolve())
                else:
                    self.names_in(path.resolve().parent)
                    self.synced_bytes[path.stat().st_ino] = path.read_bytes()
                run.stdin.write(b"y")
        self.assertEqual(run.returncode, 0)
        yield

    def after_a_cut(self, kept):
        """The files in `live`, if the share `kept` of the unsynced changes has reached the disk."""

        def either(old, new):
            return new if self.chance.random() < kept else old

        files = {}
        for folder in filter(Path.exists, [self.live, self.live / "result_frames"]):
            old, new = self.synced_names.get(folder.resolve(), {}), self.names_in(folder.resolve())
            for path in sorted(old | new):
                if inode := either(old.get(path), new.get(path)):
                    before, now = self.synced_bytes.get(inode, b""), self.bytes_of(inode)
                    size = either(len(before), len(now))
                    pages = (
                        either(before, now)[at : at + PAGE].ljust(PAGE, b"\0")
                        for at in range(0, size, PAGE)
                    )
                    files[path.relative_to(self.live.resolve())] = b"".join(pages)[:size]
        return files


class CutRunTest(DiskTest):
    def check(self, settings, ends):
        """A run and its extension, cut before each of their syncs."""
        self.write_plate("plate.off", 10, 2, 10, 2)
        for end in ends:
            stage = [conditions(FIXED, PULSED), AS_GIVEN, *settings, f"time.end={end}"]
            self.succeed(*self.command(*stage, output="whole"), "--resume")
            tried = set()
            for _ in self.syncs_of(*self.command(*stage, output="live"), "--resume"):
                for kept in (0, 0.6):
                    files = self.after_a_cut(kept)
                    shown = frozenset(item for item in files.items() if item[0].name[0] != ".")
                    if shown not in tried:
                        tried.add(shown)
                        self.check_cut(files, stage)
            self.assertGreater(len(tried), 5)
            # Once the run has ended, nothing can be lost.
            self.assertEqual(self.after_a_cut(0), self.after_a_cut(1))

    def check_cut(self, files, settings):
        shutil.rmtree(self.out, ignore_errors=True)
        for name, data in files.items():
            (self.out / name).parent.mkdir(parents=True, exist_ok=True)
            (self.out / name).write_bytes(data)
        whole = self.folder / "whole"
        unbroken = Result(whole)
        checkpoint = self.out / "result.checkpoint"
        count = frames_behind(checkpoint) if checkpoint.exists() else 0
        if count > 0:
            with h5py.File(self.out / "result.vtkhdf") as file:
                frames = unbroken.temperature[:count]
                stored = file["VTKHDF/PointData/temperature"][: frames.size]
                assert_array_equal(stored, frames.ravel())
                views = [file[f"XDMF/Frames/{i:09}_00000"][()] for i in range(count)]
                assert_array_equal(views, frames)
            times = self.info("out")["times"]
            self.assertGreaterEqual(len(times), count)
            assert_array_equal(times, unbroken.times[: len(times)])
        self.assert_same_answer(self.resume(*settings), unbroken)
        self.assertNotIn("lost frames", self.messages)
        if count > 0:
            self.assertNotIn("nothing to resume", self.messages)
        for path in whole.rglob("*.*"):
            if path.name not in ("summary.json", "result.checkpoint"):
                found = (self.out / path.relative_to(whole)).read_bytes()
                self.assertTrue(found == path.read_bytes(), path.name)


class PowerCuts(CutRunTest):
    def test_while_the_indices_of_the_hdf5_file_outgrow_their_roots(self):
        """That is at the 65th frame, and at the 256th and 257th view."""
        self.check(["time.frames=50", 'output.fields=["heat_flux"]'], ends=[2, 6])


class PowerCutsWithPvd(CutRunTest):
    def test_with_a_file_for_each_frame(self):
        self.check(["time.frames=2", 'output.formats=["vtkhdf", "pvd"]'], ends=[2, 4])


class PowerCutsInConvert(DiskTest):
    def test_a_file_that_is_replaced_is_the_old_one_or_the_new(self):
        for name in ("mesh.ply", "mesh.vtkhdf"):
            self.write_plate("plate.off", 1, 1, 1, 1)
            for _ in self.syncs_of("convert", "plate.off", f"live/{name}"):
                self.synced_names[self.live.resolve()] = self.names_in(self.live.resolve())
            old = (self.live / name).read_bytes()
            self.write_plate("plate.off", 1, 1, 30, 30)
            found = {
                self.after_a_cut(0.5)[Path(name)]
                for _ in self.syncs_of("convert", "plate.off", f"live/{name}")
                for _ in range(30)
            }
            self.assertTrue(found == {old, (self.live / name).read_bytes()})


class UnsyncedTails(StoppingTest):
    """The run gets to its end, but the only checkpoint is an early one."""

    def setUp(self):
        super().setUp()
        self.settings = [conditions(FIXED, PULSED), AS_GIVEN, 'output.formats=["xdmf", "pvd"]']
        self.succeed(*self.command(*self.settings, "time.end=0.8", "time.frames=10"))
        self.early_size = (self.out / "result.vtkhdf").stat().st_size
        self.settings += ["time.end=1.6", "time.frames=20"]
        # An extension puts its times on record before it fails.
        run = self.start(
            [*self.command(*self.settings), "--resume"], preexec_fn=limit_files(self.early_size)
        )
        self.assertIn("cannot be written", run.communicate()[1])
        early = (self.out / "result.checkpoint").read_bytes()
        self.unbroken = self.resume(*self.settings)
        (self.out / "result.checkpoint").write_bytes(early)
        self.assertLess(frames_behind(self.out / "result.checkpoint"), 15)
        (self.out / "summary.json").write_bytes(b"")

    def test_frames_and_rows_that_only_look_whole(self):
        with h5py.File(self.out / "result.vtkhdf") as file:
            place = file["XDMF/Frames/000000017_00000"].id.get_offset()
        with (self.out / "result.vtkhdf").open("r+b") as file:
            file.seek(place + 80)
            file.write(bytes(8))
        self.assertEqual(self.info("out")["frames"], 17)
        history = self.out / "history.csv"
        history.write_text(history.read_text()[:-1] + "1e3\n")
        frames = self.out / "result_frames"
        last = (frames / "frame_000020.vtp").read_bytes()
        shutil.copy(frames / "frame_000019.vtp", frames / "frame_000020.vtp")
        self.assert_same_answer(self.resume(*self.settings), self.unbroken)
        self.assertEqual((frames / "frame_000020.vtp").read_bytes(), last)

    def test_files_that_are_cut_short_or_empty(self):
        os.truncate(self.out / "result.vtkhdf", self.early_size + 9000)
        names = ["result.xdmf", "result.pvd", "result_frames/frame_000018.vtp"]
        before = [(self.out / name).read_bytes() for name in names]
        for name in names:
            os.truncate(self.out / name, 0)
        os.truncate(self.out / "history.csv", 100_000)
        self.assertEqual(self.info("out")["frames"], 15)
        self.assert_same_answer(self.resume(*self.settings), self.unbroken)
        self.assertEqual([(self.out / name).read_bytes() for name in names], before)

    def test_a_file_that_has_lost_what_was_synced_is_refused(self):
        os.truncate(self.out / "result.vtkhdf", self.early_size - 5000)
        self.refuse([*self.command(*self.settings), "--resume"], "result.vtkhdf", "damaged")


class GrowingResult(StoppingTest):
    def test_the_manuals_recipe_never_fails_nor_misreads(self):
        manual = (ROOT / "docs/results.md").read_text()
        recipe = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
        file = self.out / "result.vtkhdf"
        recipe = compile(recipe.replace("out/result.vtkhdf", str(file)), "results.md", "exec")
        self.write_plate("plate.off", 10, 2, 10, 2)
        command = self.command(conditions(FIXED, PULSED), AS_GIVEN, "time.frames=3000")
        tries = 0
        while tries < int(os.environ.get("SURFHEAT_LIVE_READS", "2000")):
            shutil.rmtree(self.out, ignore_errors=True)
            run = self.start([*command, "--quiet"])
            self.wait_until(run, file.exists)
            seen = []
            while run.poll() is None:
                names = {}
                exec(recipe, names)
                seen.append((names["frames"], names["times"][-1:], names["last"]))
            self.assertEqual(run.returncode, 0)
            result = Result(self.out)
            for frames, time, last in seen:
                assert_array_equal(time, result.times[:frames][-1:])
                assert_array_equal(last, np.ravel(result.temperature[:frames][-1:]))
            tries += len(seen)


if __name__ == "__main__":
    unittest.main()
