"""What the tests of `sweep` share."""

import csv
import os
import signal
import subprocess
import time

import numpy as np
from support import PROGRAM, ProgramTest, diffusion

# A cosine on a strip of length 1 decays at the rate D pi^2.
STRIP = diffusion("strip.off", "cos(pi*x)", 0.1) + "[output]\npreview = false\n"


def decayed(diffusivity, end=0.1):
    return np.exp(-diffusivity * np.pi**2 * end)


class SweepTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write_plate("strip.off", 1, 0.05, 40, 2)

    def sweep(self, config, *options, status=0, output="out"):
        """Sweeps a config's text, and returns the table's rows."""
        self.write("case.toml", config)
        done = self.call("sweep", "case.toml", "--output", output, *options)
        self.messages = done.stderr
        self.assertEqual((done.returncode, done.stdout), (status, ""), done.stderr)
        return self.rows(output)

    def rows(self, output="out"):
        with (self.folder / output / "sweep.csv").open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def column(self, name, output="out"):
        return [row[name] for row in self.rows(output)]

    def table(self, output="out"):
        return (self.folder / output / "sweep.csv").read_bytes()

    def stamps(self, folder):
        """Changes if any file there is written or replaced."""
        files = (self.folder / folder).iterdir()
        return {file.name: (file.stat().st_ino, file.stat().st_mtime_ns) for file in files}

    def start(self, *options, launcher=(), environment=None, command="sweep"):
        process = subprocess.Popen(
            [*launcher, PROGRAM, command, "case.toml", *options],
            cwd=self.folder,
            env=os.environ | (environment or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.addCleanup(process.communicate)
        self.addCleanup(process.send_signal, signal.SIGTERM)
        return process

    def wait_until(self, process, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertIsNone(process.poll(), "the sweep ended too soon")
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.002)
