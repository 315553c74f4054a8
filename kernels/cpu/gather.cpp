#include "kernels/cpu/gather.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>

// Highway includes this file again for each instruction set, and chooses among them at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/gather.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which sets the instruction set.
#include "kernels/cpu/gather_simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace surfheat::cpu::HWY_NAMESPACE {

/// A few microseconds of gathers from the first-level cache.
template <Gather method>
HWY_NOINLINE std::chrono::nanoseconds time_gathers() {
  constexpr std::size_t size = 512;
  constexpr int rounds = 16;
  alignas(64) std::array<std::uint16_t, 2 * size> pairs{};
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    pairs[i] = static_cast<std::uint16_t>(37 * i % size);
  }
  // Static, so that the compiler cannot drop the work.
  alignas(64) static std::array<double, 2 * size> planes{};

  const hn::CappedTag<double, size> tag;
  const auto start = std::chrono::steady_clock::now();
  for (int round = 0; round < rounds; ++round) {
    const double* from = planes.data() + round % 2 * size;
    double* to = planes.data() + (1 - round % 2) * size;
    for (std::size_t i = 0; i < size; i += hn::Lanes(tag)) {
      hn::Store(hn::Add(gather_paired<method, 0>(tag, from, pairs.data() + 2 * i),
                        gather_paired<method, 1>(tag, from, pairs.data() + 2 * i)),
                tag, to + i);
    }
  }
  return std::chrono::steady_clock::now() - start;
}

Gather try_gathers() {
  constexpr int trials = 16;
  auto instruction = std::chrono::nanoseconds::max();
  auto single_loads = instruction;
  for (int trial = 0; trial < trials; ++trial) {
    instruction = std::min(instruction, time_gathers<Gather::instruction>());
    single_loads = std::min(single_loads, time_gathers<Gather::single_loads>());
  }
  return instruction < single_loads ? Gather::instruction : Gather::single_loads;
}

}  // namespace surfheat::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace surfheat::cpu {

HWY_EXPORT(try_gathers);

Gather fastest_gather() {
  static const Gather fastest = HWY_DYNAMIC_DISPATCH(try_gathers)();
  return fastest;
}

}  // namespace surfheat::cpu
#endif
