#include "mesh/repair/clean_mesh.hpp"

#include <map>
#include <set>

#include "core/atomics.hpp"
#include "core/parallel_scan.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/groups.hpp"
#include "mesh/repair/flat_triangles.hpp"
#include "mesh/repair/join.hpp"
#include "mesh/repair/point_tree.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat {
namespace {

template <class Item>
std::vector<Item> items_at(const std::vector<Item>& items, const std::vector<Index>& places) {
  std::vector<Item> chosen(places.size());
  parallel_for(places.size(), [&](std::size_t i) { chosen[i] = items[places[i]]; });
  return chosen;
}

/// Returns the triangles that it takes out.
std::vector<Triangle> drop_triangles(CleanMesh& clean, const BoolArray& flags) {
  std::vector<Triangle> dropped = items_at(clean.own_mesh.triangles, indices_of(flags));
  if (!dropped.empty()) {
    const std::vector<Index> kept =
        indices_where(count_of(flags), [&](Index i) { return !flags[i]; });
    clean.own_mesh.triangles = items_at(clean.own_mesh.triangles, kept);
    clean.source_triangle = items_at(clean.source_triangle, kept);
  }
  return dropped;
}

/// Each set of joined vertices takes its place in the order from its first member.
void drop_unused_vertices(CleanMesh& clean, const RawVector<Index>& leader) {
  const Index count = count_of(leader);
  const BoolArray used = used_vertices(clean.own_mesh);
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
      points[place[vertex]] = clean.own_mesh.points[leader[vertex]];
    }
  });
  clean.unused_vertices =
      parallel_sum(count, [&](Index vertex) { return used[leader[vertex]] ? 0 : 1; });
  clean.joined_vertices = count - clean.unused_vertices - place.back();
  clean.own_mesh.points = std::move(points);
  renumber_corners(clean.own_mesh.triangles, clean.vertex_of);
}

/// Where a set of joined vertices has some of `first`, those of `second` form a set of their own.
void keep_apart(const BoolArray& first, const BoolArray& second, RawVector<Index>& leader) {
  BoolArray has_first(leader.size());
  for (const Index vertex : indices_of(first && !second)) {
    has_first[leader[vertex]] = true;
  }
  std::map<std::pair<Index, bool>, Index> new_leaders;
  for (Index vertex = 0; vertex < count_of(leader); ++vertex) {
    if (has_first[leader[vertex]]) {
      const std::pair half(leader[vertex], second[vertex] && !first[vertex]);
      leader[vertex] = new_leaders.try_emplace(half, vertex).first->second;
    }
  }
}

/// Unused vertices join any that is at the very same point.
void adopt_unused_vertices(const TriangleMesh& input, CleanMesh& clean) {
  const PointTree unused(input.points, indices_where(input.vertex_count(), [&](Index vertex) {
                           return clean.vertex_of[vertex] == no_index;
                         }));
  for (Index joined = 0; joined < clean.own_mesh.vertex_count() && clean.unused_vertices > 0;
       ++joined) {
    unused.within(clean.own_mesh.points[joined], 0, [&](Index vertex) {
      if (clean.vertex_of[vertex] == no_index) {
        clean.vertex_of[vertex] = joined;
        --clean.unused_vertices;
        ++clean.joined_vertices;
      }
    });
  }
}

Triangle sorted(Triangle triangle) {
  std::ranges::sort(triangle);
  return triangle;
}

/// Returns how many it drops. `surface` may be null.
Index drop_repeats(CleanMesh& clean, const Surface* surface) {
  const std::vector<Triangle>& triangles = clean.own_mesh.triangles;
  BoolArray repeats = find_repeats(clean.own_mesh.vertex_count(), triangles);
  clean.doubled_triangles = 0;
  if (surface != nullptr && !surface->groups.empty() && any_true(repeats)) {
    const std::vector<Index> combination = group_combinations(*surface);
    const BoolArray is_near = corners_of(clean.own_mesh, repeats);
    std::set<std::pair<Triangle, Index>> seen;
    for (Index i = 0; i < count_of(triangles); ++i) {
      if (is_near[triangles[i][0]] &&
          seen.emplace(sorted(triangles[i]), combination[clean.source_triangle[i]]).second) {
        clean.doubled_triangles += std::exchange(repeats[i], false) ? 1 : 0;
      }
    }
  }
  return count_of(drop_triangles(clean, repeats));
}

CleanMesh clean_joined(const TriangleMesh& input, const JoinedVertices& joined,
                       const Surface* surface) {
  CleanMesh clean{input, {}, all_indices(input.triangle_count())};
  clean.join_tolerance = joined.tolerance;
  TriangleMesh& mesh = clean.own_mesh;
  if (parallel_any(input.vertex_count(), [&](Index i) { return joined.leader[i] != i; })) {
    renumber_corners(mesh.triangles, joined.leader);
  }

  const BoolArray flatness = bools_where(
      mesh.triangle_count(), [&](Index triangle) { return is_flat(mesh.corners(triangle)); });
  const std::vector<Triangle> flat = drop_triangles(clean, flatness);
  clean.degenerate_triangles = count_of(flat);
  clean.repeated_triangles = drop_repeats(clean, surface);
  if (!flat.empty()) {
    seal_t_junctions(flat, mesh, clean.source_triangle);
    // Where triangles overlap, a piece of one may repeat another.
    drop_repeats(clean, surface);
  }
  drop_unused_vertices(clean, joined.leader);
  return clean;
}

}  // namespace

CleanMesh clean_mesh(const TriangleMesh& input, std::optional<double> join_tolerance) {
  return clean_joined(input, join_vertices(input, join_tolerance), nullptr);
}

CleanMesh clean_mesh(const Surface& surface, std::optional<double> join_tolerance) {
  const bool is_welded = surface.joints.is_welded && join_tolerance.value_or(0) >= 0;
  JoinedVertices joined = join_vertices(surface.mesh, is_welded ? 0 : join_tolerance);
  for (const auto& [first, second] : vertices_kept_apart(surface)) {
    keep_apart(first, second, joined.leader);
  }
  CleanMesh clean = clean_joined(surface.mesh, joined, &surface);
  if (surface.joints.is_welded) {
    adopt_unused_vertices(surface.mesh, clean);
  }
  return clean;
}

CleanMesh clean_already(const TriangleMesh& mesh) {
  CleanMesh clean{.join_tolerance = -1, .borrowed = &mesh};
  parallel_invoke({[&] { clean.vertex_of = all_indices(mesh.vertex_count()); },
                   [&] { clean.source_triangle = all_indices(mesh.triangle_count()); }});
  return clean;
}

CleanMesh with_own_mesh(CleanMesh clean) {
  if (clean.borrowed != nullptr) {
    clean.own_mesh = *std::exchange(clean.borrowed, nullptr);
  }
  return clean;
}

std::vector<Index> first_sheets(const CleanMesh& clean) {
  std::vector<Index> first = all_indices(clean.mesh().triangle_count());
  std::map<Triangle, Index> seen;
  for (Index i = 0; clean.doubled_triangles > 0 && i < count_of(first); ++i) {
    first[i] = seen.try_emplace(sorted(clean.mesh().triangles[i]), i).first->second;
  }
  return first;
}

}  // namespace surfheat
