#pragma once

#include <algorithm>
#include <cmath>

namespace surfheat {

/// The least and the greatest of some finite numbers. It starts empty.
struct Extremes {
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;

  void include(double value) {
    if (std::isfinite(value)) {
      lowest = std::min(lowest, value);
      highest = std::max(highest, value);
    }
  }
};

}  // namespace surfheat
