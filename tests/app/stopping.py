"""What the tests of stopped and resumed runs share."""

import csv
import json
import re
import resource
import subprocess
import time

import h5py
from numpy.testing import assert_array_equal
from support import PROGRAM, ProgramTest, Result

WALL = """temperature_unit = "C"
[geometry]
file = "plate.off"
unit = "cm"
[material]
conductivity = 200
density = 2700
specific_heat = 900
thickness = 0.002
[initial]
temperature = "20 + 30 * exp(-(x - 4)^2)"
[regions]
left = { boundary = "x < 0.001" }
right = { where = "x > 7" }
[time]
end = 8
frames = 4
[solver]
backend = "cpu"
[output]
preview = false
"""
FIXED = '{type="fixed", region="left", temperature=60}'
PULSES = '{table=[[0,5],[0.7,0]], period=1.5, interpolation="step"}'
PULSED = f'{{type="power", region="right", power={PULSES}}}'
RAMPED = '{type="convection", region="all", h=40, ambient={table=[[0,20],[3,80],[5,10]]}}'
RADIATING = '{type="radiation", region="all", emissivity=0.9, ambient="300 + 100*sin(t)"}'
PEAKS = ['output.fields=["peak_temperature", "peak_time", "heat_flux"]', "output.thresholds=[40]"]


def conditions(*tables):
    return f"conditions=[{', '.join(tables)}]"


def limit_files(size):
    """For a child's start: it stands in for a full disk."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


class StoppingTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write_plate("plate.off", 10, 2, 30, 6)
        self.write("case.toml", WALL)
        self.out = self.folder / "out"

    def command(self, *settings, output="out"):
        overrides = [word for setting in settings for word in ("--set", setting)]
        return ["run", "case.toml", "-o", output, "--threads", "1", *overrides]

    def resume(self, *settings):
        self.messages = self.succeed(*self.command(*settings), "--resume").stderr
        return Result(self.out)

    def start(self, arguments, **options):
        run = subprocess.Popen(
            [PROGRAM, *arguments], cwd=self.folder, stderr=subprocess.PIPE, text=True, **options
        )
        self.addCleanup(run.stderr.close)
        self.addCleanup(run.wait)
        self.addCleanup(run.kill)
        return run

    def wait_until(self, run, condition):
        """Or until the run has ended."""
        while run.poll() is None and not condition():
            time.sleep(0.0005)

    def assert_same_answer(self, result, unbroken):
        """To the bit, in all that does not tell of the machine or the clock."""
        assert_array_equal(result.times, unbroken.times)
        for found, wanted in [(result.arrays, unbroken.arrays), (result.history, unbroken.history)]:
            self.assertEqual(list(found), list(wanted))
            for name, values in wanted.items():
                self.assertTrue(found[name].tobytes() == values.tobytes(), name)
        for key in unbroken.summary.keys() - {"seconds", "config", "threads", "kernel"}:
            self.assertEqual(result.summary[key], unbroken.summary[key], key)

    def count_whole_frames(self, unbroken):
        """Of a stopped run, whose every file must open and be a start of the unbroken run's."""
        if not (self.out / "result.vtkhdf").exists():
            return 0
        with h5py.File(self.out / "result.vtkhdf") as file:
            count = file["VTKHDF/Steps"].attrs["NSteps"]
            times = file["VTKHDF/Steps/Values"][()]
            self.assertIn(len(times), (count, count + 1))
            assert_array_equal(times, unbroken.times[: len(times)])
            frames = file["VTKHDF/PointData/temperature"][: len(times) * len(unbroken.points)]
            assert_array_equal(frames, unbroken.temperature[: len(times)].ravel())
            index = self.out / "result.xdmf"
            text = index.read_text() if index.exists() else "</Xdmf>\n"
            self.assertTrue(text.endswith("</Xdmf>\n"))
            targets = re.findall(r'Name="temperature".*result.vtkhdf:(.*)</DataItem>', text)
            self.assertIn(len(targets), (count - 1, count))
            for frame in {*range(0, len(targets), 97), *range(len(targets))[-10:]}:
                assert_array_equal(file[targets[frame]], unbroken.temperature[frame])
        if (self.out / "history.csv").exists():
            with (self.out / "history.csv").open(newline="") as file:
                self.assertLessEqual(len(list(csv.reader(file))) - 1, count)
        if (self.out / "summary.json").exists():
            status = json.loads((self.out / "summary.json").read_text())["status"]
            self.assertTrue(status != "complete" or count == len(unbroken.times))
        return count
