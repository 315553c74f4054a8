#pragma once

#include "kernels/patches/passes.hpp"

namespace surfheat::cuda {

/// One block fills a multiprocessor's 64K registers, at 128 a thread.
inline constexpr int patch_threads = 512;
inline constexpr int patch_warps = patch_threads / slice_rows;

/// The slices whose held columns fit in a warp's registers, with enough left to step them.
template <class Real>
inline constexpr int slices_per_warp = sizeof(Real) == 8 ? 6 : 10;

/// Where things lie in a block's shared memory, in bytes. The two terms of the recurrence come
/// first, in a plane each.
struct PatchMemory {
  PatchMemory(const PatchExtent& largest, StageTerms terms, unsigned value_size) {
    const unsigned stepped_plane = largest.stepped_rows * value_size;
    take(largest.slots * value_size);
    second_term = take(largest.slots * value_size);
    forcing = take(terms != StageTerms::euler ? stepped_plane : 0);
    loss = take(terms == StageTerms::loaded ? stepped_plane : 0);
    sum = take(terms == StageTerms::loaded ? stepped_plane : 0);
    wide_weights = take(largest.wide_columns * slice_rows * value_size);
    wide_neighbours = take(largest.wide_columns * slice_rows * sizeof(Slot));
    wide_extents = take(largest.stepped_rows / slice_rows * sizeof(int2));
    slots_in_list = sizeof(Patch) + largest.slots * sizeof(Index);
    list_size = slots_in_list + largest.slots * sizeof(Slot);
    lists = take(2 * list_size);
  }

  unsigned size = 0;
  unsigned second_term;
  unsigned forcing;
  unsigned loss;
  unsigned sum;
  unsigned wide_weights;
  unsigned wide_neighbours;
  /// For each slice, its first wide column and the end of them, counted from the patch's first.
  unsigned wide_extents;
  /// Two, for this patch and the next. Each is a Patch, its members' rows, and their slots.
  unsigned lists;
  unsigned list_size;
  unsigned slots_in_list;

 private:
  unsigned take(std::size_t bytes) {
    const unsigned start = size;
    size += (bytes + 15) / 16 * 16;
    return start;
  }
};

}  // namespace surfheat::cuda
