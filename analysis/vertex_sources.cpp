#include "analysis/vertex_sources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "analysis/surface_values.hpp"
#include "core/errors.hpp"
#include "kernels/loaded_octree.hpp"
#include "mesh/measures.hpp"
#include "mesh/octree_builder.hpp"

namespace surfheat {
namespace {

auto place_in(const TriangleMesh& mesh) {
  return [&mesh](Index vertex) {
    const Vec3& point = mesh.points[vertex];
    return std::array{point.x, point.y, point.z};
  };
}

/// Those at one place keep their order.
std::vector<Index> vertices_by_place(const TriangleMesh& mesh) {
  std::vector<Index> order(mesh.points.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](Index vertex) { return !is_finite(mesh.points[vertex]); });
  std::ranges::stable_sort(order, {}, place_in(mesh));
  return order;
}

/// Vertices that stay keep their order, and new ones come last. So of several at one place, either
/// each is still there in its turn, or they have been joined.
std::vector<VertexSource> unmoved_vertices(const TriangleMesh& input, const TriangleMesh& made) {
  const std::vector<Index> before = vertices_by_place(input);
  const std::vector<Index> after = vertices_by_place(made);
  std::vector<VertexSource> sources(input.points.size());
  for (auto next = before.begin(); next != before.end();) {
    const auto place = place_in(input)(*next);
    const auto were = std::ranges::equal_range(next, before.end(), place, {}, place_in(input));
    const auto are = std::ranges::equal_range(after, place, {}, place_in(made));
    if (are.size() > 1 && are.size() < were.size()) {
      throw BadInput(
          fmt::format("of {} vertices at [{:g}, {:g}, {:g}], {} are left, and nothing tells which",
                      were.size(), place[0], place[1], place[2], are.size()));
    }
    for (std::ptrdiff_t i = 0; i < std::ssize(were) && !are.empty(); ++i) {
      sources[were[i]] = blend_of_vertex(are[std::min(i, std::ssize(are) - 1)]);
    }
    next = were.end();
  }
  return sources;
}

/// For each vertex, its shortest edge to one that is still there. Infinite if it has none.
std::vector<double> edges_to_found(const TriangleMesh& input,
                                   const std::vector<VertexSource>& sources) {
  std::vector<double> lengths(input.points.size(), HUGE_VAL);
  for (const Triangle& triangle : input.triangles) {
    for (const Index lost : triangle) {
      for (const Index found : triangle) {
        if (!sources[lost] && sources[found]) {
          lengths[lost] = std::min(lengths[lost], norm(input.points[lost] - input.points[found]));
        }
      }
    }
  }
  return lengths;
}

}  // namespace

std::vector<VertexSource> find_vertex_sources(const TriangleMesh& input, const TriangleMesh& made,
                                              double join_tolerance, const Device& device) {
  std::vector<VertexSource> sources = unmoved_vertices(input, made);
  std::vector<Index> lost;
  std::vector<Vec3> queries;
  for (Index vertex = 0; vertex < input.vertex_count(); ++vertex) {
    if (!sources[vertex]) {
      lost.push_back(vertex);
      queries.push_back(input.points[vertex]);
    }
  }
  if (lost.empty()) {
    return sources;
  }
  const Bounds bounds = bounds_of(made);
  const double rounding = 1e-6 * std::max(norm(bounds.min), norm(bounds.max));
  const std::vector<double> edges = edges_to_found(input, sources);
  const RawVector<SurfacePoint> nearest =
      device.load(build_octree(made, device.processor()))->nearest_points(queries);
  for (std::size_t i = 0; i < lost.size(); ++i) {
    // A vertex that slid onto a cut, by up to a quarter of an edge, leaves its old place a little
    // off a curved surface.
    const double slack = std::isfinite(edges[lost[i]]) ? edges[lost[i]] / 10 : 0;
    if (nearest[i].distance <= std::max({rounding, join_tolerance, slack})) {
      sources[lost[i]] = blend_at(made, nearest[i]);
    }
  }
  return sources;
}

}  // namespace surfheat
