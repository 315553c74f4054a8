#pragma once

#include <array>
#include <string>
#include <vector>

#include "mesh/bool_array.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// A number for each triangle, which is the same for those that are in the same groups.
std::vector<Index> group_combinations(const Surface& surface);

/// For each pair in `Joints::apart`, flags on the vertices of its two groups.
std::vector<std::array<BoolArray, 2>> vertices_kept_apart(const Surface& surface);

/// Keeps only the triangles of that group, with their share of the cell arrays and of the other
/// groups. Every vertex stays, used or not. Throws BadInput, without the file's name, unless a
/// group of that name has triangles.
void keep_group(Surface& surface, const std::string& name);

}  // namespace surfheat
