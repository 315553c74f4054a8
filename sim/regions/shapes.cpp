#include "sim/regions/shapes.hpp"

#include <limits>

#include "kernels/nearest_on_triangle.hpp"
#include "kernels/parallel.hpp"
#include "mesh/measures.hpp"

namespace surfheat::region {
namespace {

/// The least of `measure(corners)` over the triangles.
template <class Measure>
double least_over(const TriangleMesh& mesh, const Measure& measure) {
  return parallel_reduce(
      mesh.triangle_count(), std::numeric_limits<double>::infinity(),
      [&](Index triangle) { return measure(mesh.corners(triangle)); },
      [](double a, double b) { return std::min(a, b); });
}

}  // namespace

double border_slack(const TriangleMesh& mesh) {
  constexpr double share_of_edge = 0.01;
  const double largest = parallel_reduce(
      mesh.vertex_count(), 0.0,
      [&](Index vertex) {
        const auto [x, y, z] = mesh.points[vertex];
        return std::max({std::abs(x), std::abs(y), std::abs(z)});
      },
      [](double a, double b) { return std::max(a, b); });
  return std::min(2 * std::numeric_limits<float>::epsilon() * largest,
                  share_of_edge * typical_edge(mesh));
}

double distance_to(const TriangleMesh& mesh, const Vec3& point) {
  return std::sqrt(least_over(mesh, [&](const std::array<Vec3, 3>& corners) {
    const auto& [a, b, c] = corners;
    return nearest_on_triangle(a - point, b - point, c - point).squared_distance;
  }));
}

bool reaches(const TriangleMesh& mesh, const Box& box) {
  const auto gap_to = [&](const std::array<Vec3, 3>& corners) {
    const auto& [a, b, c] = corners;
    double gap = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const auto [low, high] = std::minmax({a[axis], b[axis], c[axis]});
      gap = std::max({gap, low - box.max[axis], box.min[axis] - high});
    }
    return gap;
  };
  return least_over(mesh, gap_to) == 0;
}

double typical_edge(const TriangleMesh& mesh) {
  return std::sqrt(2 * surface_area(mesh) / mesh.triangle_count());
}

}  // namespace surfheat::region
