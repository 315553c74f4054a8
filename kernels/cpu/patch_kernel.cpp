#include "kernels/cpu/patch_kernel.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "kernels/cpu/flush_subnormals.hpp"
#include "kernels/cpu/host_array.hpp"

// Highway includes this file again for each instruction set, and chooses among them at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/patch_kernel.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which sets the instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace surfheat::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// One patch's copy of the fields.
template <class Real>
struct Planes {
  Real* current;
  Real* other;
  Real* forcing;
  Real* loss;
  Real* sum;
};

/// The plane's values at every `stride`th slot of a list. Vectors are put together from halves,
/// since many x86 processors take longer over their gather instructions.
template <std::size_t stride, class Tag, class Real>
HWY_INLINE auto gather_slots(Tag tag, const Real* plane, const Slot* slots) {
#if HWY_TARGET == HWY_SCALAR || HWY_HAVE_SCALABLE
  std::array<Real, slice_rows> values;
  for (std::size_t lane = 0; lane < hn::Lanes(tag); ++lane) {
    values[lane] = plane[slots[stride * lane]];
  }
  return hn::LoadU(tag, values.data());
#else
  if constexpr (hn::MaxLanes(Tag()) == 1) {
    return hn::Set(tag, plane[slots[0]]);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, gather_slots<stride>(half, plane, slots + stride * hn::Lanes(half)),
                       gather_slots<stride>(half, plane, slots));
  }
#endif
}

template <StageTerms terms, class Real>
HWY_INLINE void step_slice(const PatchView<Real>& view, Index slice, std::size_t first_slot,
                           const BasicStage<Real>& stage, const Planes<Real> planes) {
  const hn::CappedTag<Real, slice_rows> tag;
  const Slot* held_neighbours = view.held_neighbours + std::size_t{held_entries} * slice;
  const Real* held_weights = view.held_weights + std::size_t{held_entries} * slice;
  const Slot* wide_neighbours = view.wide_neighbours;
  const Real* wide_weights = view.wide_weights;
  const std::size_t wide_first = std::size_t{slice_rows} * view.wide_starts[slice];
  const std::size_t wide_end = std::size_t{slice_rows} * view.wide_starts[slice + 1];
  for (std::size_t lane = 0; lane < slice_rows; lane += hn::Lanes(tag)) {
    const std::size_t slot = first_slot + lane;
    const auto own = hn::Load(tag, planes.current + slot);
    auto rate = hn::Zero(tag);
    HWY_UNROLL(6)
    for (Index column = 0; column < held_columns; ++column) {
      const auto value = gather_slots<2>(tag, planes.current,
                                         held_neighbours + paired_place(column, 0) + 2 * lane);
      const auto weight = hn::Load(tag, held_weights + std::size_t{slice_rows} * column + lane);
      rate = hn::MulAdd(weight, hn::Sub(value, own), rate);
    }
    for (std::size_t entry = wide_first + lane; entry < wide_end; entry += slice_rows) {
      const auto value = gather_slots<1>(tag, planes.current, wide_neighbours + entry);
      rate = hn::MulAdd(hn::Load(tag, wide_weights + entry), hn::Sub(value, own), rate);
    }
    if constexpr (terms == StageTerms::loaded) {
      rate = hn::NegMulAdd(hn::Load(tag, planes.loss + slot), own, rate);
      hn::Store(hn::MulAdd(hn::Set(tag, stage.summed), own, hn::Load(tag, planes.sum + slot)), tag,
                planes.sum + slot);
    }
    auto change = hn::Mul(hn::Set(tag, stage.applied), rate);
    auto carried = hn::Mul(hn::Set(tag, stage.current), own);
    if constexpr (terms != StageTerms::euler) {
      change =
          hn::MulAdd(hn::Set(tag, stage.forcing), hn::Load(tag, planes.forcing + slot), change);
      carried =
          hn::MulAdd(hn::Set(tag, stage.previous), hn::Load(tag, planes.other + slot), carried);
    }
    hn::Store(hn::Add(carried, change), tag, planes.other + slot);
  }
}

