#pragma once

#include <cfloat>
#include <cmath>

#include "kernels/host_device.hpp"

namespace surfheat {

/// A float just above `value`, by more than the rounding of the double arithmetic that gave it.
SURFHEAT_HOST_DEVICE inline float float_above(double value) {
  const double held = value < -FLT_MAX ? -FLT_MAX : value;
  return static_cast<float>(held + (FLT_EPSILON * std::fabs(held) + FLT_MIN));
}

SURFHEAT_HOST_DEVICE inline float float_below(double value) {
  return -float_above(-value);
}

}  // namespace surfheat
