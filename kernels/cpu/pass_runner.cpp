#include "kernels/cpu/pass_runner.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/raw_vector.hpp"
#include "kernels/cpu/flush_subnormals.hpp"
#include "kernels/cpu/patch_budget.hpp"

namespace surfheat::cpu {
namespace {

template <class Real>
Real* at(std::optional<HostArray<Real>>& field, Index place) {
  return field ? field->data() + place : nullptr;
}

/// Room for the two terms of any patch.
template <class Real>
std::pair<Real*, Real*> planes_of_thread() {
  // Half a page out of step, or loads from one would wait for stores to the other.
  constexpr std::size_t second = owned_flag + 2048 / sizeof(Real);
  thread_local HostArray<Real> planes(second + owned_flag);
  return {planes.data(), planes.data() + second};
}

}  // namespace

template <class Real>
PassRunner<Real>::PassRunner(const PatchView<Real>& view, Gather method)
    : view_(view),
      method_(method),
      // A thread with several patches mostly takes them in turn. The next must not evict this one.
      prefetches_(view.count > 2 * thread_count() && !patches_fit_own_cache()),
      kept_starts_{0},
      halos_(view.count) {
  Index rows = 0;
  for (Index index = 0; index < view.count; ++index) {
    const Patch& patch = view.patches[index];
    kept_starts_.push_back(kept_starts_.back() + slice_rows * patch.slices_within[0]);
    rows = std::max(rows, view.member_rows[patch.first_member + patch.members - 1] + 1);
  }

  RawVector<Index> kept_at(rows);
  const auto place_owned = [&](Index index) {
    std::size_t halo_rows = 0;
    for_each_member(view, index, [&](Index row, Index slot, bool is_owned) {
      if (is_owned) {
        kept_at[row] = kept_starts_[index] + slot;
      } else {
        ++halo_rows;
      }
    });
    halos_[index].reserve(halo_rows);
  };
  const auto list_halo = [&](Index index) {
    for_each_member(view, index, [&](Index row, Index slot, bool is_owned) {
      if (!is_owned) {
        halos_[index].push_back({kept_at[row], slot});
      }
    });
    std::ranges::sort(halos_[index], {}, &HaloRow::kept_at);
  };
  parallel_for(view.count, place_owned, 1);
  parallel_for(view.count, list_halo, 1);
}

template <class Real>
void PassRunner<Real>::run(const Passes<Real>& passes) {
  make_room(passes);
  for (int pass = 0; pass < passes.count; ++pass) {
    parallel_for(view_.count, [&](Index index) { run_patch(index, passes, pass); }, 1);
  }
}

template <class Real>
void PassRunner<Real>::make_room(const Passes<Real>& passes) {
  const auto provide = [](std::optional<HostArray<Real>>& field, bool is_used, Index size) {
    if (is_used && !field) {
      field.emplace(size);
    }
  };
  const Index kept = kept_starts_.back();
  const Patch& last = view_.patches[view_.count - 1];
  const Index stepped = slice_rows * (last.first_slice + last.slices);
  const bool is_euler = passes.terms == StageTerms::euler;
  for (int pass = 1; pass < std::min(passes.count, 3); ++pass) {
    provide(current_[pass % 2], true, kept);
    provide(previous_[pass % 2], !is_euler, kept);
  }
  provide(sum_, passes.sum != nullptr, kept);
  provide(forcing_, !is_euler, stepped);
  provide(loss_, passes.terms == StageTerms::loaded, stepped);
}

template <class Real>
void PassRunner<Real>::run_patch(Index index, const Passes<Real>& passes, int pass) {
  [[maybe_unused]] const FlushSubnormals flush;
  const Patch& patch = view_.patches[index];
  const Index kept_start = kept_starts_[index];
  auto [current, previous] = planes_of_thread<Real>();
  if (pass == 0) {
    read_fields(index, passes, current, previous);
  } else {
    read_kept(index, passes, pass, current, previous);
  }

  const int stages = passes.starts[pass + 1] - passes.starts[pass];
  Prefetcher prefetcher;
  if (prefetches_ && index + 1 < view_.count) {
    prefetcher = prefetcher_of(index + 1, passes, pass);
    prefetcher.spread_over(std::reduce(patch.slices_within, patch.slices_within + stages));
  }
  const bool is_last_pass = pass + 1 == passes.count;
  for (int stage = 0; stage < stages; ++stage) {
    const int rings = stages - 1 - stage;
    const PatchStage<Real> work{
        .stage = passes.stages[passes.starts[pass] + stage],
        .terms = passes.terms,
        .first_slice = patch.first_slice,
        .slices = patch.slices_within[rings],
        .summed_slices = passes.sum != nullptr ? patch.slices_within[0] : 0,
        .current = current,
        .previous = previous,
        .forcing = at(forcing_, slice_rows * patch.first_slice),
        .loss = at(loss_, slice_rows * patch.first_slice),
        .next = rings > 0 || is_last_pass ? previous : at(current_[1 - pass % 2], kept_start),
        .sum = at(sum_, kept_start)};
    step_patch(view_, work, method_, prefetcher);
    std::swap(current, previous);
  }

  if (is_last_pass) {
    write_fields(index, passes, current, previous);
  } else if (passes.terms != StageTerms::euler) {
    std::copy_n(previous, kept_starts_[index + 1] - kept_start,
                at(previous_[1 - pass % 2], kept_start));
  }
}

template <class Real>
Prefetcher PassRunner<Real>::prefetcher_of(Index index, const Passes<Real>& passes, int pass) {
  const Patch& patch = view_.patches[index];
  Prefetcher prefetcher;
  const auto add_columns = [&](const auto* entries, std::size_t first, std::size_t count) {
    prefetcher.add(entries != nullptr ? entries + slice_rows * first : nullptr, slice_rows * count);
  };
  const std::size_t first_held = std::size_t{held_columns} * patch.first_slice;
  const std::size_t held = std::size_t{held_columns} * patch.slices;
  add_columns(view_.held_weights, first_held, held);
  add_columns(view_.held_neighbours, first_held, held);
  add_columns(view_.wide_weights, patch.first_wide_column, patch.wide_columns);
  add_columns(view_.wide_neighbours, patch.first_wide_column, patch.wide_columns);
  if (pass == 0) {
    return prefetcher;
  }
  const Index start = kept_starts_[index];
  const Index kept = kept_starts_[index + 1] - start;
  prefetcher.add(halos_[index].data(), halos_[index].size());
  prefetcher.add(at(current_[pass % 2], start), kept);
  if (passes.terms != StageTerms::euler) {
    prefetcher.add(at(previous_[pass % 2], start), kept);
    add_columns(at(forcing_, 0), patch.first_slice, patch.slices);
  }
  if (passes.terms == StageTerms::loaded) {
    add_columns(at(loss_, 0), patch.first_slice, patch.slices);
    prefetcher.add(at(sum_, start), kept);
  }
  return prefetcher;
}

template <class Real>
void PassRunner<Real>::read_fields(Index index, const Passes<Real>& passes, Real* current,
                                   Real* previous) {
  const Patch& patch = view_.patches[index];
  const Index stepped = slice_rows * patch.slices;
  Real* forcing = at(forcing_, slice_rows * patch.first_slice);
  Real* loss = at(loss_, slice_rows * patch.first_slice);
  Real* sum = at(sum_, kept_starts_[index]);
  const Real* previous_field = passes.reads_previous(0) ? passes.previous[0] : nullptr;
  for_each_member(view_, index, [&](Index row, Index slot, bool is_owned) {
    const auto value_in = [row](const Real* field) { return field != nullptr ? field[row] : 0; };
    current[slot] = passes.current[0][row];
    if (passes.terms == StageTerms::euler || slot >= stepped) {
      return;
    }
    previous[slot] = value_in(previous_field);
    forcing[slot] = value_in(passes.forcing);
    if (passes.terms == StageTerms::loaded) {
      loss[slot] = value_in(passes.loss);
      // Going on from the caller's sums, and not from zero, rounds alike at any depth.
      if (is_owned && passes.sum != nullptr) {
        sum[slot] = passes.sum[row];
      }
    }
  });
}

template <class Real>
void PassRunner<Real>::read_kept(Index index, const Passes<Real>& passes, int pass, Real* current,
                                 Real* previous) {
  const Index start = kept_starts_[index];
  const Index count = kept_starts_[index + 1] - start;
  const Real* kept_current = at(current_[pass % 2], 0);
  const Real* kept_previous = at(previous_[pass % 2], 0);
  const bool is_euler = passes.terms == StageTerms::euler;
  std::copy_n(kept_current + start, count, current);
  if (!is_euler) {
    std::copy_n(kept_previous + start, count, previous);
  }
  for (const auto [kept_at, slot] : halos_[index]) {
    current[slot] = kept_current[kept_at];
    if (!is_euler) {
      previous[slot] = kept_previous[kept_at];
    }
  }
}

template <class Real>
void PassRunner<Real>::write_fields(Index index, const Passes<Real>& passes, const Real* current,
                                    const Real* previous) {
  Real* current_field = passes.current[passes.count % 2];
  Real* previous_field = passes.previous[passes.count % 2];
  const Real* sum = passes.sum != nullptr ? at(sum_, kept_starts_[index]) : nullptr;
  for_each_member(view_, index, [&](Index row, Index slot, bool is_owned) {
    if (is_owned) {
      current_field[row] = current[slot];
      previous_field[row] = previous[slot];
      if (sum != nullptr) {
        passes.sum[row] = sum[slot];
      }
    }
  });
}

template class PassRunner<float>;
template class PassRunner<double>;

}  // namespace surfheat::cpu
