#include "sim/regions/shapes.hpp"

#include <limits>

#include "core/parallel.hpp"
#include "kernels/nearest_on_triangle.hpp"
#include "mesh/measures.hpp"
#include "sim/formulas/building.hpp"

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

Bytecode condition_of(const Sphere& sphere) {
  Bytecode squares = build::number(0);
  for (int axis = 0; axis < 3; ++axis) {
    const Bytecode offset = build::apply(
        Opcode::subtract,
        {build::variable(static_cast<Variable>(axis)), build::number(sphere.centre[axis])});
    squares = build::apply(Opcode::add, {squares, build::apply(Opcode::square, {offset})});
  }
  return build::apply(Opcode::less_equal, {squares, build::number(sphere.radius * sphere.radius)});
}

// Only a side that a face lies in needs the slack. At any other it would add to the area.
Bytecode condition_of(const Box& box, const TriangleMesh& mesh, double slack) {
  Bytecode sides = build::number(1);
  for (int axis = 0; axis < 3; ++axis) {
    for (const double outward : {-1, 1}) {
      const double bound = outward < 0 ? box.min[axis] : box.max[axis];
      const bool holds_a_face = parallel_any(mesh.triangle_count(), [&](Index triangle) {
        return std::ranges::all_of(mesh.triangles[triangle], [&](Index vertex) {
          return std::abs(mesh.points[vertex][axis] - bound) <= slack;
        });
      });
      const Bytecode side =
          build::apply(outward < 0 ? Opcode::greater_equal : Opcode::less_equal,
                       {build::variable(static_cast<Variable>(axis)),
                        build::number(holds_a_face ? bound + outward * slack : bound)});
      sides = build::apply(Opcode::logical_and, {sides, side});
    }
  }
  return sides;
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
