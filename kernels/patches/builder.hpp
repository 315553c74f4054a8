#pragma once

#include <optional>

#include "kernels/patches/patches.hpp"
#include "kernels/patches/row_graph.hpp"

namespace surfheat {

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

  bool operator==(const PatchBudget&) const = default;
};

/// With the depth and the size that should step fastest. Returns nothing where rings grow so fast
/// that patches cannot gain, as around a vertex with thousands of neighbours. Whether it does is
/// the same for any number of workers. They are made on the graph's processor.
std::optional<Patches> build_patches(const RowGraph& graph, const PatchBudget& budget);

}  // namespace surfheat
