#pragma once

#include <vector>

#include "mesh/mask/staircase.hpp"
#include "mesh/parts.hpp"

namespace surfheat {

/// Smooths `points`, which start as the staircase's, in index space. Each moves by less than a
/// voxel along every axis; docs/surfaces.md lists what else holds.
void smooth_staircase(const Staircase& staircase, const Parts& parts, std::vector<Vec3>& points);

}  // namespace surfheat
