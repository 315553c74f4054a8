#include "sim/spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/parallel.hpp"

namespace surfheat {

// No eigenvalue of A exceeds those of |A|, and for any positive x those are at most the largest
// (|A| x)_i / x_i (Collatz and Wielandt). x = 1 gives Gershgorin's bound. Power iterations move x
// towards the stiffest mode, which lowers the bound by up to 40% where one vertex stands out.
double fastest_rate_bound(const Buckets<Neighbour>& conductances,
                          const std::vector<double>& capacity) {
  constexpr int iterations = 4;
  // Covers the rounding of the weights to float32.
  constexpr double margin = 1 + 1e-5;
  const auto larger = [](double a, double b) { return std::max(a, b); };

  RawVector<double> x = filled(capacity.size(), 1.0);
  RawVector<double> product(capacity.size());
  double bound = std::numeric_limits<double>::infinity();
  for (int iteration = 0; iteration < iterations; ++iteration) {
    const auto multiply_row = [&](Index vertex) {
      double diagonal = 0;
      double sum = 0;
      for (const Neighbour& neighbour : conductances[vertex]) {
        diagonal += neighbour.weight;
        sum += std::abs(neighbour.weight) * x[neighbour.vertex];
      }
      product[vertex] = (sum + std::abs(diagonal) * x[vertex]) / capacity[vertex];
      return product[vertex] / x[vertex];
    };
    bound = std::min(bound, parallel_reduce(count_of(x), 0.0, multiply_row, larger));
    parallel_for(count_of(x), [&](Index vertex) {
      x[vertex] = std::max(product[vertex] / bound, std::numeric_limits<double>::min());
    });
  }
  return margin * bound;
}

}  // namespace surfheat
