#include "kernels/cpu/rate_bounds.hpp"

#include <algorithm>

#include "kernels/collatz_bound.hpp"
#include "kernels/cpu/cpu_executor.hpp"

namespace surfheat {

RawVector<double> rate_bounds(const PackedOperator& packed, bool is_sharpened) {
  RawVector<double> inverse_capacity =
      tabulate(packed.rows(), [&](Index row) { return 1 / packed.capacity[row]; });
  for (const Index row : packed.fixed_rows) {
    inverse_capacity[row] = 0;
  }
  HostArray<double> ratios(packed.capacity.size());
  CpuExecutor executor;
  collatz_bound(executor, packed.rows(),
                SlicedView<double>{packed.slice_starts.data(), packed.neighbours.data(),
                                   packed.conductances.data()},
                inverse_capacity.data(), is_sharpened ? power_iterations : 1, ratios);
  return tabulate(packed.rows(), [&](Index row) { return ratios.data()[row]; });
}

double spectral_radius_bound(const PackedOperator& packed) {
  const RawVector<double> ratios = rate_bounds(packed, true);
  return parallel_reduce(
      ratios.size(), 0.0, [&](std::size_t i) { return ratios[i]; },
      [](double a, double b) { return std::max(a, b); });
}

}  // namespace surfheat
