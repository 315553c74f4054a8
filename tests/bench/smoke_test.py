"""Runs the benchmark at tiny sizes, for its checks and its report. No time is asserted."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BENCH = Path(os.environ.get("SURFHEAT_BENCH", ROOT / "build/release/surfheat-bench"))

# Stands in for the scripted route, and says that one point cooled from 101 to 100.
WRONG_ROUTE = f"""#!{sys.executable}
import pathlib, struct, sys
for name, _, file in (word.partition("=") for word in sys.argv):
    if name == "--report":
        pathlib.Path(file).write_text('{{"seconds": {{}}}}')
    if name == "--save":
        pathlib.Path(file).write_bytes(struct.pack("5d", 0, 0, 0, 101, 100))
"""


class Smoke(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def bench(self, *arguments, status=0, blas_kernels=None):
        """The report's results. The text is left in self.text."""
        report = self.folder / "report.json"
        usual = ["--vertices=4e3", "--threads=2", "--json", report, "--scratch", self.folder]
        # Threads that spin would crawl beside other tests.
        environment = os.environ | {"OMP_WAIT_POLICY": "passive", "OPENBLAS_THREAD_TIMEOUT": "4"}
        # A machine may pin older kernels for all its programs, which the benchmark refuses.
        environment.pop("OPENBLAS_CORETYPE", None)
        if blas_kernels:
            environment["OPENBLAS_CORETYPE"] = blas_kernels
        done = subprocess.run(
            [BENCH, *arguments, *usual],
            env=environment,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        self.assertEqual(list(self.folder.glob("surfheat-bench-*")), [])
        self.text = done.stdout
        self.report = json.loads(report.read_text())
        self.assertTrue(self.report["complete"])
        return self.report["results"]

    def test_stages_are_timed_on_a_given_mesh(self):
        mesh = self.folder / "square.off"
        mesh.write_text("OFF\n4 2 0\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n3 0 1 2\n3 0 2 3\n")
        results = self.bench("step", "--mesh", mesh)
        found = {
            (each["status"], each["surface"], each["vertices"])
            for each in results
            if "surface" in each
        }
        self.assertEqual(found, {("passed", "square.off", 4)})

    def test_every_row_passes_or_is_visibly_skipped(self):
        results = self.bench("--columns=3", "--python", self.folder / "absent")
        setting = self.report["setting"]
        self.assertEqual(setting["threads"], "2")
        self.assertIn("--vertices=4e3", setting["command"])

        ran = [result for result in results if result["status"] == "passed"]
        solves = {"solve", "steady"} if "OpenBLAS 0" in setting["cholmod"] else set()
        has_peer = shutil.which("wb_command") and len(os.sched_getaffinity(0)) > 1
        rows = {"jobs", "step", "columns", "nearest", "render", "frames", "scale"} | solves
        rows |= {"rays", "bowl"}
        rows |= {"smooth"} if has_peer else set()
        self.assertEqual({result["row"] for result in ran}, rows)
        for result in ran:
            self.assertGreaterEqual(result["vertices"], 4000)
            self.assertTrue(result["checks"] or result["row"] == "step")
            for check in result["checks"]:
                self.assertLessEqual(check["value"], check["at_most"])
            for item in result["checks"] + result["targets"]:
                self.assertIn(item["name"], self.text)

        skipped = [result for result in results if result["status"] == "skipped"]
        self.assertEqual(len(ran) + len(skipped), len(results))
        self.assertLessEqual({"command", "cardiac"}, {result["row"] for result in skipped})
        self.assertEqual("gpu" not in setting, any(result["work"] == "cuda" for result in skipped))
        for result in skipped:
            self.assertIn(f"SKIPPED  {result['reason']}", self.text)

    def test_a_step_is_compared_with_the_fastest_baseline(self):
        for result in self.bench("step", "--backend=cpu"):
            least = {
                name: min(
                    timing["seconds"]
                    for timing in result["timings"]
                    if timing["implementation"].startswith(name)
                )
                for name in ("Eigen", "surfheat")
            }
            [target] = result["targets"]
            self.assertEqual(target["value"], least["Eigen"] / least["surfheat"])
            self.assertEqual(target["met"], target["value"] >= target["at_least"])

    @unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "the row needs two cores")
    def test_a_wrong_field_fails_the_benchmark(self):
        python = self.folder / "python"
        python.write_text(WRONG_ROUTE)
        python.chmod(0o755)
        [result] = self.bench("command", "--python", python, status=1)
        self.assertEqual(result["status"], "failed")
        self.assertEqual([check["passed"] for check in result["checks"]], [False])
        self.assertIn("FAILED", self.text)

    @unittest.skipUnless(" avx2 " in Path("/proc/cpuinfo").read_text(), "no AVX2")
    def test_a_baseline_on_slow_kernels_fails_the_benchmark(self):
        self.bench("step", "--backend=cpu")
        if "DYNAMIC_ARCH" not in self.report["setting"]["cholmod"]:
            self.skipTest("no OpenBLAS with a choice of kernels")
        [result] = self.bench("solve", "--backend=cpu", status=1, blas_kernels="Prescott")
        self.assertIn("OPENBLAS_CORETYPE", result["reason"])

    def test_a_mask_gets_finer_voxels_until_it_has_the_vertices(self):
        mask = self.folder / "cube.nrrd"
        header = "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 8 8 8\nspacings: 1 1 2\nencoding: raw"
        mask.write_bytes(f"{header}\n\n".encode() + bytes([7] * 8**3))
        result = self.bench("step", "--backend=cpu", "--mask", mask, "--threshold=5")[0]
        self.assertIn("times finer", result["surface"])
        self.assertIn(result["vertices"], range(4000, 5000))

    def test_an_unreadable_mask_fails_the_benchmark(self):
        mask = self.folder / "empty.nii"
        mask.touch()
        [result] = self.bench("step", "--backend=cpu", "--mask", mask, status=1)
        self.assertIn("empty.nii", result["reason"])


if __name__ == "__main__":
    unittest.main()
