#pragma once

#include <cstdint>

#include "core/host_device.hpp"
#include "kernels/packed_operator.hpp"

namespace surfheat {

/// The most stages that one pass over the patches can take.
inline constexpr int max_patch_depth = 18;

/// Every slice of a patch has at least these columns, which a GPU thread keeps in registers. Six is
/// the mean valence of a triangle mesh.
inline constexpr Index held_columns = 6;
inline constexpr Index held_entries = held_columns * slice_rows;

/// A row's place in one patch's copy of the fields.
using Slot = std::uint16_t;
/// Set in the slot of a member whose result this patch writes.
inline constexpr Slot owned_flag = 0x8000;

/// Lets a GPU copy a patch's members 16 bytes at a time.
inline constexpr Index member_alignment = 8;

/// The rows that a patch owns, and the `depth` rings of neighbours around them. From their values
/// it takes `depth` stages on its own. Each stage leaves one more ring stale, from the outside in,
/// and the owned rows, ring 0, are still right after the last.
///
/// The rows of rings 0 to `depth - 1` are stepped, and fill the first slots, slice by slice. The
/// outermost ring is only read, and its slots follow.
/// After the matrix powers kernel of Demmel et al., "Avoiding Communication in Sparse Matrix
/// Computations", 2008.
struct alignas(16) Patch {
  /// A multiple of `member_alignment`.
  Index first_member = 0;
  Index members = 0;
  Index first_slice = 0;
  Index slices = 0;
  Index first_wide_column = 0;
  Index wide_columns = 0;
  /// For each ring, how many of the first slices hold that ring and those within it.
  Index slices_within[max_patch_depth] = {};

  bool operator==(const Patch&) const = default;
};

/// The most of each that any patch has. Rows and slots are in whole slices.
struct PatchExtent {
  Index stepped_rows = 0;
  Index slots = 0;
  Index wide_columns = 0;

  bool operator==(const PatchExtent&) const = default;
};

/// Patches that own each row of an operator once. They hold its pattern, but not its weights. A
/// row's entries are those of the operator in turn, less those that are the row itself; then the
/// row itself, up to the width of its slice. The lists may have unused room after a patch.
struct Patches {
  int depth = 0;
  PatchExtent largest;
  Mirrored<Patch> patches;
  /// Each patch's members by rising row, so that it reads and writes the fields in runs.
  Mirrored<Index> member_rows;
  Mirrored<Slot> member_slots;
  /// `held_entries` for each slice of each patch in turn, at `paired_place`.
  Mirrored<Slot> held_neighbours;
  /// The other columns: slice s has those from `wide_starts[s]` up to `wide_starts[s + 1]`.
  Mirrored<Slot> wide_neighbours;
  Mirrored<Index> wide_starts;
};

/// Where a held neighbour lies in its slice: in pairs, so that one 32-bit load brings two.
SURFHEAT_HOST_DEVICE constexpr Index paired_place(Index column, Index lane) {
  return (column / 2 * slice_rows + lane) * 2 + column % 2;
}

}  // namespace surfheat
