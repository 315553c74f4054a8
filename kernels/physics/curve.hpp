#pragma once

#include <vector>

#include "core/host_device.hpp"
#include "core/index.hpp"

namespace surfheat {

/// A cubic in the distance from `origin`.
struct CurvePiece {
  double origin = 0;
  /// Of the curve, from 0 to `origin`.
  double integral_at_origin = 0;
  double coefficients[4] = {};
  /// NaN where the function is undefined, and then the coefficients are 0. It is added to values.
  double gap = 0;

  bool is_gap() const { return gap != 0; }

  SURFHEAT_HOST_DEVICE double value(double x) const {
    const double d = x - origin;
    return gap + coefficients[0] +
           d * (coefficients[1] + d * (coefficients[2] + d * coefficients[3]));
  }

  SURFHEAT_HOST_DEVICE double slope(double x) const {
    const double d = x - origin;
    return coefficients[1] + d * (2 * coefficients[2] + 3 * d * coefficients[3]);
  }

  SURFHEAT_HOST_DEVICE double integral(double x) const {
    const double d = x - origin;
    const double higher = coefficients[2] * (1.0 / 3) + d * coefficients[3] * 0.25;
    return integral_at_origin + d * (coefficients[0] + d * (coefficients[1] * 0.5 + d * higher));
  }

  /// By Gauss's two-point rule, which is exact, and loses no digits between close ends. As in
  /// the integral, a gap counts as 0.
  SURFHEAT_HOST_DEVICE double mean(double low, double high) const {
    const double middle = (low + high) / 2;
    const double reach = 0.28867513459481287 * (high - low);  // 1 / sqrt(12)
    return gap != 0 ? 0 : (value(middle - reach) + value(middle + reach)) / 2;
  }
};

/// A function of one variable in cubic pieces, with its integral: a table, or a tabulated formula.
/// Piece i ends just before knot i, and there is one more piece than knots.
struct Curve {
  std::vector<double> knots;
  std::vector<CurvePiece> pieces;
};

/// A Curve on a processor. Each question costs the logarithm of its length.
struct CurveView {
  const double* knots;
  const CurvePiece* pieces;
  Index knot_count;

  /// The piece that holds `x`, which is known to be one from `first` to `last`.
  SURFHEAT_HOST_DEVICE Index find(double x, Index first, Index last) const {
    while (first < last) {
      const Index middle = (first + last) / 2;
      const bool is_beyond = knots[middle] <= x;
      first = is_beyond ? middle + 1 : first;
      last = is_beyond ? last : middle;
    }
    return first;
  }
  SURFHEAT_HOST_DEVICE Index find(double x) const { return find(x, 0, knot_count); }

  SURFHEAT_HOST_DEVICE double value(double x) const { return pieces[find(x)].value(x); }

  SURFHEAT_HOST_DEVICE double mean(double low, double high) const {
    const Index first = find(low);
    if (first == knot_count || !(high >= knots[first])) {
      return pieces[first].mean(low, high);
    }
    const Index last = find(high, first + 1, knot_count);
    const double from = knots[first];
    const double to = knots[last - 1];
    const double between =
        last > first + 1 ? pieces[last - 1].integral(to) - pieces[first + 1].integral(from) : 0;
    return ((from - low) * pieces[first].mean(low, from) + between +
            (high - to) * pieces[last].mean(to, high)) /
           (high - low);
  }
};

}  // namespace surfheat
