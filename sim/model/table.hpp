#pragma once

#include <optional>
#include <vector>

#include "kernels/bytecode.hpp"

namespace surfheat {

enum class Interpolation { linear, step };

/// A function of time or temperature, given at knots. Its end values hold beyond the ends.
struct Table {
  /// At least one, never falling. A knot that stands twice is a jump.
  std::vector<double> knots;
  std::vector<double> values;
  /// A step table has each value from its knot up to the next.
  Interpolation interpolation = Interpolation::linear;
  /// What lies in [0, period) repeats. Only for tables of time, whose knots then lie in [0,
  /// period].
  std::optional<double> period;
  /// Variable::time or Variable::temperature.
  Variable of = Variable::time;
};

}  // namespace surfheat
