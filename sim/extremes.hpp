#pragma once

#include <algorithm>
#include <cmath>

#include "core/host_device.hpp"
#include "core/parallel.hpp"

namespace surfheat {

/// The least and the greatest of some finite numbers. It starts empty.
struct Extremes {
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;

  SURFHEAT_HOST_DEVICE void include(const Extremes& other) {
    lowest = std::min(lowest, other.lowest);
    highest = std::max(highest, other.highest);
  }
  void include(double value) {
    if (std::isfinite(value)) {
      lowest = std::min(lowest, value);
      highest = std::max(highest, value);
    }
  }
};

/// Of `value(i)` over [0, count), in parallel.
template <class Integer, class Value>
Extremes extremes_over(Integer count, const Value& value) {
  const auto of_one = [&](Integer i) {
    Extremes one;
    one.include(value(i));
    return one;
  };
  return parallel_reduce(count, Extremes{}, of_one, [](Extremes all, const Extremes& more) {
    all.include(more);
    return all;
  });
}

}  // namespace surfheat
