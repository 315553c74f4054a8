#pragma once

#include <optional>

#include "kernels/device_state.hpp"
#include "kernels/patches/banks.hpp"
#include "kernels/patches/patch_cache.hpp"

namespace surfheat {

namespace functors {

/// Takes one member of one patch: `largest.slots` calls for each patch in turn.
template <class Real>
struct CopyPatchWeights {
  PatchView<Real> view;
  const Index* slice_starts;
  const Index* neighbours;
  const Real* conductances;
  const Real* inverse_capacity;

  SURFHEAT_HOST_DEVICE void operator()(Index call) const {
    const Patch& patch = view.patches[call / view.largest.slots];
    const Index member = call % view.largest.slots;
    if (member >= patch.members) {
      return;
    }
    const Index slot = view.member_slots[patch.first_member + member] % owned_flag;
    if (slot >= patch.slices * slice_rows) {
      return;
    }
    const Index row = view.member_rows[patch.first_member + member];
    const Index end = slice_starts[row / slice_rows + 1] * slice_rows;
    Index column = 0;
    for (Index entry = slice_starts[row / slice_rows] * slice_rows + row % slice_rows; entry < end;
         entry += slice_rows) {
      if (neighbours[entry] != row) {
        view.entry(patch.first_slice + slot / slice_rows, column++, slot % slice_rows).weight =
            inverse_capacity[row] * conductances[entry];
      }
    }
  }
};

}  // namespace functors

/// The patches of a back end's operator, unless they cannot gain on it. `cache` may be null.
template <class Executor, class Real>
std::optional<Patches> patches_of(const DeviceState<Executor, Real>& state,
                                  const PatchBudget& budget, PatchCache* cache) {
  const RowGraph graph{state.rows, state.matrix.slice_starts.data(), state.matrix.neighbours.data(),
                       Executor::processor()};
  if (cache != nullptr) {
    return cache->get(graph, budget);
  }
  return build_patches(graph, budget);
}

/// Patches in a processor's memory, with a copy of the weights as they were when it was made.
template <class Executor, class Real>
class PlacedPatches {
  template <class T>
  using Buffer = typename Executor::template Buffer<T>;

 public:
  /// Both lists are on the processor, and as for CopyPatchWeights.
  PlacedPatches(DeviceState<Executor, Real>& state, Patches patches, const Real* conductances,
                const Real* inverse_capacity)
      : patches_(std::move(patches)),
        held_weights_(patches_.held_neighbours.size()),
        wide_weights_(patches_.wide_neighbours.size()),
        view_{count_of(patches_.patches),
              patches_.largest,
              patches_.patches.edit_on(Executor::processor()),
              patches_.member_rows.edit_on(Executor::processor()),
              patches_.member_slots.edit_on(Executor::processor()),
              patches_.wide_starts.edit_on(Executor::processor()),
              patches_.held_neighbours.edit_on(Executor::processor()),
              patches_.wide_neighbours.edit_on(Executor::processor()),
              held_weights_.data(),
              wide_weights_.data()} {
    state.executor.for_each(view_.count * view_.largest.slots,
                            functors::CopyPatchWeights<Real>{
                                view_, state.matrix.slice_starts.data(),
                                state.matrix.neighbours.data(), conductances, inverse_capacity});
    if constexpr (Executor::has_banks) {
      using Avoid = functors::AvoidBankConflicts<Real>;
      state.executor.for_each((count_of(patches_.wide_starts) - 1) * Avoid::groups_per_slice,
                              Avoid{view_});
    }
  }

  const PatchView<Real>& view() const { return view_; }

 private:
  Patches patches_;
  Buffer<Real> held_weights_;
  Buffer<Real> wide_weights_;
  PatchView<Real> view_;
};

}  // namespace surfheat
