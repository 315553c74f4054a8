"""What a command may replace, and what it must keep."""

import json
import shutil
import signal
import subprocess
import unittest

import numpy as np
from support import PROGRAM, ProgramTest, Result, diffusion
from sweeping import STRIP, SweepTest

THREE = STRIP + "[sweep]\nmaterial.diffusivity = [1, 2, 3]\n"
ENDLESS = ("--set", "solver.method=euler", "--set", "time.step=1e-10")
TYPO = ("--set", "probes=[{ name = 'far', point = [9, 9, 9] }]")


def two_projects(test, config):
    for name in "ab":
        (test.folder / name).mkdir()
        shutil.copy(test.folder / "strip.off", test.folder / name)
        test.write(f"{name}/config.toml", config)


class ReplacingRuns(SweepTest):
    def test_an_edited_config_replaces_its_own_result_also_after_a_move(self):
        two_projects(self, STRIP)
        self.succeed("run", "a/config.toml")
        self.write("a/config.toml", STRIP.replace("end = 0.1", "end = 0.2"))
        self.succeed("run", "./b/../a/config.toml")
        (self.folder / "moved").mkdir()
        for name in ("a", "config"):
            (self.folder / name).rename(self.folder / "moved" / name)
        self.folder /= "moved"
        self.succeed("run", "a/config.toml", "--set", "time.end=0.3")
        self.assertEqual(Result(self.folder / "config").times[-1], 0.3)

    def test_another_configs_result_goes_only_when_that_is_said(self):
        two_projects(self, STRIP)
        for way in (["--overwrite"], ["--output", "config"], ["--set", "output.directory=config"]):
            self.succeed("run", "b/config.toml", "--overwrite")
            for check in ([], ["--check"]):
                self.refuse(["run", "a/config.toml", *check], "b/config.toml", "--overwrite")
            self.succeed("run", "a/config.toml", *way)
            self.assertIn("a/config.toml", Result(self.folder / "config").summary["config_file"])

    def test_a_result_that_does_not_name_its_config_goes_by_its_geometry(self):
        two_projects(self, STRIP)
        self.succeed("run", "b/config.toml")
        summary = Result(self.folder / "config").summary
        del summary["config_file"]
        self.write("config/summary.json", json.dumps(summary))
        self.refuse(["run", "a/config.toml"], "b/strip.off")
        self.succeed("run", "b/config.toml")

    def test_an_unfinished_run_is_kept(self):
        self.write("case.toml", STRIP)
        for stop in (signal.SIGTERM, signal.SIGKILL):
            command = ["run", "case.toml", "--output", "out"]
            process = self.start(*command[2:], *ENDLESS, command="run")
            self.wait_until(process, (self.folder / "out/history.csv").exists)
            process.send_signal(stop)
            process.wait(60)
            for settings in (ENDLESS, ()):
                self.refuse([*command, *settings], "unfinished", "--resume", "--overwrite")
            self.refuse([*command, "--resume", "--overwrite"], "give one")
            self.refuse(["convert", "out", "strip.off"], "an input of the result")
            self.succeed(*command, "--overwrite")
            shutil.rmtree(self.folder / "out")

    def test_a_failed_run_gives_way_to_other_settings(self):
        rate = '[[conditions]]\ntype = "rate"\nregion = "all"\nrate = "1e3*T^2"\n'
        self.write("case.toml", STRIP + rate)
        self.assertEqual(self.call("run", "case.toml").returncode, 1)
        self.refuse(["run", "case.toml"], "unfinished")
        self.succeed("run", "case.toml", "--set", "conditions.0.rate=0")

    def test_a_comparison_replaces_only_a_comparison(self):
        for name in ("a", "b", "c"):
            self.simulate(STRIP, output=name)
        self.refuse(["compare", "a", "b", "--output", "c"], "holds a simulation")
        for name in ("summary.json", "result.checkpoint", "history.csv"):
            (self.folder / "c" / name).unlink()
            self.refuse(["compare", "a", "b", "--output", "c"], "holds a simulation")
        for _ in range(2):
            self.succeed("compare", "a", "b", "--output", "difference")


