#pragma once

#include <cmath>

#include "core/host_device.hpp"

namespace surfheat {

/// Hermite's cubic over a step, as a function of the share of the step that has passed.
struct HermiteCubic {
  struct Point {
    double share;
    double value;
  };

  double start;
  double end;
  /// The rates at the ends, times the step.
  double start_slope;
  double end_slope;

  SURFHEAT_HOST_DEVICE double cubic_term() const {
    return start_slope + end_slope - 2 * (end - start);
  }
  SURFHEAT_HOST_DEVICE double square_term() const {
    return end - start - start_slope - cubic_term();
  }

  SURFHEAT_HOST_DEVICE double operator()(double share) const {
    return start + share * (start_slope + share * (square_term() + share * cubic_term()));
  }

  SURFHEAT_HOST_DEVICE HermiteCubic times(double factor) const {
    return {factor * start, factor * end, factor * start_slope, factor * end_slope};
  }

  /// The hump within the step, or else the step's end. A hump is kept under the tangent at the
  /// higher end: a cubic overshoots where a plateau starts to fall, and heat does not.
  SURFHEAT_HOST_DEVICE Point top() const {
    const bool rises = end > start;
    const double room = rises ? -end_slope : start_slope;
    if (!(room > 0)) {
      return {1, end};
    }
    const double square = square_term();
    const double cubic = cubic_term();
    const double root = std::sqrt(std::fmax(square * square - 3 * start_slope * cubic, 0.0));
    // Of the two forms of the slope's falling zero, the one that does not cancel.
    const double zero = square > 0 ? -(square + root) / (3 * cubic) : start_slope / (root - square);
    const double share = std::fmin(std::fmax(zero, 0.0), 1.0);
    const double value = std::fmin((*this)(share), (rises ? end : start) + room);
    return value > end ? Point{share, value} : Point{1, end};
  }

  /// Where it rises through `level`, which lies between its values at 0 and at `last_share`.
  SURFHEAT_HOST_DEVICE double crossing(double level, double last_share) const {
    constexpr int halvings = 40;
    double below = 0;
    double above = last_share;
    for (int halving = 0; halving < halvings; ++halving) {
      const double middle = (below + above) / 2;
      ((*this)(middle) < level ? below : above) = middle;
    }
    return above;
  }
};

}  // namespace surfheat
