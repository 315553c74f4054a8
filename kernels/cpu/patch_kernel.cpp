#include "kernels/cpu/patch_kernel.hpp"

// Highway includes this file again for each instruction set, and chooses among them at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/patch_kernel.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which sets the instruction set.
#include "kernels/cpu/product_simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace surfheat::cpu::HWY_NAMESPACE {

/// It takes copies, since a vector store could change anything that a reference points to.
template <Gather method, StageTerms terms, class Real>
HWY_NOINLINE void step_slices(const PatchView<Real> view, const PatchStage<Real> work,
                              Prefetcher& prefetcher) {
  const hn::CappedTag<Real, slice_rows> tag;
  const BasicStage<Real>& stage = work.stage;
  for (Index slice = 0; slice < work.slices; ++slice) {
    prefetcher.step();
    for (std::size_t lane = 0; lane < slice_rows; lane += hn::Lanes(tag)) {
      const std::size_t slot = std::size_t{slice_rows} * slice + lane;
      const auto own = hn::Load(tag, work.current + slot);
      auto rate = rate_of<method>(tag, view, work.first_slice + slice, lane, work.current, own);
      if constexpr (terms == StageTerms::loaded) {
        rate = hn::NegMulAdd(hn::Load(tag, work.loss + slot), own, rate);
        if (slice < work.summed_slices) {
          hn::Store(hn::MulAdd(hn::Set(tag, stage.summed), own, hn::Load(tag, work.sum + slot)),
                    tag, work.sum + slot);
        }
      }
      auto change = hn::Mul(hn::Set(tag, stage.applied), rate);
      auto carried = hn::Mul(hn::Set(tag, stage.current), own);
      if constexpr (terms != StageTerms::euler) {
        change =
            hn::MulAdd(hn::Set(tag, stage.forcing), hn::Load(tag, work.forcing + slot), change);
        carried =
            hn::MulAdd(hn::Set(tag, stage.previous), hn::Load(tag, work.previous + slot), carried);
      }
      hn::Store(hn::Add(carried, change), tag, work.next + slot);
    }
  }
}

template <Gather method, class Real>
HWY_INLINE void step_terms(const PatchView<Real>& view, const PatchStage<Real>& work,
                           Prefetcher& prefetcher) {
  switch (work.terms) {
    case StageTerms::euler:
      return step_slices<method, StageTerms::euler>(view, work, prefetcher);
    case StageTerms::recurrence:
      return step_slices<method, StageTerms::recurrence>(view, work, prefetcher);
    case StageTerms::loaded:
      return step_slices<method, StageTerms::loaded>(view, work, prefetcher);
  }
}

void step_floats(const PatchView<float>& view, const PatchStage<float>& work, Gather method,
                 Prefetcher& prefetcher) {
  method == Gather::instruction ? step_terms<Gather::instruction>(view, work, prefetcher)
                                : step_terms<Gather::single_loads>(view, work, prefetcher);
}

void step_doubles(const PatchView<double>& view, const PatchStage<double>& work, Gather method,
                  Prefetcher& prefetcher) {
  method == Gather::instruction ? step_terms<Gather::instruction>(view, work, prefetcher)
                                : step_terms<Gather::single_loads>(view, work, prefetcher);
}

}  // namespace surfheat::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace surfheat::cpu {

HWY_EXPORT(step_floats);
HWY_EXPORT(step_doubles);

void step_patch(const PatchView<float>& view, const PatchStage<float>& work, Gather method,
                Prefetcher& prefetcher) {
  HWY_DYNAMIC_DISPATCH(step_floats)(view, work, method, prefetcher);
}

void step_patch(const PatchView<double>& view, const PatchStage<double>& work, Gather method,
                Prefetcher& prefetcher) {
  HWY_DYNAMIC_DISPATCH(step_doubles)(view, work, method, prefetcher);
}

}  // namespace surfheat::cpu
#endif
