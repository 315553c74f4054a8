#pragma once

#include <memory>

#include "sim/heat_equation.hpp"

namespace surfheat {

/// A LinearSolver for the whole slope of f. Where faces exchange radiation, the back end's J has
/// what they emit, but not what comes back, which in an enclosure is nearly as much. Then GMRES
/// adds that, with the back end's solver as its preconditioner, and a solve's heat is only as right
/// as its goal. The equation must outlive it.
std::unique_ptr<LinearSolver> make_solver(HeatEquation& equation);

}  // namespace surfheat
