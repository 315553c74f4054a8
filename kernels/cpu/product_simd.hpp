// Included again for each instruction set, so the guard flips as Highway's own do.
#if defined(SURFHEAT_PRODUCT_SIMD) == defined(HWY_TARGET_TOGGLE)
#ifdef SURFHEAT_PRODUCT_SIMD
#undef SURFHEAT_PRODUCT_SIMD
#else
#define SURFHEAT_PRODUCT_SIMD
#endif

#include "kernels/cpu/gather_simd.hpp"
#include "kernels/patches/passes.hpp"

HWY_BEFORE_NAMESPACE();
namespace surfheat::cpu::HWY_NAMESPACE {

/// The sum of conductance * (neighbour - own) for one vector of a PackedOperator's rows.
template <Gather method, class Tag, class Real>
HWY_INLINE hn::Vec<Tag> flow_of(Tag tag, const Index* slice_starts, const Index* neighbours,
                                const Real* conductances, std::size_t row, const Real* current,
                                hn::Vec<Tag> own) {
  const std::size_t slice = row / slice_rows;
  const std::size_t last = std::size_t{slice_rows} * slice_starts[slice + 1];
  auto flow = hn::Zero(tag);
  for (std::size_t entry = std::size_t{slice_rows} * slice_starts[slice] + row % slice_rows;
       entry < last; entry += slice_rows) {
    const auto difference = hn::Sub(gather<method>(tag, current, neighbours + entry), own);
    flow = hn::MulAdd(hn::Load(tag, conductances + entry), difference, flow);
  }
  return flow;
}

/// The same with a patch's weights, for the vector of rows which begins at `lane` of `slice`.
template <Gather method, class Tag, class Real>
HWY_INLINE hn::Vec<Tag> rate_of(Tag tag, const PatchView<Real>& view, std::size_t slice,
                                std::size_t lane, const Real* current, hn::Vec<Tag> own) {
  const Slot* neighbours = view.held_neighbours + held_entries * slice + 2 * lane;
  const Real* weights = view.held_weights + held_entries * slice + lane;
  auto rate = hn::Zero(tag);
  HWY_UNROLL(3)
  for (std::size_t entry = 0; entry < held_entries; entry += std::size_t{2} * slice_rows) {
    const auto first = gather_paired<method, 0>(tag, current, neighbours + entry);
    const auto second = gather_paired<method, 1>(tag, current, neighbours + entry);
    rate = hn::MulAdd(hn::Load(tag, weights + entry), hn::Sub(first, own), rate);
    rate = hn::MulAdd(hn::Load(tag, weights + entry + slice_rows), hn::Sub(second, own), rate);
  }
  const std::size_t end = std::size_t{slice_rows} * view.wide_starts[slice + 1];
  for (std::size_t entry = std::size_t{slice_rows} * view.wide_starts[slice] + lane; entry < end;
       entry += slice_rows) {
    const auto value = gather<method>(tag, current, view.wide_neighbours + entry);
    rate = hn::MulAdd(hn::Load(tag, view.wide_weights + entry), hn::Sub(value, own), rate);
  }
  return rate;
}

}  // namespace surfheat::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
