#pragma once

#include <climits>

#include "kernels/patches/passes.hpp"

namespace surfheat::functors {

/// Reorders the entries within rows, for a GPU. Its shared memory has `banks` banks, each a value
/// wide, and serves one column of that many rows in as many cycles as the most slots that fall into
/// one bank. This takes one such group of rows.
template <class Real>
struct AvoidBankConflicts {
  static constexpr Index banks = 128 / sizeof(Real);
  static constexpr Index groups_per_slice = slice_rows / banks;
  /// Later columns are rare, and stay as they are.
  static constexpr Index most_columns = 8;

  PatchView<Real> view;

  // Column by column, each row takes the entry that adds least to its bank, and of those the one
  // whose bank has most still to place. A slot that another row already reads adds nothing. That
  // keeps the first columns clear, and gathers the conflicts in the last.
  SURFHEAT_HOST_DEVICE void operator()(Index group) const {
    const Index slice = group / groups_per_slice;
    const Index first_lane = group % groups_per_slice * banks;
    const Index width = view.width(slice) < most_columns ? view.width(slice) : most_columns;
    std::uint16_t unplaced[banks] = {};
    for (Index i = 0; i < width * banks; ++i) {
      ++unplaced[view.entry(slice, i / banks, first_lane + i % banks).neighbour % banks];
    }
    for (Index column = 0; column + 1 < width; ++column) {
      std::uint8_t loads[banks] = {};
      Slot last_read[banks] = {};
      const auto is_read = [&](Slot slot) {
        return loads[slot % banks] > 0 && last_read[slot % banks] == slot;
      };
      for (Index lane = first_lane; lane < first_lane + banks; ++lane) {
        Index best = column;
        int least = INT_MAX;
        for (Index choice = column; choice < width; ++choice) {
          const Slot slot = view.entry(slice, choice, lane).neighbour;
          const int load = is_read(slot) ? 0 : loads[slot % banks] + 1;
          if (const int cost = load * most_columns * banks - unplaced[slot % banks]; cost < least) {
            least = cost;
            best = choice;
          }
        }
        const Slot slot = move_to(column, best, slice, lane);
        if (!is_read(slot)) {
          ++loads[slot % banks];
        }
        last_read[slot % banks] = slot;
        --unplaced[slot % banks];
      }
    }
  }

  /// Swaps two entries of a row, and returns the neighbour that is then in `column`.
  SURFHEAT_HOST_DEVICE Slot move_to(Index column, Index from, Index slice, Index lane) const {
    const auto source = view.entry(slice, from, lane);
    const Slot neighbour = source.neighbour;
    if (from != column) {
      const auto target = view.entry(slice, column, lane);
      const Real weight = source.weight;
      source.neighbour = target.neighbour;
      source.weight = target.weight;
      target.neighbour = neighbour;
      target.weight = weight;
    }
    return neighbour;
  }
};

}  // namespace surfheat::functors
