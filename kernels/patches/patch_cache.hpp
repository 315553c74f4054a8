#pragma once

#include <optional>

#include "kernels/patches/builder.hpp"

namespace surfheat {

/// The patches last built, for runs that differ in their weights but not in their pattern.
class PatchCache {
 public:
  /// As `build_patches`. It builds only if the graph or the budget differs from the last.
  const std::optional<Patches>& get(const RowGraph& graph, const PatchBudget& budget);

 private:
  Index rows_ = no_index;
  RawVector<Index> slice_starts_;
  RawVector<Index> neighbours_;
  PatchBudget budget_;
  std::optional<Patches> patches_;
};

}  // namespace surfheat
