#include "sim/stepping/integrator.hpp"

#include <algorithm>
#include <cmath>

namespace surfheat {

double steps_within(double duration, double longest) {
  constexpr double rounding = 1e-9;
  return std::max(1.0, std::ceil(duration / longest * (1 - rounding)));
}

}  // namespace surfheat
