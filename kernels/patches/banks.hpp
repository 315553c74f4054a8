#pragma once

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

  // Column by column, each row takes the entry that adds least to its bank. A slot that another row
  // already reads is free. That keeps the first columns clear, and gathers the conflicts in the
  // last.
  SURFHEAT_HOST_DEVICE void operator()(Index group) const {
    const Index slice = group / groups_per_slice;
    const Index first_lane = group % groups_per_slice * banks;
    const Index width = view.width(slice) < most_columns ? view.width(slice) : most_columns;
    for (Index column = 0; column + 1 < width; ++column) {
      std::uint8_t loads[banks] = {};
      Slot last_read[banks] = {};
      const auto cost_of = [&](Slot slot) {
        const int load = loads[slot % banks];
        return load > 0 && last_read[slot % banks] == slot ? 0 : load + 1;
      };
      for (Index lane = first_lane; lane < first_lane + banks; ++lane) {
        Index best = column;
        int least = banks + 1;
        for (Index choice = column; choice < width; ++choice) {
          if (const int cost = cost_of(view.entry(slice, choice, lane).neighbour); cost < least) {
            least = cost;
            best = choice;
          }
        }
        const Slot slot = move_to(column, best, slice, lane);
        if (least > 0) {
          ++loads[slot % banks];
        }
        last_read[slot % banks] = slot;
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
