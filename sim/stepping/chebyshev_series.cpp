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

/// The series of exp(s).
std::vector<double> whole_exponential_series(double z) {
  std::vector<double> series = scaled_bessel_values(z);
  for (double& coefficient : series) {
    coefficient *= 2;
  }
  return series;
}

/// From the series a of a function, the series c of (that function - its value at s = 0) / s.
/// Multiplying by x - 1 takes half the second difference, so c_(k-1) - 2 c_k + c_(k+1) = 2 a_k / z.
/// Summing that twice from the far end adds only positive numbers.
std::vector<double> quotient_of(const std::vector<double>& series, double z) {
  std::vector<double> quotient(series.size() - 1);
  double difference = 0;
  double coefficient = 0;
  for (std::size_t k = quotient.size(); k > 0; --k) {
    difference += 2 * series[k] / z;
    quotient[k - 1] = coefficient += difference;
  }
  return quotient;
}

/// |T_k| <= 1, so the error is at most the sum of what is dropped. Only half of `error` goes to
/// that, since restoring the value at s = 0 may double it.
std::vector<double> truncated(std::vector<double> series, double error, std::size_t fewest) {
  for (double dropped = 0; series.size() > fewest && dropped + series.back() <= error / 2;) {
    dropped += series.back();
    series.pop_back();
  }
  return series;
}

void restore_value_at_zero(std::vector<double>& series, double value) {
  series[0] = 2 * (value - std::accumulate(series.rbegin(), series.rend() - 1, 0.0));
}

}  // namespace

std::vector<double> exponential_series(double z, double error) {
  std::vector<double> series = truncated(whole_exponential_series(z), error, 3);
  restore_value_at_zero(series, 1);
  return series;
}

std::vector<double> phi_series(int order, double z, double error) {
  std::vector<double> series = quotient_of(whole_exponential_series(z), z);
  series = truncated(order == 1 ? series : quotient_of(series, z), error, 2);
  // The exact value at s = 0 delivers a source's heat in full.
  restore_value_at_zero(series, 1.0 / order);
  return series;
}

std::vector<double> exponential_quotient_series(double z, double error) {
  return quotient_of(truncated(whole_exponential_series(z), error, 3), z);
}

}  // namespace surfheat
