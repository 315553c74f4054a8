#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "kernels/patches/placed_patches.hpp"

namespace surfheat {

/// Runs lists of stages in passes over patches, written once for both processors. It holds a copy
/// of the conductances as they were when it was made. Beyond what DeviceState asks, an Executor
/// supplies `patch_budget<Real>()`, `has_room_for(bytes)`, `has_banks` and `run_passes(view,
/// passes)`.
template <class Executor, class Real>
class PatchedStages {
  using State = DeviceState<Executor, Real>;

 public:
  /// Null if patches cannot gain on this operator, or do not fit in the processor's memory.
  static std::unique_ptr<PatchedStages> make(State& state, PatchCache* cache) {
    try {
      std::optional<Patches> patches =
          patches_of(state, state.executor.template patch_budget<Real>(), cache);
      auto stages = patches ? std::make_unique<PatchedStages>(state, std::move(*patches)) : nullptr;
      // For a few fields that the run may still need.
      const bool leaves_room = state.executor.has_room_for(4 * sizeof(Real) * state.rows);
      return leaves_room ? std::move(stages) : nullptr;
    } catch (const GpuOutOfMemory&) {
      return nullptr;
    }
  }

  PatchedStages(State& state, Patches patches)
      : state_(state),
        facts_(facts_of(patches, state.rows)),
        placed_(state, std::move(patches), state.matrix.conductances.data(),
                state.matrix.inverse_capacity.data()),
        spare_current_(state.make_field()),
        spare_previous_(state.make_field()) {}

  const PatchStatistics& facts() const { return facts_; }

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
      state_.executor.run_passes(placed_.view(), passes);
      if (passes.count % 2 == 1) {
        std::swap(current, spare_current_);
        std::swap(previous, spare_previous_);
      }
      first = end;
    }
  }

 private:
  static Real* data(const Field& field) { return State::array(field).data(); }

  static PatchStatistics facts_of(const Patches& patches, Index rows) {
    PatchStatistics facts{count_of(patches.patches), patches.depth};
    for (const Patch& patch : patches.patches) {
      const std::size_t columns = std::size_t{held_columns} * patch.slices + patch.wide_columns;
      facts.overlap += 1.0 * slice_rows * patch.slices / rows;
      facts.bytes += slice_rows * columns * (sizeof(Slot) + sizeof(Real)) +
                     patch.members * (sizeof(Index) + sizeof(Slot));
    }
    return facts;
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
  PatchStatistics facts_;
  PlacedPatches<Executor, Real> placed_;
  Field spare_current_;
  Field spare_previous_;
};

}  // namespace surfheat
