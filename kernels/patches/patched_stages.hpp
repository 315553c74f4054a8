#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "kernels/device_state.hpp"
#include "kernels/patches/banks.hpp"
#include "kernels/patches/kept_patches.hpp"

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

/// Runs lists of stages in passes over patches, written once for both processors. It holds a copy
/// of the conductances as they were when it was made. Beyond what DeviceState asks, an Executor
/// supplies `patch_budget<Real>()`, `has_room_for(bytes)`, `has_banks` and `run_passes(view,
/// passes)`.
template <class Executor, class Real>
class PatchedStages {
  using State = DeviceState<Executor, Real>;
  template <class T>
  using Buffer = typename Executor::template Buffer<T>;

 public:
  /// Null if patches cannot gain on this operator, or do not fit in the processor's memory.
  static std::unique_ptr<PatchedStages> make(State& state, KeptPatches* kept) {
    RawVector<Index> starts_copy;
    RawVector<Index> neighbours_copy;
    const Index slices = state.matrix.padded_rows / slice_rows;
    const Index* starts = state.matrix.slice_starts.on_host(slices + 1, starts_copy);
    const Index* neighbours =
        state.matrix.neighbours.on_host(std::size_t{slice_rows} * starts[slices], neighbours_copy);
    const std::shared_ptr<const Patches> patches = patches_for(
        {state.rows, starts, neighbours}, state.executor.template patch_budget<Real>(), kept);
    // Two fields of its own, and a few that the run may still need.
    const std::size_t field_bytes = 6 * sizeof(Real) * state.rows;
    if (!patches || !state.executor.has_room_for(bytes_of(*patches) + field_bytes)) {
      return nullptr;
    }
    return std::make_unique<PatchedStages>(state, *patches);
  }

  PatchedStages(State& state, const Patches& patches)
      : state_(state),
        facts_{count_of(patches.patches), patches.depth,
               static_cast<double>(patches.wide_starts.size() - 1) * slice_rows / state.rows,
               bytes_of(patches)},
        patches_(stored_as<Buffer<Patch>>(patches.patches)),
        member_rows_(stored_as<Buffer<Index>>(patches.member_rows)),
        member_slots_(stored_as<Buffer<Slot>>(patches.member_slots)),
        wide_starts_(stored_as<Buffer<Index>>(patches.wide_starts)),
        held_neighbours_(stored_as<Buffer<Slot>>(patches.held_neighbours)),
        wide_neighbours_(stored_as<Buffer<Slot>>(patches.wide_neighbours)),
        held_weights_(patches.held_neighbours.size()),
        wide_weights_(patches.wide_neighbours.size()),
        view_{facts_.count,
              patches.largest,
              patches_.data(),
              member_rows_.data(),
              member_slots_.data(),
              wide_starts_.data(),
              held_neighbours_.data(),
              wide_neighbours_.data(),
              held_weights_.data(),
              wide_weights_.data()},
        spare_current_(state.make_field()),
        spare_previous_(state.make_field()) {
    const auto& matrix = state.matrix;
    state.executor.for_each(view_.count * view_.largest.slots,
                            functors::CopyPatchWeights<Real>{
                                view_, matrix.slice_starts.data(), matrix.neighbours.data(),
                                matrix.conductances.data(), matrix.inverse_capacity.data()});
    if constexpr (Executor::has_banks) {
      using Avoid = functors::AvoidBankConflicts<Real>;
      state.executor.for_each((count_of(patches.wide_starts) - 1) * Avoid::groups_per_slice,
                              Avoid{view_});
    }
  }

  const PatchFacts& facts() const { return facts_; }

  /// As Backend::run_stages.
  void run(const std::vector<Stage>& stages, Field& current, Field& previous, const Field& forcing,
           const Field& sum) {
    const std::size_t passes_at_once = Passes<Real>::max_stages / facts_.depth;
    for (std::size_t first = 0; first < stages.size();) {
      const std::size_t end = std::min(stages.size(), first + passes_at_once * facts_.depth);
      Passes<Real> passes = split(stages.data() + first, static_cast<int>(end - first));
      passes.current[0] = data(current);
      passes.current[1] = data(spare_current_);
      passes.previous[0] = data(previous);
      passes.previous[1] = data(spare_previous_);
      choose_terms(passes, forcing, sum);
      state_.executor.run_passes(view_, passes);
      if (passes.count % 2 == 1) {
        std::swap(current, spare_current_);
        std::swap(previous, spare_previous_);
      }
      first = end;
    }
  }

 private:
  static Real* data(const Field& field) { return State::array(field).data(); }

  static std::size_t bytes_of(const Patches& patches) {
    return (patches.held_neighbours.size() + patches.wide_neighbours.size()) *
               (sizeof(Slot) + sizeof(Real)) +
           patches.member_rows.size() * (sizeof(Index) + sizeof(Slot));
  }

  /// Into the fewest passes, about equally long.
  Passes<Real> split(const Stage* stages, int count) const {
    Passes<Real> passes{};
    passes.count = (count + facts_.depth - 1) / facts_.depth;
    for (int pass = 0; pass <= passes.count; ++pass) {
      passes.starts[pass] = static_cast<std::uint8_t>(pass * count / passes.count);
    }
    std::transform(stages, stages + count, passes.stages,
                   [](const Stage& stage) { return stage.as<Real>(); });
    return passes;
  }

  void choose_terms(Passes<Real>& passes, const Field& forcing, const Field& sum) {
    const auto uses = [&](Real BasicStage<Real>::* term) {
      return std::any_of(passes.stages, passes.stages + passes.starts[passes.count],
                         [&](const BasicStage<Real>& stage) { return stage.*term != 0; });
    };
    passes.forcing = uses(&BasicStage<Real>::forcing) ? data(forcing) : nullptr;
    passes.sum = uses(&BasicStage<Real>::summed) ? data(sum) : nullptr;
    passes.loss = state_.matrix.has_loss ? state_.matrix.loss.data() : nullptr;
    if (passes.loss != nullptr || passes.sum != nullptr) {
      passes.terms = StageTerms::loaded;
    } else if (passes.forcing != nullptr || uses(&BasicStage<Real>::previous)) {
      passes.terms = StageTerms::recurrence;
    } else {
      passes.terms = StageTerms::euler;
    }
  }

  State& state_;
  PatchFacts facts_;
  Buffer<Patch> patches_;
  Buffer<Index> member_rows_;
  Buffer<Slot> member_slots_;
  Buffer<Index> wide_starts_;
  Buffer<Slot> held_neighbours_;
  Buffer<Slot> wide_neighbours_;
  Buffer<Real> held_weights_;
  Buffer<Real> wide_weights_;
  PatchView<Real> view_;
  Field spare_current_;
  Field spare_previous_;
};

}  // namespace surfheat
