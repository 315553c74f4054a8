"""`surfheat sweep` under a launcher."""

import json
import os
import re
import shutil
import signal
import subprocess
import unittest

from support import PROGRAM
from sweeping import STRIP, SweepTest

MPIRUN = ("mpirun", "--oversubscribe", "--bind-to", "none", "--timeout", "200")
AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
# It runs a rank, records its exit status and hides it, so that mpirun ends no other rank early.
RECORDER = ("sh", "-c", '"$@"; echo $? >>statuses', "rank")
SWEEP = STRIP + "[sweep]\nmaterial.diffusivity = [1, -1, 2, 3]\ngeometry.max_edge = [1, 0.02]\n"


def has_open_mpi():
    if not shutil.which("mpirun") or not PROGRAM.with_name("surfheat-mpi.so").exists():
        return False
    version = subprocess.run(["mpirun", "--version"], capture_output=True, text=True, check=False)
    return "Open MPI" in version.stdout


@unittest.skipUnless(has_open_mpi(), "no Open MPI, or a build without MPI")
class SweepRanks(SweepTest):
    def launch(self, *options):
        """Returns the three ranks' exit statuses."""
        launcher = (*MPIRUN, "-n", "3", *RECORDER)
        process = self.start("--output", "out", *options, launcher=launcher, environment=AS_ROOT)
        self.messages = process.communicate()[1]
        statuses = (self.folder / "statuses").read_text().split()
        (self.folder / "statuses").unlink()
        return [int(status) for status in statuses]

    def threads(self):
        summaries = self.folder.glob("out/*/summary.json")
        return {json.loads(file.read_text())["threads"] for file in summaries}

    def test_three_ranks_give_the_serial_table(self):
        self.sweep(SWEEP, output="serial", status=1)
        self.assertEqual(self.launch(), [1] * 3, self.messages)
        self.assertEqual(self.table(), self.table("serial"))
        ranks = re.findall(r"complete after .* on rank (\d)", self.messages)
        self.assertEqual((len(ranks), set(ranks)), (6, {"0", "1", "2"}))
        self.assertEqual(self.messages.count("cases failed"), 1)
        self.assertLessEqual(max(self.threads()), -(-len(os.sched_getaffinity(0)) // 3))

        # With fewer cases left than ranks.
        shutil.rmtree(self.folder / "out" / self.column("name")[0])
        self.assertEqual(self.launch("--resume", "--threads", "40"), [1] * 3, self.messages)
        self.assertEqual(self.table(), self.table("serial"))
        self.assertEqual(self.messages.count("on rank"), 1)
        self.assertIn(40, self.threads())

    def test_an_error_before_the_work_prints_once(self):
        self.write("case.toml", SWEEP)
        for options in (("--set", "time.ned=1"), ("--resum",)):
            self.assertEqual(self.launch(*options), [2] * 3, self.messages)
            self.assertEqual(self.messages.count("error: "), 1, self.messages)
        self.assertFalse((self.folder / "out").exists())

    def test_a_rank_that_lacks_the_files_stops_all_before_the_work(self):
        self.write("case.toml", SWEEP)
        astray = ("sh", "-c", '[ "$OMPI_COMM_WORLD_RANK" != 2 ] || cd empty; exec "$@"', "rank")
        (self.folder / "empty").mkdir()
        process = self.start(launcher=(*MPIRUN, "-n", "3", *astray), environment=AS_ROOT)
        self.assertIn("error: rank 2: case.toml", process.communicate()[1])
        self.assertEqual(process.returncode, 2)
        self.assertFalse((self.folder / "case").exists())

    def test_the_others_go_on_while_rank_0_computes_and_a_signal_stops_all(self):
        slow = (
            STRIP.replace("frames = 4", "frames = 4\nstep = 1e-4") + '[solver]\nmethod = "euler"\n'
        )
        self.write("case.toml", slow + "[sweep]\ntime.end = [1e5, 0.1, 0.2, 0.3, 0.4, 0.5]\n")
        noting = ("sh", "-c", 'echo $$ >"pid$OMPI_COMM_WORLD_RANK"; exec "$@"', "rank")
        launcher = (*MPIRUN, "-n", "3", *noting)
        process = self.start("--output", "out", launcher=launcher, environment=AS_ROOT)
        table = self.folder / "out/sweep.csv"
        self.wait_until(process, lambda: table.exists() and self.table().count(b"complete") == 5)
        os.kill(int((self.folder / "pid0").read_text()), signal.SIGTERM)
        self.assertEqual(process.wait(60), 130)
        self.assertEqual(self.column("status"), ["interrupted"] + ["complete"] * 5)

    def test_ranks_that_mpi_does_not_see_are_refused(self):
        self.write("case.toml", SWEEP)
        launched = AS_ROOT | {"PMI_SIZE": "3"}
        self.refuse(("sweep", "case.toml"), "PMI_SIZE=3", "sees only 1", environment=launched)


class SweepWithoutMpi(SweepTest):
    def test_a_program_without_the_module_runs_alone_but_not_as_a_rank(self):
        self.write("case.toml", STRIP + "[sweep]\nmaterial.diffusivity = [1, 2]\n")
        copy = shutil.copy(PROGRAM, self.folder)
        # A bundle's libraries lie beside its programs.
        libraries = f"{PROGRAM.parent.parent / 'lib'}:{os.environ.get('LD_LIBRARY_PATH', '')}"
        for variables, status in (
            ({"SLURM_STEP_NUM_TASKS": "2"}, 2),
            ({"OMPI_COMM_WORLD_SIZE": "2"}, 2),
            ({"PMIX_RANK": "1"}, 2),
            ({"SLURM_NTASKS": "8", "SLURM_PROCID": "0"}, 0),
            ({"SLURM_STEP_NUM_TASKS": "1"}, 0),
        ):
            done = subprocess.run(
                [copy, "sweep", "case.toml"],
                cwd=self.folder,
                env=os.environ | variables | {"LD_LIBRARY_PATH": libraries},
                capture_output=True,
                text=True,
                check=False,
            )
            self.assertEqual(done.returncode, status, done.stderr)
            self.assertEqual("has no MPI" in done.stderr, status == 2)
            self.assertEqual((self.folder / "case").exists(), status == 0)


if __name__ == "__main__":
    unittest.main()
