#pragma once

#include <array>
#include <vector>

#include "mesh/repair/triangles.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// A number for each triangle, which is the same for those that are in the same groups.
std::vector<Index> group_combinations(const Surface& surface);

/// For each pair in `Joints::apart`, flags on the vertices of its two groups.
std::vector<std::array<Flags, 2>> vertices_kept_apart(const Surface& surface);

}  // namespace surfheat
