#include "mesh/repair/join.hpp"

#include <bit>
#include <cstdint>
#include <tuple>

#include "mesh/buckets.hpp"
#include "mesh/flags.hpp"
#include "mesh/repair/index_pair.hpp"
#include "mesh/repair/point_tree.hpp"
#include "mesh/repair/rounding.hpp"
#include "mesh/repair/seams.hpp"

namespace surfheat {
namespace {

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
void join_equal_points(const TriangleMesh& mesh, const Flags& used, RawVector<Index>& leader) {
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
Flags near_to(const Flags& others, const Flags& candidates, const TriangleMesh& mesh,
              const JoinSearch& search) {
  const PointTree tree(mesh.points, indices_of(others));
  return flags_where(mesh.vertex_count(), [&](Index vertex) {
    return candidates[vertex] && tree.any_within(mesh.points[vertex], search.reach[vertex],
                                                 [&](Index other) { return other != vertex; });
  });
}

void join_near_points(const TriangleMesh& mesh, const Flags& used, const JoinSearch& search,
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
    const JoinSearch search = tolerance ? JoinSearch{used, filled(used.size(), *tolerance)}
                                        : seam_search(mesh, joined.leader, joined.tolerance);
    if (any_set(search.seeks)) {
      join_near_points(mesh, used, search, joined.leader);
    }
  }
  return joined;
}

}  // namespace surfheat
