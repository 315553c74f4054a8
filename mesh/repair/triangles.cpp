#include "mesh/repair/triangles.hpp"

#include <algorithm>
#include <utility>

#include "core/buckets.hpp"
#include "core/parallel.hpp"
#include "mesh/bool_array.hpp"

namespace surfheat {

void renumber_corners(std::vector<Triangle>& triangles, std::span<const Index> new_vertex) {
  parallel_for(triangles.size(), [&](std::size_t triangle) {
    for (Index& vertex : triangles[triangle]) {
      vertex = new_vertex[vertex];
    }
  });
}

BoolArray used_vertices(const TriangleMesh& mesh) {
  BoolArray used(mesh.points.size());
  parallel_for(mesh.triangle_count(), [&](Index triangle) {
    for (const Index vertex : mesh.triangles[triangle]) {
      set_shared(used[vertex]);
    }
  });
  return used;
}

BoolArray find_repeats(Index vertex_count, const std::vector<Triangle>& triangles) {
  struct Rest {
    IndexPair upper_vertices;
    Index triangle = 0;
  };
  Buckets<Rest> by_lowest_vertex(vertex_count, count_of(triangles), [&](Index i, const auto& put) {
    const auto [a, b, c] = triangles[i];
    const Index lower = std::min(a, b);
    const Index higher = std::max(a, b);
    put(std::min(lower, c), {{std::clamp(c, lower, higher), std::max(higher, c)}, i});
  });
  BoolArray repeats(triangles.size());
  parallel_for(vertex_count, [&](Index vertex) {
    const std::span<Rest> bucket = by_lowest_vertex[vertex];
    std::ranges::sort(bucket, {}, [](const Rest& each) {
      return std::pair(each.upper_vertices.both(), each.triangle);
    });
    for (std::size_t i = 1; i < bucket.size(); ++i) {
      if (bucket[i].upper_vertices.both() == bucket[i - 1].upper_vertices.both()) {
        repeats[bucket[i].triangle] = true;
      }
    }
  });
  return repeats;
}

}  // namespace surfheat
