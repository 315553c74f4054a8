#pragma once

// What smoothing files and smoothing arrays have in common.

#include <optional>
#include <surfheat/commands.hpp>

#include "mesh/triangle_mesh.hpp"
#include "sim/model/solver_settings.hpp"

namespace surfheat {

/// The time at unit diffusivity that gives the options' width. Throws BadInput.
double smoothing_time(const SmoothOptions& options);

double fwhm_of_time(double time);

/// The backend asked for; but the CPU for "auto" where that is done before a GPU would have
/// started.
BackendChoice smoothing_backend(const Context& context, const TriangleMesh& mesh, double time,
                                std::size_t columns);

}  // namespace surfheat