template <StageTerms terms, class Real>
HWY_INLINE void run_patch(const PatchView<Real>& view, const Patch& patch,
                          const Passes<Real>& passes, int pass, Planes<Real> planes) {
  const Index* rows = view.member_rows + patch.first_member;
  const Slot* slots = view.member_slots + patch.first_member;
  const Index members = patch.members;
  const auto gather = [&](const Real* field, Real* plane) {
    if (field == nullptr) {
      std::fill_n(plane, patch.slices * slice_rows, Real{0});
      return;
    }
    for (Index i = 0; i < members; ++i) {
      plane[slots[i] % owned_flag] = field[rows[i]];
    }
  };
  gather(passes.current[pass % 2], planes.current);
  if constexpr (terms != StageTerms::euler) {
    gather(passes.reads_previous(pass) ? passes.previous[pass % 2] : nullptr, planes.other);
    gather(passes.forcing, planes.forcing);
  }
  if constexpr (terms == StageTerms::loaded) {
    gather(passes.loss, planes.loss);
    // Other threads write the sums of the halo. Going on from the owned ones, rather than from
    // zero, makes the rounding the same at any depth.
    for (Index i = 0; i < members && passes.sum != nullptr; ++i) {
      planes.sum[slots[i] % owned_flag] = slots[i] >= owned_flag ? passes.sum[rows[i]] : 0;
    }
  }

  const int end = passes.starts[pass + 1];
  for (int index = passes.starts[pass]; index < end; ++index) {
    const BasicStage<Real> stage = passes.stages[index];
    for (Index slice = 0; slice < patch.slices_within[end - 1 - index]; ++slice) {
      step_slice<terms>(view, patch.first_slice + slice, std::size_t{slice_rows} * slice, stage,
                        planes);
    }
    std::swap(planes.current, planes.other);
  }

  Real* next = passes.current[1 - pass % 2];
  Real* previous = passes.reads_previous(pass + 1) ? passes.previous[1 - pass % 2] : nullptr;
  for (Index i = 0; i < members; ++i) {
    if (slots[i] >= owned_flag) {
      const Index slot = slots[i] % owned_flag;
      next[rows[i]] = planes.current[slot];
      if (previous != nullptr) {
        previous[rows[i]] = planes.other[slot];
      }
      if (terms == StageTerms::loaded && passes.sum != nullptr) {
        passes.sum[rows[i]] = planes.sum[slot];
      }
    }
  }
}

/// `scratch` has room for five planes.
template <class Real>
HWY_INLINE void run_any_patch(const PatchView<Real>& view, Index index, const Passes<Real>& passes,
                              int pass, Real* scratch) {
  const std::size_t size = view.largest.slots;
  const Planes<Real> planes{scratch, scratch + size, scratch + 2 * size, scratch + 3 * size,
                            scratch + 4 * size};
  const Patch& patch = view.patches[index];
  switch (passes.terms) {
    case StageTerms::euler:
      return run_patch<StageTerms::euler>(view, patch, passes, pass, planes);
    case StageTerms::recurrence:
      return run_patch<StageTerms::recurrence>(view, patch, passes, pass, planes);
    case StageTerms::loaded:
      return run_patch<StageTerms::loaded>(view, patch, passes, pass, planes);
  }
}

void run_float_patch(const PatchView<float>& view, Index index, const Passes<float>& passes,
                     int pass, float* scratch) {
  run_any_patch(view, index, passes, pass, scratch);
}

void run_double_patch(const PatchView<double>& view, Index index, const Passes<double>& passes,
                      int pass, double* scratch) {
  run_any_patch(view, index, passes, pass, scratch);
}

}  // namespace surfheat::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace surfheat::cpu {

HWY_EXPORT(run_float_patch);
HWY_EXPORT(run_double_patch);

namespace {

template <class Real, class RunPatch>
void run_on_threads(const PatchView<Real>& view, const Passes<Real>& passes,
                    const RunPatch& run_patch) {
  const std::size_t size = std::size_t{5} * view.largest.slots;
  for (int pass = 0; pass < passes.count; ++pass) {
    const auto run_one = [&](Index patch) {
      thread_local HostArray<Real> scratch(0);
      thread_local std::size_t scratch_size = 0;
      if (scratch_size < size) {
        scratch = HostArray<Real>(size);
        scratch_size = size;
      }
      [[maybe_unused]] const FlushSubnormals flush;
      run_patch(view, patch, passes, pass, scratch.data());
    };
    parallel_for(view.count, run_one, 1);
  }
}

}  // namespace

PatchBudget patch_budget(std::size_t value_size) {
  constexpr long usual_cache = 1L << 20U;
  const long cache = sysconf(_SC_LEVEL2_CACHE_SIZE);
  const std::size_t row_bytes = 10 * value_size + 16;
  const auto slices = static_cast<Index>(std::clamp<std::size_t>(
      (cache > 0 ? cache : usual_cache) / row_bytes / slice_rows, 128, 512));
  return {.stepped_rows = slices * slice_rows,
          .slots = 2 * slices * slice_rows,
          .workers = thread_count(),
          .row_load = 3,
          .resident_row_load = 1,
          .patch_start = 100,
          .stage_start = 10,
          .pass_start = 3000};
}

void run_passes(const PatchView<float>& view, const Passes<float>& passes) {
  run_on_threads(view, passes,
                 [](auto&&... arguments) { HWY_DYNAMIC_DISPATCH(run_float_patch)(arguments...); });
}

void run_passes(const PatchView<double>& view, const Passes<double>& passes) {
  run_on_threads(view, passes,
                 [](auto&&... arguments) { HWY_DYNAMIC_DISPATCH(run_double_patch)(arguments...); });
}

}  // namespace surfheat::cpu
#endif
