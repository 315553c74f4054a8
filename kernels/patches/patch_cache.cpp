#include "kernels/patches/patch_cache.hpp"

namespace surfheat {

const std::optional<Patches>& PatchCache::get(const RowGraph& graph, const PatchBudget& budget) {
  RawVector<Index> starts =
      fetched(graph.processor, graph.slice_starts, chunk_count(graph.rows, slice_rows) + 1);
  RawVector<Index> neighbours =
      fetched(graph.processor, graph.neighbours, std::size_t{slice_rows} * starts.back());
  if (graph.rows != rows_ || budget != budget_ || starts != slice_starts_ ||
      neighbours != neighbours_) {
    *this = {};
    // A copy lies on the host, and so takes none of a GPU's memory from the runs.
    const std::optional<Patches> built = build_patches(graph, budget);
    patches_ = built;
    rows_ = graph.rows;
    slice_starts_ = std::move(starts);
    neighbours_ = std::move(neighbours);
    budget_ = budget;
  }
  return patches_;
}

}  // namespace surfheat
