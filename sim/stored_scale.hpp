#pragma once

#include <cmath>

namespace surfheat {

/// A back end stores (T - reference) / unit, which is near zero and of order one. So float32 spends
/// its digits on the differences that drive the flow, and no quantity is too small for its range.
struct StoredScale {
  double reference = 0;
  /// A power of two, so that scaling never rounds.
  double unit = 1;

  static StoredScale around(double reference, double span) {
    return {reference, span > 0 ? std::exp2(std::logb(span)) : 1};
  }

  double stored(double temperature) const { return (temperature - reference) / unit; }
  double temperature(double stored) const { return reference + unit * stored; }
};

}  // namespace surfheat
