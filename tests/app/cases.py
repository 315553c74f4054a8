"""Runs the configs of configs/verification, and judges errors."""

import sys

import numpy as np
from support import AS_GIVEN, ROOT, ProgramTest

CASES = ROOT / "configs/verification"
sys.path.append(str(CASES))
import make_meshes  # noqa: E402 (it lies beside the configs, where users run it)


class CaseTest(ProgramTest):
    def solve(self, config, *settings, is_linear=True):
        """On the mesh as given. The energy must balance; only coarseness may draw a warning."""
        result = self.simulate(config, *settings, AS_GIVEN)
        warnings = [line for line in self.messages.splitlines() if "warning" in line]
        self.assertEqual([line for line in warnings if "too coarse" not in line], [])
        bound = 1e-8 if is_linear else result.summary["config"]["solver"]["tolerance"]
        self.assertLess(result.summary["energy_balance_error"], bound, settings)
        return result

    def case(self, name, *settings):
        is_linear = name not in ("nafems_t2", "kirchhoff", "radiating_shell")
        return self.solve(CASES / f"{name}.toml", *settings, is_linear=is_linear)

    # These four write a mesh, and return the setting that selects it.

    def annulus(self, rings):
        make_meshes.write_annulus(self.folder / "annulus.msh", rings)
        return "geometry.file=annulus.msh"

    def sheet(self, cells):
        make_meshes.write_sheet(self.folder / "sheet.msh", cells)
        return "geometry.file=sheet.msh"

    def sphere(self, halvings):
        make_meshes.write_sphere(self.folder / "sphere.msh", halvings)
        return "geometry.file=sphere.msh"

    def strip(self, cells):
        self.write_plate("strip.off", 0.1, 0.2 / cells, cells, 2)
        return 'geometry={ file = "strip.off", unit = "m" }'

    def assert_within(self, label, error, bound):
        """Prints the greatest error, for docs/verification.md."""
        worst = np.max(np.abs(error))
        print(f"{label}: error {worst:.2g}, bound {bound:.2g}")
        self.assertLessEqual(worst, bound, label)

    def assert_second_order(self, label, errors):
        # The next term of the error still shows at these sizes, by up to a tenth of the order.
        self.assert_order(label, errors, 1.8)

    def assert_order(self, label, errors, least):
        """Each error is from half the edge, or half the step, of the one before."""
        worst = np.array([np.max(np.abs(error)) for error in errors])
        orders = np.log2(worst[:-1] / worst[1:])
        print(f"{label}: errors", *(f"{e:.2g}" for e in worst), "orders", *orders.round(2))
        self.assertGreater(orders.min(), least, label)
