#include "bench/solves/operator_function.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/parallel.hpp"

namespace surfheat::bench {
namespace {

/// Of the polynomial that meets `function` at `count` Chebyshev points in [-1, 1], less the last
/// ones, which are negligible.
std::vector<double> chebyshev_coefficients(const std::function<double(double)>& function,
                                           int count) {
  const auto angle = [&](int point) { return std::numbers::pi * (point + 0.5) / count; };
  std::vector<double> values(count);
  parallel_for(count, [&](int point) { values[point] = function(std::cos(angle(point))); });
  std::vector<double> coefficients(count);
  for (int degree = 0; degree < count; ++degree) {
    for (int point = 0; point < count; ++point) {
      coefficients[degree] += values[point] * std::cos(degree * angle(point));
    }
    coefficients[degree] *= (degree == 0 ? 1.0 : 2.0) / count;
  }
  while (coefficients.size() > 1 && std::abs(coefficients.back()) < 1e-12) {
    coefficients.pop_back();
  }
  return coefficients;
}

}  // namespace

std::vector<double> scale_modes(const CotangentOperator& cotangent,
                                const std::vector<double>& field, double duration,
                                const std::function<double(double)>& gain) {
  // Gershgorin's bound. X = 1 - 2 M^-1 K / top then has its eigenvalues in [-1, 1].
  const double top = 2 * std::ranges::max(vertex_stiffness(cotangent));
  const std::vector<double> coefficients =
      chebyshev_coefficients([&](double x) { return gain(top * (1 - x) / 2); },
                             64 + static_cast<int>(8 * std::sqrt(top * duration)));

  std::vector<double> sum(field.size());
  std::vector<double> term = field;
  std::vector<double> other(field.size());
  double doubling = 1;
  for (const double coefficient : coefficients) {
    parallel_for(count_of(field), [&](Index i) {
      double flow = 0;
      for (const auto& [j, weight] : cotangent.neighbours[i]) {
        flow += weight * (term[j] - term[i]);
      }
      sum[i] += coefficient * term[i];
      other[i] = doubling * (term[i] + 2 * flow / (top * cotangent.area[i])) - other[i];
    });
    std::swap(term, other);
    doubling = 2;
  }
  return sum;
}

}  // namespace surfheat::bench
