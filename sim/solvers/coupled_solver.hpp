#pragma once

#include <memory>

#include "sim/heat_equation.hpp"

namespace surfheat {

/// A LinearSolver for the whole slope of f. The back end's J has only what is symmetric. Where
/// faces exchange radiation, it has what they emit, but not what comes back, which in an enclosure
/// is nearly as much; and it has nothing that one species does to another. GMRES adds those, with
/// the back end's solver as its preconditioner. Under radiation, a solve's heat is then only as
/// right as its goal. The equation must outlive it.
std::unique_ptr<LinearSolver> make_solver(HeatEquation& equation);

/// result = b - (shift - J) x, with the species' whole slope. It overwrites `x`.
void find_residual(HeatEquation& equation, double shift, const Field& b, Field& x, Field& result);

}  // namespace surfheat
