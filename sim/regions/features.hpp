#pragma once

#include <vector>

#include "sim/regions/region.hpp"

namespace surfheat {

/// A triangle that is too large for something in it, and the edge that would do.
struct Unresolved {
  Index triangle = 0;
  double edge = 0;
};

/// Where something stands out within a triangle.
struct Feature {
  Index triangle = 0;
  Bounds bounds;
  /// By how much.
  double contrast = 1;
};

/// Features of triangles that touch are one thing. Lists the triangles of each thing that is too
/// small for the vertices to show it. Unless `all_count`, it leaves out things that are slight
/// beside another, as where an outline grazes a bump.
std::vector<Unresolved> unresolved_among(const TriangleMesh& mesh,
                                         const std::vector<Feature>& features,
                                         bool all_count = false);

std::vector<Unresolved> unresolved_parts(const TriangleMesh& mesh, const Region& region,
                                         bool all_count);

}  // namespace surfheat
