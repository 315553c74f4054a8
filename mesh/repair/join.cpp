#include "mesh/repair/join.hpp"

#include <bit>
#include <cstdint>
#include <tuple>

#include "mesh/buckets.hpp"
#include "mesh/flags.hpp"
#include "mesh/repair/edge_rings.hpp"
#include "mesh/repair/point_tree.hpp"
#include "mesh/repair/rounding.hpp"
#include "mesh/shared_minimum.hpp"

namespace surfheat {
namespace {

/// One of `count` buckets, the same for equal points.
Index bucket_of(const Vec3& point, Index count) {
  std::uint64_t hash = 0;
  for (int axis = 0; axis < 3; ++axis) {
    hash ^= std::bit_cast<std::uint64_t>(point[axis] + 0.0);  // The sum turns -0 into 0.
    hash = (hash ^ hash >> 32U) * 0x9e3779b97f4a7c15U;
  }
  return static_cast<Index>((hash >> 32U) * count >> 32U);
}

/// Equal points that triangles use follow the first of them.
void join_equal_points(const TriangleMesh& mesh, const Flags& used, RawVector<Index>& leader) {
  const Index count = mesh.vertex_count();
  Buckets<Index> buckets(count, count, [&](Index vertex, const auto& put) {
    if (used[vertex]) {
      put(bucket_of(mesh.points[vertex], count), vertex);
    }
  });
  parallel_for(count, [&](Index key) {
    const std::span<Index> bucket = buckets[key];
    std::ranges::sort(bucket, {}, [&](Index vertex) {
      const auto [x, y, z] = mesh.points[vertex];
      return std::tuple(x, y, z, vertex);
    });
    for (std::size_t i = 1; i < bucket.size(); ++i) {
      if (mesh.points[bucket[i]] == mesh.points[bucket[i - 1]]) {
        leader[bucket[i]] = leader[bucket[i - 1]];
      }
    }
  });
}

/// Two vertices join if one of them seeks, and each is within the other's reach.
struct Search {
  Flags seeks;
  RawVector<double> reach;
};

/// The triangles between leaders, but for those that collapse or repeat.
std::vector<Triangle> joined_triangles(const TriangleMesh& mesh, const RawVector<Index>& leader) {
  std::vector<Triangle> triangles(mesh.triangles.size());
  parallel_for(mesh.triangle_count(), [&](Index triangle) {
    const auto [a, b, c] = mesh.triangles[triangle];
    triangles[triangle] = {leader[a], leader[b], leader[c]};
  });
  const Flags repeats = find_repeats(mesh.vertex_count(), triangles);
  const auto is_void = [&](Index i) { return repeats[i] || repeats_a_vertex(triangles[i]); };
  if (!parallel_any(mesh.triangle_count(), is_void)) {
    return triangles;
  }
  return collect<Triangle>(mesh.triangle_count(), [&](Index i, std::vector<Triangle>& kept) {
    if (!is_void(i)) {
      kept.push_back(triangles[i]);
    }
  });
}

/// Leaves real features alone, however small: only seams seek, and none reaches far along an edge.
Search seam_search(const TriangleMesh& mesh, const RawVector<Index>& leader, double tolerance) {
  constexpr double share_of_edge = 0.25;
  // An edge so much shorter than its triangle is itself a product of rounding, as at the pole of a
  // sphere whose meridians end at sin(pi) in float32.
  constexpr double negligible = 1e-5;

  const std::vector<Triangle> triangles = joined_triangles(mesh, leader);
  const EdgeRings rings(mesh.vertex_count(), triangles);
  Search search{Flags(leader.size()), filled(leader.size(), tolerance)};
  parallel_for(count_of(triangles), [&](Index triangle) {
    const auto [a, b, c] = triangles[triangle];
    const std::array lengths = side_lengths({mesh.points[a], mesh.points[b], mesh.points[c]});
    const double noise = std::min(negligible * std::ranges::max(lengths), tolerance);
    for (int k = 0; k < 3; ++k) {
      for (const Index vertex : side_ends(triangles[triangle], k)) {
        if (lengths[k] < noise || rings.is_open(3 * triangle + k)) {
          set_shared(search.seeks[vertex]);
        }
        if (lengths[k] >= noise && share_of_edge * lengths[k] < tolerance) {
          lower_shared(search.reach[vertex], share_of_edge * lengths[k]);
        }
      }
    }
  });
  return search;
}

/// The candidates that have another of `others` within their reach.
Flags near_to(const Flags& others, const Flags& candidates, const TriangleMesh& mesh,
              const Search& search) {
  const PointTree tree(mesh.points, indices_of(others));
  return flags_where(mesh.vertex_count(), [&](Index vertex) {
    return candidates[vertex] && tree.any_within(mesh.points[vertex], search.reach[vertex],
                                                 [&](Index other) { return other != vertex; });
  });
}

void join_near_points(const TriangleMesh& mesh, const Flags& used, const Search& search,
                      RawVector<Index>& leader) {
  const Flags distinct =
      flags_where(mesh.vertex_count(), [&](Index i) { return used[i] && leader[i] == i; });
  // Joins depend on their order, so one thread makes them. All first find who may take part.
  Flags is_free = near_to(distinct && search.seeks, distinct, mesh, search);
  if (!any_set(is_free)) {
    return;
  }
  const Flags seekers = near_to(is_free, distinct && search.seeks, mesh, search);
  is_free |= seekers;
  const PointTree tree(mesh.points, indices_of(is_free));
  for (const Index vertex : indices_of(seekers)) {
    if (is_free[vertex]) {
      tree.within(mesh.points[vertex], search.reach[vertex], [&](Index other) {
        if (is_free[other] &&
            norm(mesh.points[other] - mesh.points[vertex]) <= search.reach[other]) {
          is_free[other] = false;
          leader[other] = vertex;
        }
      });
    }
  }
  // Equal points follow the first of them.
  leader = tabulate(mesh.vertex_count(), [&](Index vertex) { return leader[leader[vertex]]; });
}

}  // namespace

JoinedVertices join_vertices(const TriangleMesh& mesh, std::optional<double> tolerance) {
  JoinedVertices joined{tabulate(mesh.vertex_count(), [](Index vertex) { return vertex; }),
                        tolerance ? *tolerance : rounding_distance(mesh)};
  if (joined.tolerance < 0) {
    return joined;
  }
  const Flags used = used_vertices(mesh);
  join_equal_points(mesh, used, joined.leader);
  if (joined.tolerance > 0) {
    const Search search = tolerance ? Search{used, filled(used.size(), *tolerance)}
                                    : seam_search(mesh, joined.leader, joined.tolerance);
    if (any_set(search.seeks)) {
      join_near_points(mesh, used, search, joined.leader);
    }
  }
  return joined;
}

}  // namespace surfheat