class ReplacingSweeps(SweepTest):
    def test_a_typo_that_shows_in_the_set_up_loses_nothing(self):
        self.sweep(THREE)
        before = self.files()
        for flags in ((), ("--resume",), ("--overwrite",)):
            self.sweep(THREE, *TYPO, *flags, status=1)
            self.assertEqual(self.files(), before)

    def test_cases_that_it_does_not_name_or_cannot_set_up_stay(self):
        self.sweep(THREE)
        before = [self.stamps(f"out/diffusivity={i}") for i in (2, 3)]
        self.write("cases.csv", "name,geometry.file\ndiffusivity=1,\ndiffusivity=2,case.toml\n")
        self.sweep(STRIP + '[sweep]\ncases = "cases.csv"\n', status=1)
        self.assertEqual(self.column("status"), ["complete", "failed"])
        self.assertEqual([self.stamps(f"out/diffusivity={i}") for i in (2, 3)], before)

    def test_a_case_under_a_live_run_stays(self):
        self.sweep(THREE)
        case = self.folder / "out/diffusivity=2"
        shutil.rmtree(case)
        process = self.start("--output", case, *ENDLESS, command="run")
        self.wait_until(process, (case / "history.csv").exists)
        held = (case / "result.vtkhdf").stat().st_ino
        rows = self.sweep(THREE, "--overwrite", status=1)
        self.assertIn("in use", rows[1]["error"])
        self.assertEqual((case / "result.vtkhdf").stat().st_ino, held)

    def test_an_unfinished_sweep_and_another_configs_are_kept(self):
        two_projects(self, THREE)
        self.succeed("sweep", "b/config.toml")
        other = ("--set", "sweep.material.diffusivity=[7]")
        for flags in ((), other, ("--resume", "--set", "time.end=1")):
            self.refuse(["sweep", "a/config.toml", *flags], "b/config.toml", "--overwrite")
        table = self.folder / "config/sweep.csv"
        table.write_text(table.read_text().replace("3,complete", "3,pending"))
        self.refuse(["sweep", "b/config.toml"], "unfinished sweep", "--resume")
        self.succeed("sweep", "b/config.toml", "--resume")
        self.succeed("sweep", "a/config.toml", "--overwrite")

    @unittest.skipUnless(shutil.which("cc"), "no C compiler")
    def test_a_case_that_crashes_fails_alone_when_the_sweep_is_resumed(self):
        self.write("case.toml", THREE)
        crashing = self.preload(
            "#include <stdlib.h>\n#include <string.h>\n#include <fcntl.h>\n#include <sys/stat.h>\n"
            "int mkdir(const char* path, mode_t mode) {\n"
            '  if (strstr(path, "diffusivity=1")) abort();\n'
            "  return mkdirat(AT_FDCWD, path, mode);\n}\n"
        )
        command = ("sweep", "case.toml", "--output", "out", "--resume")
        self.assertEqual(self.call(*command, environment=crashing).returncode, -signal.SIGABRT)
        for _ in range(2):
            self.assertEqual(self.call(*command, environment=crashing).returncode, 1)
            self.assertEqual(self.column("status"), ["failed", "complete", "complete"])
            self.assertIn("crashed", self.column("error")[0])
        self.assertEqual(self.sweep(THREE, "--resume"), self.sweep(THREE, output="whole"))
        self.assertEqual(list(self.folder.glob("out/.*")), [])

    @unittest.skipUnless(PROGRAM.with_name("surfheat-mpi.so").exists(), "a build without MPI")
    @unittest.skipUnless(shutil.which("cc"), "no C compiler")
    def test_a_rank_has_its_gpu_before_mpi_starts(self):
        telling = self.preload(
            "#include <stdio.h>\n#include <stdlib.h>\n"
            'int MPI_Init_thread(void) { puts(getenv("CUDA_VISIBLE_DEVICES")); exit(0); }\n'
        )
        for size, rank in (
            ("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"),
            ("PMI_SIZE", "MPI_LOCALRANKID"),
            ("SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"),
        ):
            launch = {"SLURM_LOCALID": "0", size: "4", rank: "3", "CUDA_VISIBLE_DEVICES": "4,7"}
            done = self.call("sweep", "case.toml", environment=telling | launch)
            self.assertEqual(done.stdout, "7\n", done.stderr)

    def preload(self, source):
        self.write("shim.c", source)
        subprocess.run(
            ["cc", "-shared", "-fPIC", "-oshim.so", "shim.c"], cwd=self.folder, check=True
        )
        return {
            "LD_PRELOAD": str(self.folder / "shim.so"),
            "ASAN_OPTIONS": "verify_asan_link_order=0",
        }


