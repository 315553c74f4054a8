#include "sim/stepping/integrator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace surfheat {

void fail_on_infinite_rate(double time) {
  throw StepFailure(
      fmt::format("the temperature's rate of change is not finite at t = {:g} s", time));
}

double steps_within(double duration, double longest) {
  constexpr double rounding = 1e-9;
  return std::max(1.0, std::ceil(duration / longest * (1 - rounding)));
}

}  // namespace surfheat
