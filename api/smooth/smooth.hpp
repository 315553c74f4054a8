#pragma once

// What smoothing files and smoothing arrays have in common.

#include <optional>
#include <surfheat/commands.hpp>

#include "mesh/triangle_mesh.hpp"
#include "sim/work_cost.hpp"

namespace surfheat {

/// The time at unit diffusivity that gives the options' width. Throws BadInput.
double smoothing_time(const SmoothOptions& options);

double fwhm_of_time(double time);

WorkCost smoothing_cost(const TriangleMesh& mesh, double time, std::size_t columns);

}  // namespace surfheat
