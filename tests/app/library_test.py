"""A user's own project builds against the library, from an install or from the sources."""

import re
import shutil
import unittest

import numpy as np
from install_test import InstalledTest
from support import ROOT

EXAMPLE = ROOT / "examples/mask_to_frames.cpp"


class InstalledLibrary(InstalledTest):
    def test_the_example_builds_and_gives_what_the_program_gives(self):
        shutil.copytree(self.share / "doc/surfheat/examples", self.folder / "own")
        self.output("cmake", "-S", "own", "-B", "built", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.output("cmake", "--build", "built")
        z, y, x = np.indices((25, 25, 25)) - 12
        self.write_mask("ball.nrrd", x**2 + y**2 + z**2 < 10**2, np.eye(3), [0, 0, 0])
        printed = self.output("built/mask_to_frames", "ball.nrrd")
        rows = np.array(re.findall(r"(\S+) s: mean (\S+), greatest (\S+)", printed), float)

        config = re.search(r'R"toml\((.*)\)toml"', EXAMPLE.read_text(), re.DOTALL)[1]
        result = self.simulate(config, "geometry.file=ball.nrrd")
        # The example prints six digits.
        expected = np.c_[result.times, result.history["mean"], result.history["max"]]
        np.testing.assert_allclose(rows, expected, rtol=5e-6)
        # The cap above nz = 0.5 is a quarter of a sphere; its rim is off by up to half a voxel.
        np.testing.assert_allclose(rows[:, 1], 37 + 10 / 4, atol=10 * 0.5 / 20)
        for number in range(len(result.times)):
            self.assertEqual(self.info(f"frame_{number}.vtp")["vertices"], len(result.points))

    def test_it_exports_only_what_its_header_declares(self):
        (library,) = self.prefix.glob("lib*/**/libsurfheat.so")
        listing = self.output(
            "nm", "--dynamic", "--defined-only", "--extern-only", "--demangle", library
        )
        exported = set(re.findall(r"^\w+ \w (?:[\w ]+ for )?(\w+(?:::\w+)?)", listing, re.M))
        headers = "".join(file.read_text() for file in self.prefix.glob("include/surfheat/*.hpp"))
        public = {
            *re.findall(r"^class SURFHEAT_API (\w+)", headers, re.M),
            *re.findall(r"^SURFHEAT_API [^(]* (\w+)\(", headers, re.M),
        }
        self.assertLess({"version", "BadInput", "Case", "Snapshot", "Run", "run"}, public)
        self.assertEqual(exported, {f"surfheat::{name}" for name in public})


class FetchedLibrary(InstalledTest):
    def test_the_manuals_project_configures_and_would_build_only_the_library(self):
        """Building it would take as long as all the tests, and compile nothing new."""
        blocks = re.findall(
            r"```cmake\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.DOTALL
        )
        (fetching,) = (block for block in blocks if "FetchContent" in block)
        self.write("CMakeLists.txt", fetching)
        shutil.copy(EXAMPLE, self.folder / "main.cpp")
        sources = f"-DFETCHCONTENT_SOURCE_DIR_SURFHEAT={ROOT}"
        self.output("cmake", "-G", "Ninja", "-B", "built", sources, "-DSURFHEAT_CUDA=OFF")
        steps = self.output("ninja", "-C", "built", "-t", "commands", "all")
        folders = set(re.findall(rf" -c {re.escape(str(ROOT))}/(\w+)/", steps))
        self.assertLessEqual({"kernels", "sim", "api"}, folders)
        self.assertFalse(folders & {"app", "tests", "bench"})
        # The user chose no build type: the library is fast even so, and their own code is theirs.
        self.assertRegex(steps, r" -O2 .* -c \S+/sim/simulation.cpp")
        (own,) = (line for line in steps.splitlines() if line.endswith("/main.cpp"))
        self.assertNotRegex(own, r" -(O|W|f|DNDEBUG)")


if __name__ == "__main__":
    unittest.main()
