#pragma once

#include <optional>

#include "sim/domain.hpp"
#include "sim/regions/features.hpp"

namespace surfheat {

/// The domain's surface, with the outlines of its materials and fixed regions made edges, since the
/// field has a kink there. Its first `pinned` vertices do not move, and new ones come last. None if
/// no such outline crosses a triangle.
std::optional<Surface> with_outlines(const Domain& domain, const Problem& problem, Index pinned);

/// The triangles that are too large for the regions that act in the problem, or for the ends of a
/// fixed stretch of edges to be within `tolerance` of its length.
std::vector<Unresolved> unresolved_regions(const Domain& domain, const Problem& problem,
                                           double tolerance);

}  // namespace surfheat
