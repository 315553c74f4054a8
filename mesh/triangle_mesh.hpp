#pragma once

#include <array>
#include <vector>

#include "core/index.hpp"
#include "core/vec3.hpp"

namespace surfheat {

/// Vertex indices, counter-clockwise when seen from the side that the normal points to.
using Triangle = std::array<Index, 3>;
using Edge = std::array<Index, 2>;

struct TriangleMesh {
  std::vector<Vec3> points;
  std::vector<Triangle> triangles;

  Index vertex_count() const { return count_of(points); }
  Index triangle_count() const { return count_of(triangles); }

  std::array<Vec3, 3> corners(Index triangle) const {
    const Triangle& vertices = triangles[triangle];
    return {points[vertices[0]], points[vertices[1]], points[vertices[2]]};
  }
};

}  // namespace surfheat
