#include "analysis/matching.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/surface_values.hpp"
#include "kernels/loaded_octree.hpp"
#include "mesh/measures.hpp"
#include "mesh/octree_builder.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat {
namespace {

/// A share of the mesh's size, somewhat above what single precision rounds away.
constexpr double rounding = 1e-6;

template <class Term>
double greatest(Index count, const Term& term) {
  return parallel_reduce(count, 0.0, term, [](double p, double q) { return std::max(p, q); });
}

/// `distance(vertex)` is called for those that are kept.
template <class Distance>
void measure_distances(MeshMatch& match, const Distance& distance) {
  const std::vector<double>& areas = match.vertices.areas;
  const Index count = count_of(areas);
  const auto kept = [&](Index i) { return areas[i] > 0 ? distance(i) : 0; };
  const double area = parallel_sum(count, [&](Index i) { return areas[i]; });
  const double squares = parallel_sum(count, [&](Index i) { return areas[i] * kept(i) * kept(i); });
  match.rms_distance = area > 0 ? std::sqrt(squares / area) : 0;
  match.max_distance = greatest(count, kept);
}

Index count_with_area(const std::vector<double>& areas) {
  return parallel_sum(count_of(areas), [&](Index i) { return areas[i] > 0 ? 1 : 0; });
}

void pair_with_nearest(const Device& device, const TriangleMesh& a, const TriangleMesh& b,
                       double max_distance, MeshMatch& match) {
  const RawVector<SurfacePoint> nearest =
      device.load(build_octree(b, device.processor()))->nearest_points(a.points, max_distance);
  VertexMatching& vertices = match.vertices;
  vertices.partners.resize(a.points.size());
  parallel_for(a.vertex_count(), [&](Index i) {
    if (nearest[i].triangle == no_index) {
      vertices.areas[i] = 0;
    } else {
      vertices.partners[i] = blend_at(b, nearest[i]);
    }
  });
  match.left_out = match.used - count_with_area(vertices.areas);
  measure_distances(match, [&](Index i) { return nearest[i].distance; });
}

double greatest_distance(const Device& device, const TriangleMesh& from, const TriangleMesh& to) {
  const BoolArray used = used_vertices(from);
  const RawVector<SurfacePoint> nearest =
      device.load(build_octree(to, device.processor()))->nearest_points(from.points);
  return greatest(from.vertex_count(), [&](Index i) { return used[i] ? nearest[i].distance : 0; });
}

}  // namespace

MeshMatch match_meshes(const Device& device, const TriangleMesh& a, std::vector<double> areas,
                       const TriangleMesh& b, double max_distance) {
  MeshMatch match{.used = count_with_area(areas)};
  match.vertices.areas = std::move(areas);
  if (a.points.size() == b.points.size() && a.triangles == b.triangles) {
    measure_distances(match, [&](Index i) { return norm(a.points[i] - b.points[i]); });
    match.max_distance_from_b = match.max_distance;
    if (match.max_distance <= rounding * norm(bounds_of(a).size())) {
      return match;
    }
  }
  pair_with_nearest(device, a, b, max_distance, match);
  match.max_distance_from_b = greatest_distance(device, b, a);
  return match;
}

}  // namespace surfheat
