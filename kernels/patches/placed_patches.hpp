#pragma once

#include <memory>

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

/// The patches of a back end's operator. Null if they cannot gain on it.
template <class Executor, class Real>
std::shared_ptr<const Patches> patches_of(const DeviceState<Executor, Real>& state,
                                          const PatchBudget& budget, PatchCache* cache) {
  RawVector<Index> starts;
  RawVector<Index> neighbours;
  return patches_for(
      {state.rows,
       state.matrix.slice_starts.on_host(state.matrix.padded_rows / slice_rows + 1, starts),
       state.matrix.neighbours.on_host(state.entries, neighbours)},
      budget, cache);
}

/// Patches in a processor's memory, with a copy of the weights as they were when it was made.
template <class Executor, class Real>
class PlacedPatches {
  template <class T>
  using Buffer = typename Executor::template Buffer<T>;

 public:
  /// Both lists are on the processor, and as for CopyPatchWeights.
  PlacedPatches(DeviceState<Executor, Real>& state, const Patches& patches,
                const Real* conductances, const Real* inverse_capacity)
      : patches_(stored_as<Buffer<Patch>>(patches.patches)),
        member_rows_(stored_as<Buffer<Index>>(patches.member_rows)),
        member_slots_(stored_as<Buffer<Slot>>(patches.member_slots)),
        wide_starts_(stored_as<Buffer<Index>>(patches.wide_starts)),
        held_neighbours_(stored_as<Buffer<Slot>>(patches.held_neighbours)),
        wide_neighbours_(stored_as<Buffer<Slot>>(patches.wide_neighbours)),
        held_weights_(patches.held_neighbours.size()),
        wide_weights_(patches.wide_neighbours.size()),
        view_{count_of(patches.patches), patches.largest,         patches_.data(),
              member_rows_.data(),       member_slots_.data(),    wide_starts_.data(),
              held_neighbours_.data(),   wide_neighbours_.data(), held_weights_.data(),
              wide_weights_.data()} {
    state.executor.for_each(view_.count * view_.largest.slots,
                            functors::CopyPatchWeights<Real>{
                                view_, state.matrix.slice_starts.data(),
                                state.matrix.neighbours.data(), conductances, inverse_capacity});
    if constexpr (Executor::has_banks) {
      using Avoid = functors::AvoidBankConflicts<Real>;
      state.executor.for_each((count_of(patches.wide_starts) - 1) * Avoid::groups_per_slice,
                              Avoid{view_});
    }
  }

  const PatchView<Real>& view() const { return view_; }

 private:
  Buffer<Patch> patches_;
  Buffer<Index> member_rows_;
  Buffer<Slot> member_slots_;
  Buffer<Index> wide_starts_;
  Buffer<Slot> held_neighbours_;
  Buffer<Slot> wide_neighbours_;
  Buffer<Real> held_weights_;
  Buffer<Real> wide_weights_;
  PatchView<Real> view_;
};

}  // namespace surfheat
