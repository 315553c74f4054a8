#pragma once

#include <memory>
#include <vector>

#include "kernels/patches/builder.hpp"

namespace surfheat {

/// The patches last built, for runs that differ in their weights but not in their pattern.
class PatchCache {
 public:
  /// As `build_patches`, with null for nothing. It builds only if the graph or the budget differs
  /// from the last.
  std::shared_ptr<const Patches> get(const RowGraph& graph, const PatchBudget& budget);

 private:
  Index rows_ = no_index;
  std::vector<Index> slice_starts_;
  std::vector<Index> neighbours_;
  PatchBudget budget_;
  std::shared_ptr<const Patches> patches_;
};

/// From `cache`, unless that is null.
std::shared_ptr<const Patches> patches_for(const RowGraph& graph, const PatchBudget& budget,
                                           PatchCache* cache);

}  // namespace surfheat
