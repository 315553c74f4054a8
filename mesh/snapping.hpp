#pragma once

#include <vector>

#include "mesh/outline.hpp"

namespace surfheat {

/// How a vertex lies to an outline.
enum class Stance : std::uint8_t { outside, inside, on };

/// Puts vertices on the outline that crosses close by them, so that cutting there leaves no sliver.
/// A vertex slides along the crossed edge, unless that would change an open edge, a fold, a border
/// between groups, materials or covers, or a group's line. One that cannot slide counts as on the
/// outline if it is within the negligible share of an edge. Returns the moves, from the edge's
/// first end; the points have made them, and the point arrays have not.
std::vector<Crossing> snap_to_outline(OutlinedSurface& outlined,
                                      const std::vector<Crossing>& crossings,
                                      std::vector<Stance>& stances);

}  // namespace surfheat
