#include "kernels/cpu/pass_runner.hpp"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "kernels/cpu/flush_subnormals.hpp"

namespace surfheat::cpu {
namespace {

/// Calls `visit(row, slot, is_owned)` for each member of a patch, by rising row.
template <class Real, class Visit>
void for_each_member(const PatchView<Real>& view, Index index, const Visit& visit) {
  const Patch& patch = view.patches[index];
  const Index* rows = view.member_rows + patch.first_member;
  const Slot* slots = view.member_slots + patch.first_member;
  for (Index i = 0; i < patch.members; ++i) {
    visit(rows[i], static_cast<Slot>(slots[i] % owned_flag), slots[i] >= owned_flag);
  }
}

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

PatchBudget patch_budget(std::size_t value_size) {
  constexpr long usual_cache = 1L << 20U;
  const long cache = sysconf(_SC_LEVEL2_CACHE_SIZE);
  const std::size_t row_bytes = 10 * value_size + 16;
  const auto slices = static_cast<Index>(std::clamp<std::size_t>(
      (cache > 0 ? cache : usual_cache) / row_bytes / slice_rows, 128, 512));
  return {.stepped_rows = slices * slice_rows,
          .slots = std::min<Index>(2 * slices * slice_rows, owned_flag),
          .workers = thread_count(),
          .row_load = 3,
          .resident_row_load = 1,
          .patch_start = 100,
          .stage_start = 10,
          .pass_start = 3000};
}

template <class Real>
PassRunner<Real>::PassRunner(const PatchView<Real>& view, Gather method)
    : view_(view), method_(method), kept_starts_{0}, halos_(view.count) {
  Index rows = 0;
  for (Index index = 0; index < view.count; ++index) {
    const Patch& patch = view.patches[index];
    kept_starts_.push_back(kept_starts_.back() + slice_rows * patch.slices_within[0]);
    rows = std::max(rows, view.member_rows[patch.first_member + patch.members - 1] + 1);
  }

  RawVector<Index> kept_at(rows);
  const auto place_owned = [&](Index index) {
    std::size_t halo_rows = 0;
    for_each_member(view, index, [&](Index row, Slot slot, bool is_owned) {
      if (is_owned) {
        kept_at[row] = kept_starts_[index] + slot;
      } else {
        ++halo_rows;
      }
    });
    halos_[index].reserve(halo_rows);
  };
  const auto list_halo = [&](Index index) {
    for_each_member(view, index, [&](Index row, Slot slot, bool is_owned) {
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
  const bool is_euler = passes.terms == StageTerms::euler;
  auto [current, previous] = planes_of_thread<Real>();
  if (pass == 0) {
    read_fields(index, passes, current, previous);
  } else {
    read_kept(index, at(current_[pass % 2], 0), current);
    if (!is_euler) {
      read_kept(index, at(previous_[pass % 2], 0), previous);
    }
  }

  const int end = passes.starts[pass + 1];
  for (int stage = passes.starts[pass]; stage < end; ++stage) {
    const PatchStage<Real> work{.stage = passes.stages[stage],
                                .terms = passes.terms,
                                .first_slice = patch.first_slice,
                                .slices = patch.slices_within[end - 1 - stage],
                                .summed_slices = passes.sum != nullptr ? patch.slices_within[0] : 0,
                                .current = current,
                                .other = previous,
                                .forcing = at(forcing_, slice_rows * patch.first_slice),
                                .loss = at(loss_, slice_rows * patch.first_slice),
                                .sum = at(sum_, kept_start)};
    step_patch(view_, work, method_);
    std::swap(current, previous);
  }

  if (pass + 1 == passes.count) {
    write_fields(index, passes, current, previous);
  } else {
    const Index kept = kept_starts_[index + 1] - kept_start;
    std::copy_n(current, kept, at(current_[1 - pass % 2], kept_start));
    if (!is_euler) {
      std::copy_n(previous, kept, at(previous_[1 - pass % 2], kept_start));
    }
  }
}

template <class Real>
void PassRunner<Real>::read_fields(Index index, const Passes<Real>& passes, Real* current,
                                   Real* previous) {
  const Patch& patch = view_.patches[index];
  const Index stepped = slice_rows * patch.slices;
  const auto read_stepped = [&](const Real* field, Real* plane) {
    if (field == nullptr) {
      std::fill_n(plane, stepped, Real{0});
      return;
    }
    for_each_member(view_, index, [&](Index row, Slot slot, bool /*is_owned*/) {
      if (slot < stepped) {
        plane[slot] = field[row];
      }
    });
  };
  for_each_member(view_, index, [&](Index row, Slot slot, bool /*is_owned*/) {
    current[slot] = passes.current[0][row];
  });
  if (passes.terms != StageTerms::euler) {
    read_stepped(passes.reads_previous(0) ? passes.previous[0] : nullptr, previous);
    read_stepped(passes.forcing, at(forcing_, slice_rows * patch.first_slice));
  }
  if (passes.terms == StageTerms::loaded) {
    read_stepped(passes.loss, at(loss_, slice_rows * patch.first_slice));
  }
  if (passes.sum != nullptr) {
    // Going on from the caller's sums, and not from zero, rounds alike at any depth.
    Real* sum = at(sum_, kept_starts_[index]);
    for_each_member(view_, index, [&](Index row, Slot slot, bool is_owned) {
      if (is_owned) {
        sum[slot] = passes.sum[row];
      }
    });
  }
}

template <class Real>
void PassRunner<Real>::read_kept(Index index, const Real* kept, Real* plane) const {
  std::copy(kept + kept_starts_[index], kept + kept_starts_[index + 1], plane);
  for (const HaloRow& row : halos_[index]) {
    plane[row.slot] = kept[row.kept_at];
  }
}

template <class Real>
void PassRunner<Real>::write_fields(Index index, const Passes<Real>& passes, const Real* current,
                                    const Real* previous) const {
  Real* current_field = passes.current[passes.count % 2];
  Real* previous_field = passes.previous[passes.count % 2];
  const Real* sum = passes.sum != nullptr && sum_ ? sum_->data() + kept_starts_[index] : nullptr;
  for_each_member(view_, index, [&](Index row, Slot slot, bool is_owned) {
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
