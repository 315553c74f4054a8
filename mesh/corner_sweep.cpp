#include "mesh/corner_sweep.hpp"

#include <algorithm>

namespace surfheat {

CornerSweep::CornerSweep(const TriangleMesh& mesh)
    : mesh_(mesh), runs_(chunk_count(mesh.triangles.size())) {
  parallel_chunks(
      mesh.triangles.size(), default_chunk_size, [&](std::size_t begin, std::size_t end) {
        Run run{static_cast<Index>(begin), static_cast<Index>(end), mesh.vertex_count(), 0};
        for (std::size_t triangle = begin; triangle < end; ++triangle) {
          const auto [a, b, c] = mesh.triangles[triangle];
          run.lowest = std::min({run.lowest, a, b, c});
          run.highest = std::max({run.highest, a, b, c});
        }
        runs_[begin / default_chunk_size] = run;
      });
  std::size_t reach = 0;
  for (const Run& run : runs_) {
    reach += run.highest - run.lowest + 1;
  }
  // A run is read once for each block that it reaches into.
  block_size_ = std::max<std::size_t>(
      {mesh.points.size() / 128, 1U << 14U, reach / std::max<std::size_t>(runs_.size(), 1)});
}

}  // namespace surfheat
