#include "kernels/cpu/stage_kernel.hpp"

#include "kernels/cpu/flush_subnormals.hpp"
#include "kernels/packed_operator.hpp"

// Highway includes this file again for each instruction set, and chooses among them at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/stage_kernel.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which sets the instruction set.
#include "kernels/cpu/product_simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace surfheat::cpu::HWY_NAMESPACE {

/// The same operations in the same order as the CUDA kernel, so that the two round alike.
template <Gather method, class Real>
HWY_INLINE void run_rows(const HostMatrix<Real>& matrix, const BasicStage<Real> stage,
                         const StageFields<HostArray<Real>>& fields, std::size_t begin,
                         std::size_t end) {
  const hn::CappedTag<Real, slice_rows> tag;
  const Index* slice_starts = matrix.slice_starts.data();
  const Index* neighbours = matrix.neighbours.data();
  const Real* conductances = matrix.conductances.data();
  const Real* inverse_capacity = matrix.inverse_capacity.data();
  const Real* loss = matrix.has_loss ? matrix.loss.data() : nullptr;
  const Real* current = fields.current.data();
  const Real* previous = fields.previous.data();
  const Real* forcing = fields.forcing.data();
  Real* next = fields.next.data();

  for (std::size_t row = begin; row < end; row += hn::Lanes(tag)) {
    const auto own = hn::Load(tag, current + row);
    const auto flow =
        flow_of<method>(tag, slice_starts, neighbours, conductances, row, current, own);
    auto rate = hn::Mul(hn::Load(tag, inverse_capacity + row), flow);
    if (loss != nullptr) {
      rate = hn::NegMulAdd(hn::Load(tag, loss + row), own, rate);
    }
    auto change = hn::Mul(hn::Set(tag, stage.applied), rate);
    if (stage.forcing != 0) {
      change = hn::MulAdd(hn::Set(tag, stage.forcing), hn::Load(tag, forcing + row), change);
    }
    auto carried = hn::Mul(hn::Set(tag, stage.current), own);
    if (stage.previous != 0) {
      carried = hn::MulAdd(hn::Set(tag, stage.previous), hn::Load(tag, previous + row), carried);
    }
    hn::Store(hn::Add(carried, change), tag, next + row);
  }
}

void run_float_rows(const HostMatrix<float>& matrix, const BasicStage<float>& stage,
                    const StageFields<HostArray<float>>& fields, std::size_t begin,
                    std::size_t end) {
  fastest_gather() == Gather::instruction
      ? run_rows<Gather::instruction>(matrix, stage, fields, begin, end)
      : run_rows<Gather::single_loads>(matrix, stage, fields, begin, end);
}

void run_double_rows(const HostMatrix<double>& matrix, const BasicStage<double>& stage,
                     const StageFields<HostArray<double>>& fields, std::size_t begin,
                     std::size_t end) {
  fastest_gather() == Gather::instruction
      ? run_rows<Gather::instruction>(matrix, stage, fields, begin, end)
      : run_rows<Gather::single_loads>(matrix, stage, fields, begin, end);
}

const char* target_name() {
  return HWY_TARGET == HWY_AVX3 ? "AVX-512" : hwy::TargetName(HWY_TARGET);
}

}  // namespace surfheat::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace surfheat::cpu {

HWY_EXPORT(run_float_rows);
HWY_EXPORT(run_double_rows);
HWY_EXPORT(target_name);

static_assert(default_chunk_size % slice_rows == 0, "a chunk holds whole slices");

void run_stage(const HostMatrix<float>& matrix, const BasicStage<float>& stage,
               const StageFields<HostArray<float>>& fields) {
  parallel_chunks(matrix.padded_rows, default_chunk_size, [&](std::size_t begin, std::size_t end) {
    [[maybe_unused]] const FlushSubnormals flush;
    HWY_DYNAMIC_DISPATCH(run_float_rows)(matrix, stage, fields, begin, end);
  });
}

void run_stage(const HostMatrix<double>& matrix, const BasicStage<double>& stage,
               const StageFields<HostArray<double>>& fields) {
  parallel_chunks(matrix.padded_rows, default_chunk_size, [&](std::size_t begin, std::size_t end) {
    [[maybe_unused]] const FlushSubnormals flush;
    HWY_DYNAMIC_DISPATCH(run_double_rows)(matrix, stage, fields, begin, end);
  });
}

std::string instruction_set() {
  return HWY_DYNAMIC_DISPATCH(target_name)();
}

}  // namespace surfheat::cpu
#endif
