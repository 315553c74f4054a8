#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/index.hpp"
#include "core/mirrored.hpp"

namespace surfheat {

/// Rows that are stored side by side: one GPU warp, or a few SIMD vectors.
inline constexpr Index slice_rows = 32;

/// Rows whose loads are evaluated together. Fields have room for whole tiles.
inline constexpr Index tile_rows = 4 * slice_rows;

constexpr Index whole_tiles(Index rows) {
  return (rows + tile_rows - 1) / tile_rows * tile_rows;
}

/// What the multigrid may know of rows that are voxels, or hang from one. No conductance is
/// negative, and a fixed row has one link.
struct VoxelRows {
  /// Linked rows lie in one cube of 2 voxels a side if their lowest three bits agree, and in one of
  /// 4 if the next three do.
  RawVector<std::uint8_t> colours;
  /// The lowest row of each row's connected part.
  RawVector<Index> lowest_rows;
};

/// The operator A of du/dt = A u, as the step kernels read it:
///
///     (A u)[i] = (1 / capacity[i]) * sum over neighbours j of conductance_ij * (u[j] - u[i]),
///
/// and zero on fixed rows.
///
/// Neighbours are in sliced ELL form. A slice is as wide as its row of highest valence, so there is
/// no cap on valence; shorter rows are filled with themselves, at zero conductance.
/// This is SELL-C-sigma: Kreutzer et al., SIAM Journal on Scientific Computing 36(5), 2014.
struct PackedOperator {
  /// Slice s owns the columns from `slice_starts[s]` up to `slice_starts[s + 1]`. The entry of
  /// column k for row i is at `k * slice_rows + i % slice_rows`.
  std::vector<Index> slice_starts;
  Mirrored<Index> neighbours;
  /// W/K, and symmetric.
  Mirrored<double> conductances;
  /// J/K for each row, and positive.
  Mirrored<double> capacity;
  /// For each row, its weight in means by area.
  Mirrored<double> area;
  /// The rows whose values are prescribed.
  std::vector<Index> fixed_rows;
  /// Several stages over a patch overlap so far in a volume that they cost more than they save.
  bool fills_a_volume = false;
  /// May be null.
  std::shared_ptr<const VoxelRows> voxels;

  Index rows() const { return count_of(capacity); }
  /// The rows, and those that fill the last slice.
  Index padded_rows() const { return (count_of(slice_starts) - 1) * slice_rows; }

  /// Where the row's `column`th entry is.
  Index entry_of(Index row, Index column) const {
    return (slice_starts[row / slice_rows] + column) * slice_rows + row % slice_rows;
  }

  /// Calls `visit(entry)` for each entry of the row that is not padding.
  template <class Visit>
  void for_each_entry(Index row, const Visit& visit) const {
    const Index slice = row / slice_rows;
    for (Index column = slice_starts[slice]; column < slice_starts[slice + 1]; ++column) {
      if (const Index entry = column * slice_rows + row % slice_rows; neighbours[entry] != row) {
        visit(entry);
      }
    }
  }
};

}  // namespace surfheat
