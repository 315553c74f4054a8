"""No damage to a .vtkhdf, and no full disk, may crash or hang the interpreter.

SURFHEAT_DAMAGED_COPIES sets how many damaged copies of each file are tried.
"""

import os
import random
import shutil
import subprocess
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py
import numpy as np
import surfheat as sh
from helpers import PackageTest, decay, script, square

COPIES = int(os.environ.get("SURFHEAT_DAMAGED_COPIES", "20"))
BRIEF = {"time": {"end": 0.01, "frames": 2}, "output": {"preview": False}}
LONGER = {"time.end": 0.02, "time.frames": 4}


def overwritten(whole, place, damage):
    return (whole[:place] + damage + whole[place + len(damage) :])[: len(whole)]


def damaged(whole, seed):
    """With changed bytes, a block of zeros, or its end cut off."""
    chance = random.Random(seed)
    # Much of a small file is room to grow in, where damage would do nothing.
    used = np.flatnonzero(np.frombuffer(whole, np.uint8))

    def place():
        return max(int(chance.choice(used)) + chance.randint(-3, 7), 0)

    if seed % 10 == 0:
        return whole[: place()]
    if seed % 10 < 4:
        return overwritten(whole, place(), bytes(chance.choice([8, 64, 512])))
    for _ in range(chance.choice([1, 3, 10])):
        whole = overwritten(whole, place(), chance.randbytes(1))
    return whole


def fatal_copies(file, text):
    """One on which HDF5 1.10 crashes, and one on which it loops, when it reads that string."""
    with h5py.File(file) as hdf:
        place = hdf[text].id.get_offset()
    whole = Path(file).read_bytes()
    return {
        "an index beyond the heap": overwritten(whole, place + 12, b"\xff\xff\xff\x7f"),
        "a heap object of no size": overwritten(whole, whole.index(b"GCOL") + 16, bytes(16)),
    }


class DamagedFiles(PackageTest):
    def setUp(self):
        super().setUp()
        warnings.simplefilter("ignore", sh.SurfheatWarning)
        square(3).write("mesh.vtkhdf")
        self.config = decay("mesh.vtkhdf", **BRIEF)
        self.sound = sh.run(self.config, output="sound")
        self.result_uses = {
            "fields": lambda: sh.Result.read("bad")["temperature"],
            "surface": lambda: sh.Result.read("bad").surface,
            "info": lambda: sh.info("bad"),
            "render": lambda: sh.Result.read("bad").render("a.gif", size=(200, 150), backend="cpu"),
            "compare": lambda: sh.compare("bad", self.sound, backend="cpu"),
            "geometry": lambda: sh.check(decay("bad", **BRIEF), backend="cpu"),
            "resume": lambda: sh.run(self.config, set=LONGER, output="bad", resume=True),
        }
        self.mesh_uses = {
            "read": lambda: sh.Surface.read("bad.vtkhdf"),
            "info": lambda: sh.info("bad.vtkhdf"),
            "geometry": lambda: sh.check(decay("bad.vtkhdf", **BRIEF), backend="cpu"),
        }

    def put_result(self, data):
        shutil.rmtree("bad", ignore_errors=True)
        shutil.copytree("sound", "bad")
        Path("bad/result.vtkhdf").write_bytes(data)

    def count_refusals(self, uses, seed):
        """Damage to a value cannot be seen, so a use may also succeed."""
        count = 0
        for name, use in uses.items():
            with self.subTest(use=name, seed=seed):
                try:
                    use()
                except sh.BadInput as refusal:
                    # A run names the key, if the file reads well but its mesh is of no use.
                    self.assertRegex(str(refusal), r"\bbad\b|geometry\.file")
                    count += 1
        return count

    def test_every_use_works_on_the_sound_files(self):
        self.put_result(Path("sound/result.vtkhdf").read_bytes())
        shutil.copy("mesh.vtkhdf", "bad.vtkhdf")
        for use in [*self.result_uses.values(), *self.mesh_uses.values()]:
            use()
        self.assertEqual(len(sh.Result.read("bad").times), 5)

    def test_random_damage_to_a_result(self):
        whole, refusals = Path("sound/result.vtkhdf").read_bytes(), 0
        for seed in range(COPIES):
            self.put_result(damaged(whole, seed))
            refusals += self.count_refusals(self.result_uses, seed)
        self.assertGreater(refusals, COPIES)

    def test_random_damage_to_a_mesh(self):
        whole, refusals = Path("mesh.vtkhdf").read_bytes(), 0
        for seed in range(COPIES):
            Path("bad.vtkhdf").write_bytes(damaged(whole, seed))
            refusals += self.count_refusals(self.mesh_uses, seed)
        self.assertGreater(refusals, COPIES)

    def test_damage_that_hdf5_does_not_survive(self):
        crashing, _ = fatal_copies("sound/result.vtkhdf", "FieldData/RESULT_FIELDS").values()
        self.put_result(crashing)
        for name, use in self.result_uses.items():
            with self.subTest(name), self.refused("result.vtkhdf", "corrupt"):
                use()
        for name, data in fatal_copies("mesh.vtkhdf", "VTKHDF/FieldData/UNIT").items():
            Path("bad.vtkhdf").write_bytes(data)
            with self.subTest(name), self.refused("bad.vtkhdf", "corrupt"):
                sh.Surface.read("bad.vtkhdf")

    def test_a_result_that_another_program_has_compressed(self):
        self.put_result(Path("sound/result.vtkhdf").read_bytes())
        with h5py.File("bad/result.vtkhdf", "r+") as hdf:
            arrays = hdf["VTKHDF/PointData"]
            values = arrays.pop("temperature")[:]
            arrays.create_dataset("temperature", data=values, chunks=(16,), shuffle=True)
        np.testing.assert_array_equal(sh.Result.read("bad")["temperature"].ravel(), values)


