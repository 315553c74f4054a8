#include "mesh/repair/seams.hpp"

#include <algorithm>
#include <utility>

#include "mesh/buckets.hpp"
#include "mesh/flags.hpp"
#include "mesh/repair/edge_rings.hpp"
#include "mesh/repair/index_pair.hpp"
#include "mesh/shared_minimum.hpp"

namespace surfheat {
namespace {

/// The ends of the edges that have just one triangle, or only repeats of it.
Flags ends_of_open_edges(Index vertex_count, const RawVector<Triangle>& triangles) {
  // A side's upper end, and the corner that faces it.
  Buckets<IndexPair> by_lower_end(vertex_count, count_of(triangles), [&](Index i, const auto& put) {
    if (const auto [a, b, c] = triangles[i]; !repeats_a_vertex(triangles[i])) {
      put(std::min(b, c), {std::max(b, c), a});
      put(std::min(c, a), {std::max(c, a), b});
      put(std::min(a, b), {std::max(a, b), c});
    }
  });
  Flags ends(vertex_count);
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

}  // namespace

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

}  // namespace surfheat
