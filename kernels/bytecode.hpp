#pragma once

#include <cmath>
#include <cstdint>

#include "core/host_device.hpp"

namespace surfheat {

/// Sorted by the number of operands, which `operand_count` relies on.
///
/// Truth is 1 or 0, and any number but 0 counts as true. NaN means "undefined" and is never hidden:
/// it passes through min, max and comparisons, and is dropped only where it cannot matter, as in
/// `0 && NaN` or the branch that `select` does not take.
enum class Opcode : std::uint8_t {
  // None.
  constant,
  variable,
  // One.
  negate,
  logical_not,
  square,
  abs,
  sqrt,
  exp,
  log,
  log10,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  tanh,
  erf,
  floor,
  ceil,
  // Two, the left one pushed first.
  add,
  subtract,
  multiply,
  divide,
  power,
  less,
  less_equal,
  greater,
  greater_equal,
  equal,
  not_equal,
  logical_and,
  logical_or,
  min,
  max,
  atan2,
  mod,
  // Three: the value if false, the condition, the value if true. In this order a chain
  // `a ? b : c ? d : ...` needs no deeper a stack than one choice does.
  select,
};

/// The most values that a program may hold at once.
inline constexpr int bytecode_stack_size = 32;

/// How many values the instruction takes from the stack. Each leaves one.
SURFHEAT_HOST_DEVICE constexpr int operand_count(Opcode opcode) {
  if (opcode < Opcode::negate) {
    return 0;
  }
  if (opcode < Opcode::add) {
    return 1;
  }
  return opcode < Opcode::select ? 2 : 3;
}

namespace bytecode {

/// `value`, or NaN where an operand is.
SURFHEAT_HOST_DEVICE inline double unless_nan(double a, double b, double value) {
  return std::isnan(a) || std::isnan(b) ? a + b : value;
}

SURFHEAT_HOST_DEVICE inline double truth(double a, double b, bool holds) {
  return unless_nan(a, b, holds ? 1 : 0);
}

SURFHEAT_HOST_DEVICE inline bool is_true(double a) {
  return a != 0 && !std::isnan(a);
}

/// With the divisor's sign, so that a periodic pattern goes on unchanged through zero.
SURFHEAT_HOST_DEVICE inline double floored_remainder(double a, double divisor) {
  const double remainder = std::fmod(a, divisor);
  return remainder != 0 && (remainder < 0) != (divisor < 0) ? remainder + divisor : remainder;
}

// clang-format off
SURFHEAT_HOST_DEVICE inline double apply(Opcode opcode, double a) {
  switch (opcode) {
    case Opcode::negate:      return -a;
    case Opcode::logical_not: return truth(a, a, a == 0);
    case Opcode::square:      return a * a;
    case Opcode::abs:         return std::fabs(a);
    case Opcode::sqrt:        return std::sqrt(a);
    case Opcode::exp:         return std::exp(a);
    case Opcode::log:         return std::log(a);
    case Opcode::log10:       return std::log10(a);
    case Opcode::sin:         return std::sin(a);
    case Opcode::cos:         return std::cos(a);
    case Opcode::tan:         return std::tan(a);
    case Opcode::asin:        return std::asin(a);
    case Opcode::acos:        return std::acos(a);
    case Opcode::atan:        return std::atan(a);
    case Opcode::sinh:        return std::sinh(a);
    case Opcode::cosh:        return std::cosh(a);
    case Opcode::tanh:        return std::tanh(a);
    case Opcode::erf:         return std::erf(a);
    case Opcode::floor:       return std::floor(a);
    case Opcode::ceil:        return std::ceil(a);
    default:                  return NAN;
  }
}

SURFHEAT_HOST_DEVICE inline double apply(Opcode opcode, double a, double b) {
  switch (opcode) {
    case Opcode::add:           return a + b;
    case Opcode::subtract:      return a - b;
    case Opcode::multiply:      return a * b;
    case Opcode::divide:        return a / b;
    case Opcode::power:         return unless_nan(a, b, std::pow(a, b));
    case Opcode::less:          return truth(a, b, a < b);
    case Opcode::less_equal:    return truth(a, b, a <= b);
    case Opcode::greater:       return truth(a, b, a > b);
    case Opcode::greater_equal: return truth(a, b, a >= b);
    case Opcode::equal:         return truth(a, b, a == b);
    case Opcode::not_equal:     return truth(a, b, a != b);
    case Opcode::logical_and:   return a == 0 || b == 0 ? 0 : unless_nan(a, b, 1);
    case Opcode::logical_or:    return is_true(a) || is_true(b) ? 1 : unless_nan(a, b, 0);
    case Opcode::min:           return unless_nan(a, b, a < b ? a : b);
    case Opcode::max:           return unless_nan(a, b, a > b ? a : b);
    case Opcode::atan2:         return std::atan2(a, b);
    case Opcode::mod:           return floored_remainder(a, b);
    default:                    return NAN;
  }
}
// clang-format on

SURFHEAT_HOST_DEVICE inline double select(double if_false, double condition, double if_true) {
  return unless_nan(condition, condition, condition != 0 ? if_true : if_false);
}

}  // namespace bytecode

}  // namespace surfheat
