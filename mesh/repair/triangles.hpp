#pragma once

#include <algorithm>

#include <span>
#include <valarray>
#include <vector>

#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// A yes or no for each item. Unlike a vector<bool>, threads can fill it.
using Flags = std::valarray<bool>;

/// Length k faces corner k.
inline std::array<double, 3> side_lengths(const std::array<Vec3, 3>& corners) {
  const auto& [a, b, c] = corners;
  return {norm(b - c), norm(c - a), norm(a - b)};
}

inline double longest_side(const std::array<Vec3, 3>& corners) {
  return std::ranges::max(side_lengths(corners));
}

inline bool repeats_a_vertex(const Triangle& triangle) {
  return triangle[0] == triangle[1] || triangle[1] == triangle[2] || triangle[2] == triangle[0];
}

void renumber_corners(std::vector<Triangle>& triangles, std::span<const Index> new_vertex);

Flags used_vertices(const TriangleMesh& mesh);

/// Flags each triangle that has the vertices of an earlier one, in any order.
Flags find_repeats(Index vertex_count, const std::vector<Triangle>& triangles);

}  // namespace surfheat
