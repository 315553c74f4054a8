#pragma once

#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include "core/parallel.hpp"
#include "core/raw_vector.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// An axis-aligned box. It starts empty.
struct Bounds {
  static constexpr double far = std::numeric_limits<double>::infinity();

  Vec3 min{far, far, far};
  Vec3 max{-far, -far, -far};

  SURFHEAT_HOST_DEVICE void include(const Vec3& point) { include(Bounds{point, point}); }
  SURFHEAT_HOST_DEVICE void include(const Bounds& other) {
    min = {std::min(min.x, other.min.x), std::min(min.y, other.min.y),
           std::min(min.z, other.min.z)};
    max = {std::max(max.x, other.max.x), std::max(max.y, other.max.y),
           std::max(max.z, other.max.z)};
  }
  bool meets(const Bounds& other) const {
    return min.x <= other.max.x && other.min.x <= max.x && min.y <= other.max.y &&
           other.min.y <= max.y && min.z <= other.max.z && other.min.z <= max.z;
  }
  Vec3 size() const { return max - min; }
  Vec3 centre() const { return 0.5 * (min + max); }
};

/// The box around `part(i)`, a point or a box, for each i in [0, count).
template <class Part>
Bounds bounds_over(Index count, const Part& part) {
  return parallel_reduce(count, Bounds{}, part, [](Bounds bounds, const auto& more) {
    bounds.include(more);
    return bounds;
  });
}

SURFHEAT_HOST_DEVICE inline Bounds bounds_of(const std::array<Vec3, 3>& corners) {
  Bounds box;
  for (const Vec3& corner : corners) {
    box.include(corner);
  }
  return box;
}

/// The box around the points that triangles use.
Bounds bounds_of(const TriangleMesh& mesh);
Bounds bounds_of(const std::vector<Vec3>& points, const BoolArray& used);

inline constexpr Index run_of_triangles = 64;

/// The box around each run of that many triangles. In most meshes a run lies close together.
RawVector<Bounds> bounds_of_runs(const TriangleMesh& mesh);

/// Along the triangle's normal, and as long as its area.
SURFHEAT_HOST_DEVICE inline Vec3 area_vector(const std::array<Vec3, 3>& corners) {
  return 0.5 * cross(corners[1] - corners[0], corners[2] - corners[0]);
}

SURFHEAT_HOST_DEVICE inline double triangle_area(const std::array<Vec3, 3>& corners) {
  return norm(area_vector(corners));
}

SURFHEAT_HOST_DEVICE inline Vec3 triangle_centroid(const std::array<Vec3, 3>& corners) {
  return (corners[0] + corners[1] + corners[2]) / 3;
}

double surface_area(const TriangleMesh& mesh);

/// A third of the area of the triangles at each vertex.
std::vector<double> barycentric_areas(const TriangleMesh& mesh);

/// Unit normals by the triangles' winding, weighted by area; zero at an unused vertex.
std::vector<Vec3> vertex_normals(const TriangleMesh& mesh);

/// "(1, 2.5, 0)"
std::string point_text(const Vec3& point);

}  // namespace surfheat
