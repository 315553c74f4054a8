"""Runs scripts/check_includes.py on small made-up checkouts."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "scripts" / "check_includes.py"


def check(includes: dict[str, str]) -> tuple[int, str]:
    """The exit status and output for files that each have one include, on line 2."""
    with tempfile.TemporaryDirectory() as root:
        for name, header in includes.items():
            file = Path(root, name)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"// #include <vtkInAComment.h>\n#include {header}\n", encoding="utf-8")
        run = subprocess.run(
            [sys.executable, SCRIPT, *includes],
            cwd=root,
            capture_output=True,
            text=True,
            check=False,
        )
    return run.returncode, run.stdout + run.stderr


class CheckIncludes(unittest.TestCase):
    def assert_fault(self, includes: dict[str, str], *words: str) -> None:
        status, output = check(includes)
        self.assertEqual(status, 1, includes)
        for word in words:
            self.assertIn(word, output)

    def test_accepts_includes_along_the_arrows(self) -> None:
        includes = {
            "kernels/cuda/step.cu": "<cuda_runtime.h>",
            "mesh/mask.cpp": "<itkImage.h>",
            "mesh/mesh.hpp": '"core/vec3.hpp"',
            "sim/run.cpp": '"mesh/mesh.hpp"',
            "io/config/read.cpp": '"sim/model/problem.hpp"',
            "io/config/toml.cpp": "<toml++/toml.h>",
            "io/points.hpp": '"core/vec3.hpp"',
            "io/cycle.hpp": '"io/cycle.hpp"',
            "api/run.cpp": '"io/points.hpp"',
            "python/module.cpp": "<surfheat/surfheat.hpp>",
            "examples/run.cpp": "<surfheat/surfheat.hpp>",
            "app/main.cpp": '"io/points.hpp"',
        }
        self.assertEqual(check(includes), (0, ""))

    def test_refuses_includes_against_the_arrows(self) -> None:
        for file, header in [
            ("kernels/a.cpp", '"mesh/b.hpp"'),
            ("mesh/a.cpp", '"sim/model/b.hpp"'),
            ("mesh/a.cpp", "<io/b.hpp>"),
            ("sim/a.cpp", '"io/b.hpp"'),
            ("sim/model/a.hpp", '"sim/b.hpp"'),
            ("analysis/a.cpp", '"io/b.hpp"'),
            ("core/a.cpp", '"kernels/b.hpp"'),
            ("io/a.cpp", '"analysis/b.hpp"'),
            ("io/a.cpp", '"sim/b.hpp"'),
            ("io/a.cpp", "<surfheat/commands.hpp>"),
            ("api/a.cpp", '"app/b.hpp"'),
            ("python/a.cpp", '"api/b.hpp"'),
            ("api/include/surfheat/a.hpp", '"mesh/b.hpp"'),
            ("examples/a.cpp", '"mesh/b.hpp"'),
            ("app/a.cpp", '"tests/b.hpp"'),
            ("bench/a.cpp", '"app/b.hpp"'),
        ]:
            self.assert_fault({file: header}, f"{file}:2:", "may include only")

    def test_refuses_libraries_outside_their_folders(self) -> None:
        for file, header, library in [
            ("sim/a.cpp", "<itkImage.h>", "ITK"),
            ("app/a.cpp", "<vtkPolyData.h>", "VTK"),
            ("mesh/a.cpp", "<hdf5.h>", "HDF5"),
            ("io/mesh/a.cpp", "<toml++/toml.h>", "TOML"),
            ("kernels/cpu/a.cpp", "<cuda_runtime.h>", "CUDA"),
        ]:
            self.assert_fault({file: header}, f"{file}:2:", library)

    def test_refuses_a_library_that_leaks_through_our_headers(self) -> None:
        includes = {"app/a.cpp": '"io/b.hpp"', "io/b.hpp": '"io/c.hpp"', "io/c.hpp": "<hdf5.h>"}
        self.assert_fault(includes, "app/a.cpp:2:", "HDF5")

    def test_refuses_paths_that_would_slip_past_the_rules(self) -> None:
        for header in ['"../io/b.hpp"', '"mesh/../io/b.hpp"', '"b.hpp"']:
            self.assert_fault({"mesh/a.cpp": header}, "from the top of the checkout")
        self.assert_fault({"extras/a.cpp": "<vector>"}, "no rule")


if __name__ == "__main__":
    unittest.main()