class ReplacingFiles(ProgramTest):
    def setUp(self):
        super().setUp()
        ball = np.linalg.norm(np.indices((8, 8, 8)) - 3.5, axis=0) < 3
        for name in ("mask.nrrd", "scan.nrrd"):
            self.write_mask(name, ball, np.eye(3), (0, 0, 0))
        self.write("rate.csv", "time,rate\n0,0\n1,1\n")
        self.write("points.csv", "x,y,z\n1,3.5,3.5\n")
        rate = '[[conditions]]\ntype = "rate"\nregion = "all"\nrate = { table = "rate.csv" }\n'
        config = diffusion("mask.nrrd", 0, 1, "refine = false") + rate
        vertices = len(self.simulate(config).points)
        self.succeed("convert", "mask.nrrd", "ball.ply")
        self.write("data.csv", "1\n" * vertices)

    def test_no_command_writes_over_its_input(self):
        (self.folder / "link.ply").symlink_to("ball.ply")
        for arguments in (
            ["convert", "ball.ply", "ball.ply"],
            ["convert", "link.ply", "./out/../ball.ply"],
            ["sample", "out", "scan.nrrd", "--like", "scan.nrrd"],
            ["sample", "out", "points.csv", "--points", "points.csv"],
            ["smooth", "ball.ply", "data.csv", "data.csv", "--fwhm", 1],
        ):
            self.refuse(arguments, "is an input")

    def test_nor_over_an_input_of_the_result_that_it_reads(self):
        for _ in range(2):
            for result in ("out", "out/result.xdmf"):
                for arguments in (
                    ["sample", result, "mask.nrrd", "--like", "scan.nrrd"],
                    ["sample", result, "rate.csv", "--points", "points.csv"],
                ):
                    self.refuse(arguments, "an input of the result")
            # The second time, the study has moved.
            names = [path.name for path in self.folder.iterdir()]
            (self.folder / "moved").mkdir()
            for name in names:
                (self.folder / name).rename(self.folder / "moved" / name)
            self.folder /= "moved"

    def test_nor_over_a_file_of_a_result(self):
        self.write("sweep.toml", STRIP + "[sweep]\nmaterial.diffusivity = [1]\n")
        self.write_plate("strip.off", 1, 0.05, 40, 2)
        self.succeed("sweep", "sweep.toml")
        for arguments in (
            ["smooth", "ball.ply", "data.csv", "out/history.csv", "--fwhm", 1],
            ["sample", "out", "sweep/sweep.csv", "--points", "points.csv"],
            ["convert", "ball.ply", "out/result.vtkhdf"],
            ["render", "out", "out/preview.png"],
            ["compare", "out", "out", "--picture", "out/preview.png"],
        ):
            self.refuse(arguments, "is part of a result")

    def test_an_earlier_output_is_replaced(self):
        for _ in range(2):
            self.succeed("convert", "out", "frame.ply")
            self.succeed("sample", "out", "out/heat.nrrd", "--like", "mask.nrrd")
            self.succeed("smooth", "ball.ply", "data.csv", "smooth.csv", "--fwhm", 1)

    def test_a_phantom_replaces_only_a_phantom(self):
        self.refuse(["phantom", "scan.nrrd"], "no phantom")
        self.write("mine.zraw", "voxels")
        self.refuse(["phantom", "mine.mhd"], "mine.zraw")
        for name in 2 * ["a.nii.gz", "a.nrrd", "a.mhd", "a.hdr"]:
            self.succeed("phantom", name)


if __name__ == "__main__":
    unittest.main()
