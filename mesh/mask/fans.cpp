#include "mesh/mask/fans.hpp"

#include <algorithm>

#include "kernels/parallel.hpp"

namespace surfheat {
namespace {

/// Consecutive triangles, and the range of the vertices that they use.
struct Run {
  std::span<const Triangle> triangles;
  Index lowest = 0;
  Index highest = 0;
};

std::vector<Run> split_into_runs(const TriangleMesh& mesh) {
  std::vector<Run> runs(mesh.triangles.size() / default_chunk_size + 1);
  parallel_chunks(
      mesh.triangles.size(), default_chunk_size, [&](std::size_t begin, std::size_t end) {
        Run run{std::span(mesh.triangles).subspan(begin, end - begin), mesh.vertex_count(), 0};
        for (const auto& [a, b, c] : run.triangles) {
          run.lowest = std::min({run.lowest, a, b, c});
          run.highest = std::max({run.highest, a, b, c});
        }
        runs[begin / default_chunk_size] = run;
      });
  return runs;
}

/// The fans of `count` vertices, from `first` on.
Buckets<Edge> collect_fans(std::vector<Run> runs, Index first, Index count) {
  std::erase_if(runs,
                [&](const Run& run) { return run.highest < first || run.lowest >= first + count; });
  return Buckets<Edge>(count, [&](const auto& put) {
    const auto put_if_ours = [&](Index vertex, const Edge& far_edge) {
      if (vertex >= first && vertex < first + count) {
        put(vertex - first, far_edge);
      }
    };
    for (const Run& run : runs) {
      for (const auto& [a, b, c] : run.triangles) {
        put_if_ours(a, {b, c});
        put_if_ours(b, {c, a});
        put_if_ours(c, {a, b});
      }
    }
  });
}

}  // namespace

Fans::Fans(const TriangleMesh& mesh) : blocks_(mesh.vertex_count() / block_size + 1) {
  const std::vector<Run> runs = split_into_runs(mesh);
  const auto fill_block = [&](Index block) {
    const Index first = block * block_size;
    blocks_[block] = collect_fans(runs, first, std::min(block_size, mesh.vertex_count() - first));
  };
  parallel_for(count_of(blocks_), fill_block, 1);
}

}  // namespace surfheat
