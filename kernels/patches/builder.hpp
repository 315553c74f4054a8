#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "kernels/patches/patches.hpp"

namespace surfheat {

/// The pattern of a PackedOperator, in host memory.
struct RowGraph {
  Index rows = 0;
  const Index* slice_starts = nullptr;
  const Index* neighbours = nullptr;
};

/// How large a patch may be.
struct PatchSize {
  /// At least 2.
  int depth = 0;
  /// Of the rings that are stepped. Patches keep to this, but around a vertex of high valence.
  Index stepped_rows = 0;
  /// What none exceeds: a multiple of `slice_rows`.
  Index most_stepped_rows = 0;
  /// The same for all rings: above `most_stepped_rows`, and at most `owned_flag`.
  Index slots = 0;
};

/// What a processor has room for, and what its work costs, in units of one stage of one row.
struct PatchBudget {
  Index stepped_rows = 0;
  Index slots = 0;
  /// Patches that are worked on side by side.
  Index workers = 1;
  /// Reading a stepped row's weights and values.
  double row_load = 0;
  /// The same where each worker has one patch, which stays with it from pass to pass.
  double resident_row_load = 0;
  double patch_start = 0;
  double stage_start = 0;
  double pass_start = 0;
  /// The share of the stages' time in which the next patch is being loaded anyway.
  double hidden_share = 0;
};

/// The rows that each patch owns.
using Partition = std::vector<std::vector<Index>>;

/// Splits the rows into round, full patches, the same on any number of threads. Returns nothing if
/// some row's own rings outgrow a patch.
std::optional<Partition> partition_rows(const RowGraph& graph, const PatchSize& size);

Patches lay_out_patches(const RowGraph& graph, const Partition& partition, int depth);

/// With the depth and the size that should step fastest. Returns nothing where rings grow so fast
/// that patches cannot gain, as around a vertex with thousands of neighbours. Whether it does is
/// the same for any number of workers.
std::optional<Patches> build_patches(const RowGraph& graph, const PatchBudget& budget);

}  // namespace surfheat