class Hosts(PackageTest):
    def test_threads_run_into_folders_and_read_at_once(self):
        square(20).write("mesh.vtkhdf")
        configs = [decay("mesh.vtkhdf", material={"diffusivity": 1 + i}) for i in range(4)]
        expected = [sh.run(config, backend="cpu")["temperature"] for config in configs]

        def work(i):
            for _ in range(5):
                result = sh.run(configs[i], output=f"out{i}", backend="cpu")
                np.testing.assert_array_equal(result["temperature"], expected[i])
                result.surface_at().write(f"last{i}.vtkhdf")
                last = sh.Surface.read(f"last{i}.vtkhdf").point_data["temperature"]
                np.testing.assert_array_equal(last, expected[i][-1])

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))

    def test_a_full_disk_is_an_exception_and_no_more(self):
        code = """
            import atexit, resource
            atexit.register(print, "at exit")
            surface = square(20)
            surface.write("whole.vtkhdf")
            size = os.path.getsize("whole.vtkhdf")
            limits = resource.getrlimit(resource.RLIMIT_FSIZE)
            # In making the file, in writing values, and in closing it.
            for limit in (0, 5000, size - 1):
                resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limits[1]))
                for write in (
                    lambda: surface.write("a.vtkhdf"),
                    lambda: sh.run(decay(surface, output={"preview": False}), output=f"out{limit}"),
                ):
                    try:
                        write()
                    except Exception as failure:
                        print("too large" in str(failure) or failure)
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
            print(os.path.exists("a.vtkhdf"))
            print(sh.run(decay("whole.vtkhdf"), output="out")["temperature"].shape)
            sys.exit(7)
        """
        done = subprocess.run(script(code), capture_output=True, text=True, check=False)
        self.assertEqual((done.returncode, done.stderr), (7, ""))
        self.assertEqual(done.stdout.splitlines(), ["True"] * 6 + ["False", "(5, 441)", "at exit"])


if __name__ == "__main__":
    unittest.main()
