#pragma once

#include <array>
#include <vector>

#include "mesh/repair/glued_triangles.hpp"

namespace surfheat {

/// Flips `glued`, which has its lengths in space, until it is Delaunay in a metric that keeps
/// areas. `metric` has each triangle's lengths in that, and follows the flips.
///
/// Neighbours disagree on the length of their edge where the metric turns. So an edge is judged in
/// the mean of their two metrics, and a flip gives that mean to both. The triangles stay true in
/// space, which one length for each edge would not leave them: at a ratio of 100, a turn of one
/// degree between neighbours would outweigh the lesser conductivity.
void flip_in_metric(GluedTriangles& glued, std::vector<std::array<double, 3>>& metric);

}  // namespace surfheat
