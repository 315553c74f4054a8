#include "mesh/repair/triangles.hpp"

#include <algorithm>
#include <utility>

#include "kernels/parallel.hpp"
#include "mesh/buckets.hpp"
#include "mesh/flags.hpp"

namespace surfheat {

Flags used_vertices(const TriangleMesh& mesh) {
  Flags used(mesh.points.size());
  parallel_for(mesh.triangle_count(), [&](Index triangle) {
    for (const Index vertex : mesh.triangles[triangle]) {
      set_shared(used[vertex]);
    }
  });
  return used;
}

Flags find_repeats(Index vertex_count, const std::vector<Triangle>& triangles) {
  Buckets<Index> by_lowest_vertex(vertex_count, count_of(triangles),
                                  [&](Index triangle, const auto& put) {
                                    const auto [a, b, c] = triangles[triangle];
                                    put(std::min({a, b, c}), triangle);
                                  });
  const auto upper_vertices = [&](Index triangle) {
    const auto [a, b, c] = triangles[triangle];
    return std::pair(std::clamp(c, std::min(a, b), std::max(a, b)), std::max({a, b, c}));
  };
  Flags repeats(triangles.size());
  parallel_for(vertex_count, [&](Index vertex) {
    const std::span<Index> bucket = by_lowest_vertex[vertex];
    std::ranges::sort(bucket, {},
                      [&](Index each) { return std::pair(upper_vertices(each), each); });
    for (std::size_t i = 1; i < bucket.size(); ++i) {
      repeats[bucket[i]] = upper_vertices(bucket[i]) == upper_vertices(bucket[i - 1]);
    }
  });
  return repeats;
}

}  // namespace surfheat
