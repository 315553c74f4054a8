#include "sim/stepping/chebyshev_series.hpp"

#include <cmath>
#include <numeric>

namespace surfheat {
namespace {

/// exp(-z) I_k(z) for k = 0, 1, ..., until they fall below 1e-40. Miller's method: the ratios of
/// neighbours are stable downward, and the terms for all whole k sum to one.
std::vector<double> scaled_bessel_values(double z) {
  constexpr double log_of_1e40 = 92.2;
  const auto count = static_cast<std::size_t>(std::sqrt(2 * log_of_1e40 * z)) + 40;
  std::vector<double> values(count, 1.0);
  double ratio = 0;
  for (std::size_t k = count - 1; k > 0; --k) {
    values[k] = ratio = z / (2 * static_cast<double>(k) + z * ratio);
  }
  std::partial_sum(values.begin(), values.end(), values.begin(), std::multiplies<>{});
  const double total = 2 * std::accumulate(values.rbegin(), values.rend(), 0.0) - 1;
  for (double& value : values) {
    value /= total;
  }
  return values;
}

}  // namespace

// exp(z (x - 1)) has the coefficients 2 E_k, with E_k = exp(-z) I_k(z). Multiplying a series by
// x - 1 takes half the second difference of its coefficients, so c_(k-1) - 2 c_k + c_(k+1) =
// 4 E_k / z. Summing that twice from the far end adds only positive numbers.
std::vector<double> phi_series(double z, double error) {
  const std::vector<double> bessel = scaled_bessel_values(z);
  std::vector<double> series(bessel.size());
  double difference = 0;
  for (std::size_t k = series.size() - 1; k > 0; --k) {
    difference += 4 * bessel[k] / z;
    series[k - 1] = series[k] + difference;
  }

  // |T_k| <= 1, so the error is at most the sum of what is dropped.
  for (double dropped = 0; series.size() > 2 && dropped + series.back() <= error;) {
    dropped += series.back();
    series.pop_back();
  }
  return series;
}

}  // namespace surfheat
