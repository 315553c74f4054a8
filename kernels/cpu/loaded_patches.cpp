#include "kernels/cpu/loaded_patches.hpp"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

namespace surfheat::cpu {
namespace {

Index tiles_for(Index slices) {
  return whole_tiles(slices * slice_rows) / tile_rows;
}

/// A thread's copy of a patch's fields, by slot.
template <class Real>
struct Planes {
  /// Out of step with the pages, or loads from one plane would wait for stores to another.
  static constexpr std::size_t size = owned_flag + tile_rows + 448 / sizeof(Real);

  static Planes of_thread() {
    thread_local HostArray<Real> memory(9 * size);
    const auto plane = [](std::size_t index) { return memory.data() + index * size; };
    return {plane(0), plane(1), plane(2), plane(3), plane(4),
            plane(5), plane(6), plane(7), plane(8)};
  }

  Real* start;
  Real* start_rate;
  Real* change;
  Real* earlier_change;
  Real* potential;
  Real* next_potential;
  Real* rate;
  Real* error;
  Real* end;
};

/// From one list to another.
template <class Real>
using Copies = std::vector<std::pair<const Real*, Real*>>;

template <class Real>
void gather(const PatchView<Real>& view, Index index, const std::vector<Slot>& empty_slots,
            const Copies<Real>& copies) {
  const Index stepped = view.patches[index].slices * slice_rows;
  for (const auto& copy : copies) {
    const Real* field = copy.first;
    Real* plane = copy.second;
    for_each_member(view, index,
                    [=](Index row, Index slot, bool /*owns*/) { plane[slot] = field[row]; });
    // The outermost ring's slots follow the last slice, and so may lie in the last tile.
    for (const Slot slot : empty_slots) {
      plane[slot] = std::cmp_less(slot, stepped) ? plane[slot - 1] : plane[slot];
    }
  }
}

template <class Real>
void scatter(const PatchView<Real>& view, Index index, const Copies<Real>& copies) {
  for (const auto& copy : copies) {
    const Real* plane = copy.first;
    Real* field = copy.second;
    for_each_member(view, index, [=](Index row, Index slot, bool owns) {
      if (owns) {
        field[row] = plane[slot];
      }
    });
  }
}

}  // namespace

template <class Real>
std::unique_ptr<LoadedPatches<Real>> LoadedPatches<Real>::make(
    State& state, const HostArray<Real>& conductances, const std::vector<SlottedTerm>& terms,
    const RawVector<double>& stiffness, const TilesView& frame, PatchCache* cache) {
  std::optional<Patches> patches =
      patches_of(state, loaded_patch_budget(sizeof(Real), state.rows), cache);
  return patches ? std::make_unique<LoadedPatches>(state, std::move(*patches), conductances, terms,
                                                   stiffness, frame)
                 : nullptr;
}

// Fixed rows keep their weights, which give the watts through them.
template <class Real>
LoadedPatches<Real>::LoadedPatches(State& state, Patches patches,
                                   const HostArray<Real>& conductances,
                                   const std::vector<SlottedTerm>& terms,
                                   const RawVector<double>& stiffness, const TilesView& frame)
    : state_(state),
      depth_(patches.depth),
      placed_(state, std::move(patches), conductances.data(),
              tabulate(state.rows,
                       [&](Index row) { return static_cast<Real>(1 / state.capacity.data()[row]); })
                  .data()),
      tiles_(tile_patches(terms, stiffness, frame)) {}

template <class Real>
LoadedTiles<CpuExecutor> LoadedPatches<Real>::tile_patches(const std::vector<SlottedTerm>& terms,
                                                           const RawVector<double>& stiffness,
                                                           const TilesView& frame) {
  const PatchView<Real>& view = placed_.view();
  first_tiles_ = {0};
  for (Index index = 0; index < view.count; ++index) {
    first_tiles_.push_back(first_tiles_.back() + tiles_for(view.patches[index].slices));
  }
  empty_slots_.resize(view.count);
  RawVector<Index> rows = filled(std::size_t{tile_rows} * first_tiles_.back(), no_index);
  std::vector<std::uint8_t> is_owned(rows.size());
  const auto fill = [&](Index index) {
    const std::size_t first = std::size_t{tile_rows} * first_tiles_[index];
    const Index stepped = view.patches[index].slices * slice_rows;
    for_each_member(view, index, [&](Index row, Index slot, bool owns) {
      if (slot < stepped) {
        rows[first + slot] = row;
        is_owned[first + slot] = owns ? 1 : 0;
      }
    });
    for (Index slot = 0; slot < whole_tiles(stepped); ++slot) {
      if (rows[first + slot] == no_index) {
        rows[first + slot] = rows[first + slot - 1];
        empty_slots_[index].push_back(static_cast<Slot>(slot));
      }
    }
  };
  parallel_for(view.count, fill, 1);
  return {terms,
          rows,
          [&](std::size_t slot) { return is_owned[slot] != 0; },
          state_.capacity.data(),
          stiffness,
          frame};
}

template <class Real>
void LoadedPatches<Real>::run(const std::vector<TileStage<Real>>& stages,
                              const std::function<void()>& pause) {
  const int count = count_of(stages);
  const int passes = (count + depth_ - 1) / depth_;
  for (int pass = 0; pass < passes; ++pass) {
    if (pass + 1 < passes && !carried_[1][0]) {
      std::ranges::generate(carried_[1], [&] { return state_.make_field(); });
    }
    const int first = pass * count / passes;
    const int end = (pass + 1) * count / passes;
    parallel_for(
        placed_.view().count, [&](Index index) { run_patch(index, &stages[first], end - first); },
        1);
    if (pass + 1 < passes) {
      std::swap(carried_[0], carried_[1]);
      pause();
    }
  }
}

template <class Real>
void LoadedPatches<Real>::run_patch(Index index, const TileStage<Real>* stages, int count) {
  const PatchView<Real>& view = placed_.view();
  const Patch& patch = view.patches[index];
  const auto carried = [&](int side, Carried which) {
    return State::array(carried_[side][which]).data();
  };
  const std::span all(stages, count);
  const auto probe = std::ranges::find_if(
      all, [](const TileStage<Real>& stage) { return stage.error != nullptr; });
  const TileStage<Real>& last = all.back();

  Planes<Real> planes = Planes<Real>::of_thread();
  Copies<Real> inputs{{stages[0].start, planes.start}};
  if (stages[0].task != TileTask::rate) {
    inputs.push_back({stages[0].start_rate, planes.start_rate});
  }
  if (stages[0].task != TileTask::begin) {
    inputs.insert(inputs.end(), {{carried(0, last_change), planes.change},
                                 {carried(0, earlier_change), planes.earlier_change},
                                 {carried(0, potential), planes.potential}});
  }
  if (stages[0].task == TileTask::begin) {
    // A later pass may reach tiles that this one does not decide on.
    std::uint8_t* is_resting = tiles_.view().is_resting;
    std::fill(is_resting + first_tiles_[index], is_resting + first_tiles_[index + 1], 0);
  } else if (last.may_rest) {
    inputs.push_back({carried(0, potential), planes.next_potential});
  }
  gather(view, index, empty_slots_[index], inputs);
  if (probe != all.end() && !probe->starts_error) {
    // An earlier pass had a probe. Other patches overwrite their own rows of it in this one.
    for_each_member(view, index, [&](Index row, Index slot, bool owns) {
      planes.error[slot] = owns ? probe->error[row] : 0;
    });
  }

  for (int j = 0; j < count; ++j) {
    TileStage<Real> stage = stages[j];
    const auto plane_for = [](const Real* field, Real* plane) {
      return field != nullptr ? plane : nullptr;
    };
    stage.tiles = tiles_.view();
    stage.start = planes.start;
    stage.start_rate = plane_for(stage.start_rate, planes.start_rate);
    stage.change = stage.task != TileTask::begin ? planes.change : nullptr;
    stage.earlier_change = stage.coefficients.before_last != 0 ? planes.earlier_change : nullptr;
    stage.next_change = planes.earlier_change;
    stage.next_potential = planes.next_potential;
    stage.error = plane_for(stage.error, planes.error);
    stage.rate = plane_for(stage.rate, planes.rate);
    stage.end = plane_for(stage.end, planes.end);
    run_tiles(TileRun<Real>{first_tiles_[index], tiles_for(patch.slices_within[count - 1 - j]), 0,
                            planes.potential, patch.slices * slice_rows, nullptr, nullptr, &view,
                            patch.first_slice},
              stage);
    std::swap(planes.change, planes.earlier_change);
    std::swap(planes.potential, planes.next_potential);
  }

  Copies<Real> outputs{{planes.rate, last.rate}, {planes.end, last.end}};
  if (last.task != TileTask::rate) {
    outputs = {{planes.change, carried(1, last_change)},
               {planes.earlier_change, carried(1, earlier_change)},
               {planes.potential, carried(1, potential)}};
  }
  if (probe != all.end()) {
    outputs.push_back({planes.error, probe->error});
  }
  scatter(view, index, outputs);
}

template class LoadedPatches<float>;
template class LoadedPatches<double>;

}  // namespace surfheat::cpu
