#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "analysis/fit/least_squares.hpp"

namespace surfheat::fitting {

/// Holds the true value 95 times in 100, and lies within the unknown's bounds.
struct Interval {
  double low = 0;
  double high = 0;
  /// The unknown whose change can make up for this one's.
  std::optional<std::size_t> rival;
};

/// From the linearised model, with Student's t. `variance` is that of one residual.
std::vector<Interval> intervals_of(const std::vector<Unknown>& unknowns, const Minimum& minimum,
                                   double variance);

/// The correlation of each residual with the next, or 0 if chance would explain it.
double serial_correlation(std::span<const double> residuals);

/// The 97.5th percentile of Student's t, to 0.2%.
double student_t(double freedom);

}  // namespace surfheat::fitting
