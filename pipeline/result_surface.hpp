#pragma once

#include "io/config/config.hpp"
#include "mesh/surface.hpp"
#include "sim/simulation.hpp"

namespace surfheat {

/// Turns the surface that was simulated into the one that the result holds: with the solver's
/// weights and this run's notes, and without what served only the set-up.
void prepare_result_surface(Surface& surface, const Config& config, const Simulation& simulation);

}  // namespace surfheat
