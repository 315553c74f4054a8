#pragma once

#include <functional>
#include <vector>

#include "bench/solves/cholesky.hpp"

namespace surfheat::bench {

/// Equal steps of the second-order backward difference formula for M u' = -K u:
///
///     (M + 2/3 h K) next = M (4 current - previous) / 3.
///
/// It starts with previous = current. That needs no second matrix and no extra solve, and only
/// leaves the field half a step behind, which a longer step makes up for. Solve for solve, this
/// errs less than a start that extrapolates to a whole step from one solve or from two.
struct Bdf2 {
  /// K's factor in the matrix.
  double stiffness_factor() const { return 2.0 / 3 * duration / (steps - 0.5); }

  /// What all the steps together multiply a mode by, which in truth decays at `rate`.
  double gain(double rate) const;
  /// `mass` is M's diagonal.
  std::vector<double> run(Cholesky& factored, const std::vector<double>& mass,
                          std::vector<double> field) const;

  double duration = 0;
  int steps = 1;
};

/// The fewest steps whose `error` is within `tolerance`, for an error that falls as they grow.
Bdf2 fewest_steps(double duration, double tolerance,
                  const std::function<double(const Bdf2&)>& error);

}  // namespace surfheat::bench
