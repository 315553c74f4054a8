#pragma once

#include <vector>

#include "mesh/mask/staircase.hpp"

namespace surfheat {

/// Nudges `points`, which are in index space, around each vertex whose stiffness in physical space
/// (see `vertex_stiffness`) is over 7 times the median. Returns whether there was such a vertex.
bool relieve_stiff_vertices(const Staircase& staircase, std::vector<Vec3>& points);

}  // namespace surfheat
