#include "mesh/locality.hpp"

#include <algorithm>
#include <atomic>
#include <tuple>

#include "core/parallel_sort.hpp"
#include "mesh/packing.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat {

bool is_scattered(const TriangleMesh& mesh) {
  constexpr Index fit_in_cache = 50'000;
  if (mesh.triangle_count() < 2 * fit_in_cache) {
    return false;
  }
  // A run of triangles in a good order touches about half as many vertices, in few groups.
  constexpr Index samples = 16;
  constexpr Index run = 512;
  constexpr Index group_size = 8;
  std::atomic<Index> groups_touched = 0;
  const auto count_groups = [&](Index sample) {
    const Index first = mesh.triangle_count() / samples * sample;
    std::vector<Index> groups;
    for (const Triangle& triangle : std::span(mesh.triangles).subspan(first, run)) {
      for (const Index vertex : triangle) {
        groups.push_back(vertex / group_size);
      }
    }
    std::ranges::sort(groups);
    groups_touched += count_of(groups) - count_of(std::ranges::unique(groups));
  };
  parallel_for(samples, count_groups, 1);
  return groups_touched > samples * run / 2;
}

void sort_by_place(CleanMesh& clean) {
  TriangleMesh& mesh = clean.own_mesh;
  const RowOrder order = octree_order(mesh);
  const RawVector<Vec3> points =
      tabulate(mesh.vertex_count(), [&](Index i) { return mesh.points[order.vertex_of_row[i]]; });
  parallel_for(mesh.vertex_count(), [&](Index i) { mesh.points[i] = points[i]; });
  parallel_for(clean.vertex_of.size(), [&](std::size_t i) {
    Index& vertex = clean.vertex_of[i];
    vertex = vertex == no_index ? no_index : order.row_of_vertex[vertex];
  });

  renumber_corners(mesh.triangles, order.row_of_vertex);
  using Sourced = std::pair<Triangle, Index>;
  const auto put_at_lowest_vertex = [&](Index triangle, const auto& put) {
    const auto [a, b, c] = mesh.triangles[triangle];
    put(std::min({a, b, c}), {mesh.triangles[triangle], clean.source_triangle[triangle]});
  };
  const RawVector<Sourced> sorted =
      group_by_key<Sourced>(mesh.vertex_count(), mesh.triangle_count(), put_at_lowest_vertex).items;
  parallel_for(sorted.size(), [&](std::size_t i) {
    std::tie(mesh.triangles[i], clean.source_triangle[i]) = sorted[i];
  });
}

}  // namespace surfheat
