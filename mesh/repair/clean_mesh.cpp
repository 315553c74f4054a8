#include "mesh/repair/clean_mesh.hpp"

#include "kernels/parallel_scan.hpp"
#include "mesh/flags.hpp"
#include "mesh/repair/flat_triangles.hpp"
#include "mesh/repair/join.hpp"
#include "mesh/repair/triangles.hpp"
#include "mesh/shared_minimum.hpp"

namespace surfheat {
namespace {

template <class Item>
std::vector<Item> items_at(const std::vector<Item>& items, const std::vector<Index>& places) {
  std::vector<Item> chosen(places.size());
  parallel_for(places.size(), [&](std::size_t i) { chosen[i] = items[places[i]]; });
  return chosen;
}

/// Returns the triangles that it takes out.
std::vector<Triangle> drop_triangles(CleanMesh& clean, const Flags& flags) {
  std::vector<Triangle> dropped = items_at(clean.mesh.triangles, indices_of(flags));
  if (!dropped.empty()) {
    const std::vector<Index> kept =
        indices_where(count_of(flags), [&](Index i) { return !flags[i]; });
    clean.mesh.triangles = items_at(clean.mesh.triangles, kept);
    clean.source_triangle = items_at(clean.source_triangle, kept);
  }
  return dropped;
}

/// Each set of joined vertices takes its place in the order from its first member.
void drop_unused_vertices(CleanMesh& clean, const RawVector<Index>& leader) {
  const Index count = count_of(leader);
  const Flags used = used_vertices(clean.mesh);
  if (!parallel_any(count, [&](Index vertex) { return !used[vertex]; })) {
    clean.vertex_of = all_indices(count);
    return;
  }
  RawVector<Index> first = filled(count, count);
  parallel_for(count, [&](Index vertex) { lower_shared(first[leader[vertex]], vertex); });
  const auto is_first = [&](Index vertex) {
    return used[leader[vertex]] && first[leader[vertex]] == vertex;
  };
  const RawVector<Index> place = prefix_sums<Index>(count, is_first);

  std::vector<Vec3> points(place.back());
  clean.vertex_of.resize(count);
  parallel_for(count, [&](Index vertex) {
    clean.vertex_of[vertex] = used[leader[vertex]] ? place[first[leader[vertex]]] : no_index;
    if (is_first(vertex)) {
      points[place[vertex]] = clean.mesh.points[leader[vertex]];
    }
  });
  clean.unused_vertices =
      parallel_sum(count, [&](Index vertex) { return used[leader[vertex]] ? 0 : 1; });
  clean.joined_vertices = count - clean.unused_vertices - place.back();
  clean.mesh.points = std::move(points);
  renumber_corners(clean.mesh.triangles, clean.vertex_of);
}

}  // namespace

CleanMesh clean_mesh(const TriangleMesh& input, std::optional<double> join_tolerance) {
  const JoinedVertices joined = join_vertices(input, join_tolerance);
  CleanMesh clean{input, {}, all_indices(input.triangle_count())};
  clean.join_tolerance = joined.tolerance;
  TriangleMesh& mesh = clean.mesh;
  if (parallel_any(input.vertex_count(), [&](Index i) { return joined.leader[i] != i; })) {
    renumber_corners(mesh.triangles, joined.leader);
  }

  const Flags flatness = flags_where(
      mesh.triangle_count(), [&](Index triangle) { return is_flat(mesh.corners(triangle)); });
  const std::vector<Triangle> flat = drop_triangles(clean, flatness);
  clean.degenerate_triangles = count_of(flat);
  clean.repeated_triangles =
      count_of(drop_triangles(clean, find_repeats(mesh.vertex_count(), mesh.triangles)));
  if (!flat.empty()) {
    seal_t_junctions(flat, mesh, clean.source_triangle);
    // Where triangles overlap, a piece of one may repeat another.
    drop_triangles(clean, find_repeats(mesh.vertex_count(), mesh.triangles));
  }
  drop_unused_vertices(clean, joined.leader);
  return clean;
}

}  // namespace surfheat
