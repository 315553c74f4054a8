#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "sim/model/instruction.hpp"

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

  double at(double argument) const;
  /// Bounds its values between two arguments, tightly if few rows lie between.
  std::pair<double, double> bounds(double low, double high) const;
  /// The same function, as a formula of `argument` that is as long as the table.
  std::vector<Instruction> as_formula(const Instruction& argument) const;

  bool operator==(const Table& other) const = default;
};

}  // namespace surfheat
