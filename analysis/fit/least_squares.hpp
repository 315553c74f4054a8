#pragma once

#include <functional>
#include <optional>
#include <vector>

namespace surfheat::fitting {

using Numbers = std::vector<double>;

/// One of the numbers to find. Its bounds may be infinite, and equal ones hold it.
struct Unknown {
  double start = 0;
  double low = 0;
  double high = 0;
  /// For its derivative, as a share of its value. It must outweigh the noise of the residuals.
  double nudge = 0.005;

  /// Whether it is sought by its logarithm, as a rate or a diffusivity is.
  bool spans_decades() const { return low > 0 && high >= 10 * low; }
};

struct LeastSquares {
  std::vector<Unknown> unknowns;
  /// More of them than unknowns. Nothing where the model fails, which it may not at the start.
  std::function<std::optional<Numbers>(const Numbers& values)> residuals;
  /// A change of the residuals with a smaller norm is lost in their own error.
  double resolution = 0;
  std::function<void(const Numbers& values)> on_step = [](const Numbers& /*values*/) {};
};

struct Minimum {
  Numbers values;
  Numbers residuals;
  /// For each unknown, the derivatives of the residuals.
  std::vector<Numbers> slopes;
  bool is_converged = false;
};

/// By MINPACK's Levenberg-Marquardt method (More 1978), in Eigen's port. An unknown is held on its
/// bound for as long as the gradient presses it there.
Minimum minimize(const LeastSquares& problem);

/// The part of the sum of the squares of a change of the residuals that would move the minimum.
double squares_that_count(const Minimum& minimum, const Numbers& change);

}  // namespace surfheat::fitting
