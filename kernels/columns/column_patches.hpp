#pragma once

#include <optional>

#include "kernels/columns/interleaved_stage.hpp"
#include "kernels/packed_operator.hpp"

namespace surfheat {

/// The stages of a pass. On an H100, 2 and 3 were slower.
inline constexpr int column_depth = 4;

/// As a Patch, but with its members ring by ring, and its rows compressed: the threads of a row
/// take different columns, so slices would gain nothing.
struct ColumnPatch {
  Index first_member = 0;
  /// For each ring, how many members lie in it and those within it.
  Index within[column_depth + 1] = {};
};

/// Patches that own each row of an operator once, with their weights.
struct ColumnPatches {
  std::vector<ColumnPatch> patches;
  RawVector<Index> member_rows;
  /// Member i has the links from `link_starts[i]` up to `link_starts[i + 1]`, in the operator's
  /// order. Those of the outermost ring have none.
  RawVector<Index> link_starts;
  /// A neighbour is given by its place among the patch's members.
  RawVector<Link<double>> links;
};

/// Each steps at most `stepped_rows`, and has at most `members`. Nothing where the rings would
/// outweigh the gain, as around a vertex of very high valence.
std::optional<ColumnPatches> build_column_patches(const PackedOperator& packed, Index stepped_rows,
                                                  Index members);

}  // namespace surfheat
