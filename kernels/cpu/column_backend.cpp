#include "kernels/cpu/cpu_device.hpp"

#include "kernels/columns/basic_column_backend.hpp"
#include "kernels/cpu/flush_subnormals.hpp"
#include "kernels/cpu/host_array.hpp"

// Highway includes this file again for each instruction set, and chooses among them at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/column_backend.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which sets the instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace surfheat::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// The same operations in the same order as the CUDA kernel, so that the two round alike. It takes
/// at most `lanes` columns at a time, and the width is a multiple of that.
template <int lanes, class Real>
HWY_INLINE void run_columns(const InterleavedStage<Real> work, std::size_t begin, std::size_t end) {
  const hn::CappedTag<Real, lanes> tag;
  const BasicStage<Real>& stage = work.stage;
  const auto width = static_cast<std::size_t>(work.width);
  for (std::size_t row = begin; row < end; ++row) {
    const Link<Real>* first = work.links + work.row_starts[row];
    const Link<Real>* last = work.links + work.row_starts[row + 1];
    for (std::size_t column = 0; column < width; column += hn::Lanes(tag)) {
      const std::size_t at = row * width + column;
      const auto own = hn::Load(tag, work.current + at);
      auto rate = hn::Zero(tag);
      for (const Link<Real>* link = first; link < last; ++link) {
        const auto difference =
            hn::Sub(hn::Load(tag, work.current + link->neighbour * width + column), own);
        rate = hn::MulAdd(hn::Set(tag, link->rate),
                          hn::IfThenElseZero(hn::Eq(difference, difference), difference), rate);
      }
      const auto change = hn::MulAdd(hn::Set(tag, stage.forcing), hn::Load(tag, work.forcing + at),
                                     hn::Mul(hn::Set(tag, stage.applied), rate));
      auto carried = hn::Mul(hn::Set(tag, stage.current), own);
      if (stage.previous != 0) {
        carried = hn::MulAdd(hn::Set(tag, stage.previous), hn::Load(tag, work.next + at), carried);
      }
      hn::Store(hn::Add(carried, change), tag, work.next + at);
    }
  }
}

template <class Real>
HWY_INLINE void run_columns(const InterleavedStage<Real>& work, std::size_t begin,
                            std::size_t end) {
  constexpr int group = column_group<Real>;
  if (work.width >= aligned_groups * group) {
    run_columns<aligned_groups * group>(work, begin, end);
  } else if (work.width == 2 * group) {
    run_columns<2 * group>(work, begin, end);
  } else {
    run_columns<group>(work, begin, end);
  }
}

void run_float_columns(const InterleavedStage<float>& work, std::size_t begin, std::size_t end) {
  run_columns(work, begin, end);
}

void run_double_columns(const InterleavedStage<double>& work, std::size_t begin, std::size_t end) {
  run_columns(work, begin, end);
}

}  // namespace surfheat::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace surfheat::cpu {

HWY_EXPORT(run_float_columns);
HWY_EXPORT(run_double_columns);

namespace {

struct Cores {
  template <class T>
  using Array = HostArray<T>;

  explicit Cores(const PackedOperator& /*packed*/) {}

  static Processor processor() { return CpuTag{}; }

  /// Wider rows save few reads of the weights, and push the fields out of the cache.
  static int batch_groups() { return aligned_groups; }

  template <class Terms>
  static bool run_passes(const std::vector<Stage>& /*stages*/, Terms& /*terms*/) {
    return false;
  }

  template <class Real>
  static void run(const InterleavedStage<Real>& work) {
    constexpr std::size_t chunk_rows = 1024;
    parallel_chunks(work.rows, chunk_rows, [&](std::size_t begin, std::size_t end) {
      [[maybe_unused]] const FlushSubnormals flush;
      if constexpr (std::is_same_v<Real, float>) {
        HWY_DYNAMIC_DISPATCH(run_float_columns)(work, begin, end);
      } else {
        HWY_DYNAMIC_DISPATCH(run_double_columns)(work, begin, end);
      }
    });
  }

  static void wait() {}
};

}  // namespace

std::unique_ptr<ColumnBackend> load_columns(const PackedOperator& packed, Precision precision) {
  if (precision == Precision::float32) {
    return std::make_unique<BasicColumnBackend<Cores, float>>(packed);
  }
  return std::make_unique<BasicColumnBackend<Cores, double>>(packed);
}

}  // namespace surfheat::cpu
#endif
