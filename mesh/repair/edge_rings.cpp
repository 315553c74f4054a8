#include "mesh/repair/edge_rings.hpp"

#include <utility>

#include "kernels/parallel.hpp"
#include "mesh/buckets.hpp"

namespace surfheat {

EdgeRings::EdgeRings(Index vertex_count, const std::vector<Triangle>& triangles)
    : next_(3 * triangles.size()) {
  const Buckets<Index> by_lower_end(vertex_count, count_of(triangles),
                                    [&](Index triangle, const auto& put) {
                                      const auto [a, b, c] = triangles[triangle];
                                      put(std::min(b, c), 3 * triangle);
                                      put(std::min(c, a), 3 * triangle + 1);
                                      put(std::min(a, b), 3 * triangle + 2);
                                    });
  parallel_chunks(vertex_count, default_chunk_size, [&](std::size_t begin, std::size_t end) {
    std::vector<std::pair<Index, Index>> sides;  // The upper end, and the side.
    for (std::size_t vertex = begin; vertex < end; ++vertex) {
      sides.clear();
      for (const Index side : by_lower_end[static_cast<Index>(vertex)]) {
        sides.emplace_back(undirected(side_ends(triangles, side))[1], side);
      }
      std::ranges::sort(sides);
      for (std::size_t first = 0, i = 0; i < sides.size(); ++i) {
        const bool is_last = i + 1 == sides.size() || sides[i + 1].first != sides[i].first;
        next_[sides[i].second] = sides[is_last ? std::exchange(first, i + 1) : i + 1].second;
      }
    }
  });
}

}  // namespace surfheat
