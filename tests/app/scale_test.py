"""Large problems, which need a GPU to be quick."""

import unittest

import numpy as np
from support import ProgramTest

STEADY = """[geometry]
file = "gyroid.nrrd"
components = "largest"
[material]
diffusivity = 1
[regions]
patch = { where = "z < 4" }
[[conditions]]
type = "fixed"
region = "patch"
temperature = 0
[[conditions]]
type = "rate"
region = "all"
rate = 1
[time]
steady = true
"""


class MultigridOnGpu(ProgramTest):
    def solve_on_gyroid(self, size):
        x, y, z = np.ogrid[:size, :size, :size]
        x, y, z = (2 * np.pi / 24 * axis for axis in (x, y, z))
        inside = np.sin(x) * np.cos(y) + np.sin(y) * np.cos(z) + np.sin(z) * np.cos(x) > 0
        self.write_mask("gyroid.nrrd", inside, np.eye(3), [0, 0, 0])
        summary = self.simulate(STEADY, "solver.backend=cuda").summary
        print({key: summary[key] for key in ("vertices", "solves", "iterations", "seconds")})
        self.assertLess(summary["energy_balance_error"], 1e-8)
        return summary

    def test_iterations_at_4m_vertices_are_at_most_twice_those_at_40k(self):
        self.require_gpu()
        small, large = self.solve_on_gyroid(46), self.solve_on_gyroid(244)
        self.assertLess(small["vertices"], 45_000)
        self.assertGreater(large["vertices"], 4_000_000)
        self.assertLessEqual(large["iterations"], 2 * small["iterations"])


if __name__ == "__main__":
    unittest.main()
