#include "sim/spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/parallel.hpp"

namespace surfheat {
namespace {

/// Enough to lower the bound by up to 40% where one vertex stands out.
constexpr int power_iterations = 4;

// No eigenvalue of A exceeds those of |A|, and for any positive x those are at most the largest
// (|A| x)_i / x_i (Collatz and Wielandt). x = 1 gives Gershgorin's bound, and power iterations move
// x towards the stiffest mode. A row of infinite capacity is held, and has no mode.
// `for_each(row, visit)` calls `visit(neighbour, conductance)`.
template <class ForEach>
RawVector<double> collatz_ratios(const std::vector<double>& capacity, int iterations,
                                 const ForEach& for_each) {
  // Covers the rounding of the weights to float32.
  constexpr double margin = 1 + 1e-5;
  RawVector<double> x = filled(capacity.size(), 1.0);
  RawVector<double> ratios(capacity.size());
  for (int iteration = 1;; ++iteration) {
    const auto ratio_of = [&](Index row) {
      if (std::isinf(capacity[row])) {
        return ratios[row] = 0;
      }
      double diagonal = 0;
      double sum = 0;
      for_each(row, [&](Index neighbour, double conductance) {
        diagonal += conductance;
        sum += std::abs(conductance) * x[neighbour];
      });
      return ratios[row] = margin * (sum / x[row] + std::abs(diagonal)) / capacity[row];
    };
    const double largest = parallel_reduce(count_of(x), 0.0, ratio_of,
                                           [](double a, double b) { return std::max(a, b); });
    if (iteration == iterations || !(largest > 0)) {
      return ratios;
    }
    parallel_for(count_of(x), [&](Index row) {
      x[row] = std::max(x[row] * ratios[row] / largest, std::numeric_limits<double>::min());
    });
  }
}

}  // namespace

double spectral_radius_bound(const Buckets<Neighbour>& conductances,
                             const std::vector<double>& capacity) {
  const RawVector<double> ratios =
      collatz_ratios(capacity, power_iterations, [&](Index vertex, const auto& visit) {
        for (const Neighbour& neighbour : conductances[vertex]) {
          visit(neighbour.vertex, neighbour.weight);
        }
      });
  return parallel_reduce(
      ratios.size(), 0.0, [&](std::size_t i) { return ratios[i]; },
      [](double a, double b) { return std::max(a, b); });
}

RawVector<double> rate_bounds(const PackedOperator& packed, bool is_sharpened) {
  std::vector<double> capacity(packed.capacity.begin(), packed.capacity.end());
  for (const Index row : packed.fixed_rows) {
    capacity[row] = HUGE_VAL;
  }
  return collatz_ratios(
      capacity, is_sharpened ? power_iterations : 1, [&](Index row, const auto& visit) {
        packed.for_each_entry(
            row, [&](Index entry) { visit(packed.neighbours[entry], packed.conductances[entry]); });
      });
}

}  // namespace surfheat
