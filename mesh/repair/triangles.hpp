#pragma once

#include <algorithm>

#include <cstdint>
#include <span>
#include <vector>

#include "core/index.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/intrinsic_triangle.hpp"

namespace surfheat {

/// Two indices, neither negative, that sort as a std::pair does but in one comparison.
struct IndexPair {
  Index first = 0;
  Index second = 0;

  bool operator<(const IndexPair& other) const { return both() < other.both(); }
  std::int64_t both() const {
    return std::int64_t{first} << 32 | static_cast<std::uint32_t>(second);
  }
};

inline double longest_side(const std::array<Vec3, 3>& corners) {
  return std::ranges::max(side_lengths(corners));
}

SURFHEAT_HOST_DEVICE inline bool repeats_a_vertex(const Triangle& triangle) {
  return triangle[0] == triangle[1] || triangle[1] == triangle[2] || triangle[2] == triangle[0];
}

void renumber_corners(std::vector<Triangle>& triangles, std::span<const Index> new_vertex);

/// Marks the vertices of the flagged triangles.
inline BoolArray corners_of(const TriangleMesh& mesh, const BoolArray& triangles) {
  BoolArray corners(mesh.points.size());
  parallel_for(mesh.triangle_count(), [&](Index triangle) {
    if (triangles[triangle]) {
      for (const Index vertex : mesh.triangles[triangle]) {
        set_shared(corners[vertex]);
      }
    }
  });
  return corners;
}

BoolArray used_vertices(const TriangleMesh& mesh);

/// Marks each triangle that has the vertices of an earlier one, in any order.
BoolArray find_repeats(Index vertex_count, const std::vector<Triangle>& triangles);

}  // namespace surfheat
