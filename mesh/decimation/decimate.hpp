#pragma once

#include <optional>

#include "mesh/surface.hpp"

namespace surfheat {

/// The surface with at most `triangles` triangles, and with the same topology. One that has no more
/// comes back as it is; any other is first cleaned, with `join_tolerance`. The vertices that stay
/// keep their order and their values, and so do the triangles. Throws BadInput if the topology
/// and the borders need more.
Surface decimate(Surface surface, Index triangles, std::optional<double> join_tolerance);

}  // namespace surfheat
