#include "mesh/repair/edge_rings.hpp"

#include <utility>

#include "core/buckets.hpp"
#include "core/parallel.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat {

EdgeRings::EdgeRings(Index vertex_count, const std::vector<Triangle>& triangles) {
  // A side's upper end, and the side.
  Buckets<IndexPair> by_lower_end(vertex_count, count_of(triangles), [&](Index i, const auto& put) {
    const auto [a, b, c] = triangles[i];
    put(std::min(b, c), {std::max(b, c), 3 * i});
    put(std::min(c, a), {std::max(c, a), 3 * i + 1});
    put(std::min(a, b), {std::max(a, b), 3 * i + 2});
  });
  next_.resize(3 * triangles.size());
  parallel_for(vertex_count, [&](Index vertex) {
    const std::span<IndexPair> sides = by_lower_end[vertex];
    std::sort(sides.begin(), sides.end());
    for (std::size_t first = 0, i = 0; i < sides.size(); ++i) {
      const bool is_last = i + 1 == sides.size() || sides[i + 1].first != sides[i].first;
      next_[sides[i].second] = sides[is_last ? std::exchange(first, i + 1) : i + 1].second;
    }
  });
}

}  // namespace surfheat
