#include "mesh/repair/join.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <tuple>
#include <utility>

#include "core/atomics.hpp"
#include "core/buckets.hpp"
#include "core/raw_vector.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/repair/edge_rings.hpp"
#include "mesh/repair/point_tree.hpp"
#include "mesh/repair/rounding.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat {
namespace {

/// Two vertices join if one of them seeks, and each is within the other's reach.
struct JoinSearch {
  BoolArray seeks;
  RawVector<double> reach;
};

/// The ends of the edges that have just one triangle, or only repeats of it.
BoolArray ends_of_open_edges(Index vertex_count, const RawVector<Triangle>& triangles) {
  // A side's upper end, and the corner that faces it.
  Buckets<IndexPair> by_lower_end(vertex_count, count_of(triangles), [&](Index i, const auto& put) {
    if (const auto [a, b, c] = triangles[i]; !repeats_a_vertex(triangles[i])) {
      put(std::min(b, c), {std::max(b, c), a});
      put(std::min(c, a), {std::max(c, a), b});
      put(std::min(a, b), {std::max(a, b), c});
    }
  });
  BoolArray ends(vertex_count);
  parallel_for(vertex_count, [&](Index vertex) {
    const std::span<IndexPair> sides = by_lower_end[vertex];
    std::sort(sides.begin(), sides.end());
    for (std::size_t first = 0, i = 0; i < sides.size(); ++i) {
      if (i + 1 == sides.size() || sides[i + 1].first != sides[i].first) {
        if (sides[std::exchange(first, i + 1)].second == sides[i].second) {
          set_shared(ends[vertex]);
          set_shared(ends[sides[i].first]);
        }
      }
    }
  });
  return ends;
}

/// Leaves real features alone, however small: only seams seek, and none reaches far along an edge,
/// or beyond `tolerance`. Each vertex counts as its `leader`.
JoinSearch seam_search(const TriangleMesh& mesh, const RawVector<Index>& leader, double tolerance) {
  constexpr double share_of_edge = 0.25;
  // An edge so much shorter than its triangle is itself a product of rounding, as at the pole of a
  // sphere whose meridians end at sin(pi) in float32.
  constexpr double negligible = 1e-5;

  const RawVector<Triangle> triangles = tabulate(mesh.triangle_count(), [&](Index triangle) {
    const auto [a, b, c] = mesh.triangles[triangle];
    return Triangle{leader[a], leader[b], leader[c]};
  });
  JoinSearch search{ends_of_open_edges(mesh.vertex_count(), triangles),
                    filled(leader.size(), tolerance)};
  parallel_for(count_of(triangles), [&](Index triangle) {
    const auto [a, b, c] = triangles[triangle];
    const std::array lengths = side_lengths({mesh.points[a], mesh.points[b], mesh.points[c]});
    for (int k = 0; k < 3; ++k) {
      if (share_of_edge * lengths[k] >= tolerance || repeats_a_vertex(triangles[triangle])) {
        continue;
      }
      for (const Index vertex : side_ends(triangles[triangle], k)) {
        if (lengths[k] < std::min(negligible * std::ranges::max(lengths), tolerance)) {
          set_shared(search.seeks[vertex]);
        } else {
          lower_shared(search.reach[vertex], share_of_edge * lengths[k]);
        }
      }
    }
  });
  return search;
}

/// The same for equal points.
std::uint64_t hash_of(const Vec3& point) {
  std::uint64_t hash = 0;
  for (const double coordinate : {point.x, point.y, point.z}) {
    hash ^= std::bit_cast<std::uint64_t>(coordinate + 0.0);  // The sum turns -0 into 0.
    hash = (hash ^ hash >> 32U) * 0x9e3779b97f4a7c15U;
  }
  return hash;
}

/// Equal points that triangles use follow the first of them.
void join_equal_points(const TriangleMesh& mesh, const BoolArray& used, RawVector<Index>& leader) {
  const Index count = mesh.vertex_count();
  // A second part of the hash, and the vertex. So few points need be looked up.
  Buckets<IndexPair> buckets(count, count, [&](Index vertex, const auto& put) {
    if (used[vertex]) {
      const std::uint64_t hash = hash_of(mesh.points[vertex]);
      put(static_cast<Index>((hash >> 32U) * count >> 32U),
          {static_cast<Index>(hash >> 16U & 0xffffffU), vertex});
    }
  });
  const auto place_of = [&](Index vertex) {
    const auto [x, y, z] = mesh.points[vertex];
    return std::tuple(x, y, z, vertex);
  };
  parallel_for(count, [&](Index key) {
    const std::span<IndexPair> bucket = buckets[key];
    std::ranges::sort(bucket, [&](const IndexPair& a, const IndexPair& b) {
      return a.first != b.first ? a.first < b.first : place_of(a.second) < place_of(b.second);
    });
    for (std::size_t i = 1; i < bucket.size(); ++i) {
      const auto [hash, vertex] = bucket[i];
      const auto [earlier_hash, earlier] = bucket[i - 1];
      if (hash == earlier_hash && mesh.points[vertex] == mesh.points[earlier]) {
        leader[vertex] = leader[earlier];
      }
    }
  });
}

/// The candidates that have another of `others` within their reach.
BoolArray near_to(const BoolArray& others, const BoolArray& candidates, const TriangleMesh& mesh,
                  const JoinSearch& search) {
  const PointTree tree(mesh.points, indices_of(others));
  return bools_where(mesh.vertex_count(), [&](Index vertex) {
    return candidates[vertex] && tree.any_within(mesh.points[vertex], search.reach[vertex],
                                                 [&](Index other) { return other != vertex; });
  });
}

void join_near_points(const TriangleMesh& mesh, const BoolArray& used, const JoinSearch& search,
                      RawVector<Index>& leader) {
  const BoolArray distinct =
      bools_where(mesh.vertex_count(), [&](Index i) { return used[i] && leader[i] == i; });
  // Joins depend on their order, so one thread makes them. All first find who may take part.
  BoolArray is_free = near_to(distinct && search.seeks, distinct, mesh, search);
  if (!any_true(is_free)) {
    return;
  }
  const BoolArray seekers = near_to(is_free, distinct && search.seeks, mesh, search);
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
  const BoolArray used = used_vertices(mesh);
  join_equal_points(mesh, used, joined.leader);
  if (joined.tolerance > 0) {
    const JoinSearch search = tolerance ? JoinSearch{used, filled(used.size(), *tolerance)}
                                        : seam_search(mesh, joined.leader, joined.tolerance);
    if (any_true(search.seeks)) {
      join_near_points(mesh, used, search, joined.leader);
    }
  }
  return joined;
}

}  // namespace surfheat
