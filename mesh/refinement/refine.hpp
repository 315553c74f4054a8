#pragma once

#include <optional>

#include "mesh/surface.hpp"

namespace surfheat {

/// The `Leeway::sag` that takes about a thousandth off the area of a curved face.
inline constexpr double usual_sag = 0.004;

/// The same shape, with no edge longer than `max_edge`. A surface without such an edge comes back
/// as it is. Any other is as from a Refiner, less the vertices that another stands for.
///
/// Throws BadInput if `max_edge` is not positive, or would give more triangles than the limit or
/// the memory allows.
Surface refine(const Surface& surface, double max_edge, std::optional<double> join_tolerance);

}  // namespace surfheat
