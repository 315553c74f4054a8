#pragma once

#include <vector>

#include "core/parallel.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// Visits a mesh's corners in parallel, so that sums at its vertices need no sort and no lock. It
/// is quick where triangles that are near in the list use vertices that are near in theirs, as in a
/// mask's surface. On any other mesh it takes one thread.
class CornerSweep {
 public:
  /// `mesh` must outlive it.
  explicit CornerSweep(const TriangleMesh& mesh);

  /// Calls `visit(vertex, triangle, corner)`. One thread has all of a vertex's, in their order.
  template <class Visit>
  void for_each(const Visit& visit) const {
    parallel_chunks(mesh_.points.size(), block_size_, [&](std::size_t begin, std::size_t end) {
      const auto first = static_cast<Index>(begin);
      const auto last = static_cast<Index>(end);
      for (const Run& run : runs_) {
        if (run.highest >= first && run.lowest < last) {
          visit_run(run, first, last, visit);
        }
      }
    });
  }

 private:
  /// Consecutive triangles, and the range of the vertices that they use.
  struct Run {
    Index first = 0;
    Index end = 0;
    Index lowest = 0;
    Index highest = 0;
  };

  template <class Visit>
  void visit_run(const Run run, Index begin, Index end, const Visit& visit) const {
    for (Index triangle = run.first; triangle < run.end; ++triangle) {
      const Triangle corners = mesh_.triangles[triangle];
      for (int corner = 0; corner < 3; ++corner) {
        if (corners[corner] >= begin && corners[corner] < end) {
          visit(corners[corner], triangle, corner);
        }
      }
    }
  }

  const TriangleMesh& mesh_;
  std::vector<Run> runs_;
  /// In vertices.
  std::size_t block_size_ = 0;
};

}  // namespace surfheat
