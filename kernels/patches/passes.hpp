#pragma once

#include "kernels/patches/patches.hpp"
#include "kernels/stage.hpp"

namespace surfheat {

/// Patches in a processor's memory, with their weights.
template <class Real>
struct PatchView {
  /// One entry of one row.
  struct Entry {
    Slot& neighbour;
    Real& weight;
  };

  SURFHEAT_HOST_DEVICE Index width(Index slice) const {
    return held_columns + wide_starts[slice + 1] - wide_starts[slice];
  }

  SURFHEAT_HOST_DEVICE Entry entry(Index slice, Index column, Index lane) const {
    if (column < held_columns) {
      const std::size_t first = std::size_t{held_entries} * slice;
      return {held_neighbours[first + paired_place(column, lane)],
              held_weights[first + std::size_t{slice_rows} * column + lane]};
    }
    const std::size_t place =
        std::size_t{slice_rows} * (wide_starts[slice] + column - held_columns) + lane;
    return {wide_neighbours[place], wide_weights[place]};
  }

  Index count;
  PatchExtent largest;
  const Patch* patches;
  const Index* member_rows;
  const Slot* member_slots;
  const Index* wide_starts;
  Slot* held_neighbours;
  Slot* wide_neighbours;
  /// Conductance over capacity, column by column. Zero on fixed rows.
  Real* held_weights;
  Real* wide_weights;
};

/// Which terms of a Stage a kernel computes. Each has those before it.
enum class StageTerms {
  /// `current` and `applied`.
  euler,
  /// `previous` and `forcing`.
  recurrence,
  /// The loss, and `summed`.
  loaded
};

/// Stages, in passes over the patches. It is small enough to be a CUDA kernel's argument.
template <class Real>
struct Passes {
  static constexpr int max_stages = 4 * max_patch_depth;

  /// Whether a pass needs the term before the current one. The caller, who follows the last, does.
  SURFHEAT_HOST_DEVICE bool reads_previous(int pass) const {
    return pass == count || stages[starts[pass]].previous != 0;
  }

  int count;
  /// Pass p has the stages from `starts[p]` up to `starts[p + 1]`, no more than the patches' depth.
  std::uint8_t starts[max_stages + 1];
  BasicStage<Real> stages[max_stages];
  StageTerms terms;
  /// Pass p reads the fields at p % 2 and writes the others, since patches read each other's rows.
  Real* current[2];
  Real* previous[2];
  /// Each is null if no stage uses it.
  const Real* forcing;
  const Real* loss;
  Real* sum;
};

}  // namespace surfheat
