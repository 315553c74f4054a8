#include "sim/formulas/enclosure.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <numbers>

namespace surfheat {
namespace {

using std::numbers::pi;

constexpr Enclosure whole_line{-HUGE_VAL, HUGE_VAL};

Enclosure hull(std::initializer_list<double> values) {
  if (std::ranges::any_of(values, [](double value) { return std::isnan(value); })) {
    return whole_line;
  }
  return {std::ranges::min(values), std::ranges::max(values)};
}

Enclosure of_truth(bool may_be_false, bool may_be_true) {
  return {may_be_false ? 0.0 : 1.0, may_be_true ? 1.0 : 0.0};
}

/// For a function that only rises, or only falls.
Enclosure at_ends(Opcode opcode, const Enclosure& a) {
  return hull({bytecode::apply(opcode, a.low), bytecode::apply(opcode, a.high)});
}

/// For one that does so in each operand.
Enclosure at_corners(Opcode opcode, const Enclosure& a, const Enclosure& b) {
  const auto at = [&](double left, double right) {
    const bool is_zero = opcode == Opcode::multiply && (left == 0 || right == 0);
    return is_zero ? 0 : bytecode::apply(opcode, left, right);
  };
  return hull({at(a.low, b.low), at(a.low, b.high), at(a.high, b.low), at(a.high, b.high)});
}

Enclosure within(const Enclosure& a, double low, double high) {
  return {std::clamp(a.low, low, high), std::clamp(a.high, low, high)};
}

/// Whether `a` holds `phase` plus some whole number of periods.
bool meets(const Enclosure& a, double phase, double period) {
  return !(std::floor((a.high - phase) / period) < (a.low - phase) / period);
}

Enclosure of_wave(Opcode opcode, const Enclosure& a, double crest) {
  const Enclosure ends = at_ends(opcode, a);
  return {meets(a, crest + pi, 2 * pi) ? -1 : ends.low, meets(a, crest, 2 * pi) ? 1 : ends.high};
}

Enclosure of_power(const Enclosure& a, const Enclosure& b) {
  if (!b.is_point() || b.low != std::round(b.low)) {
    return at_corners(Opcode::power, within(a, 0, HUGE_VAL), b);
  }
  if (std::fmod(b.low, 2) == 0) {
    return at_corners(Opcode::power, a.magnitude(), b);
  }
  return b.low < 0 && a.magnitude().low == 0 ? whole_line : at_corners(Opcode::power, a, b);
}

std::optional<double> turns_of_remainder(const Enclosure& a, const Enclosure& b) {
  const auto turns = [](double number, double divisor) {
    return std::round((number - bytecode::floored_remainder(number, divisor)) / divisor);
  };
  const Enclosure all = hull(
      {turns(a.low, b.low), turns(a.low, b.high), turns(a.high, b.low), turns(a.high, b.high)});
  return all.is_point() && b.magnitude().low > 0 ? std::optional(all.low) : std::nullopt;
}

Enclosure of_one(Opcode opcode, const Enclosure& a) {
  using enum Opcode;
  switch (opcode) {
    case logical_not:
      return of_truth(a.truth() != false, a.truth() != true);
    case square:
    case abs:
    case cosh:
      return at_ends(opcode, a.magnitude());
    case sqrt:
    case log:
    case log10:
      return at_ends(opcode, within(a, 0, HUGE_VAL));
    case asin:
    case acos:
      return at_ends(opcode, within(a, -1, 1));
    case sin:
      return of_wave(opcode, a, pi / 2);
    case cos:
      return of_wave(opcode, a, 0);
    case tan:
      return meets(a, pi / 2, pi) ? whole_line : at_ends(opcode, a);
    default:
      return at_ends(opcode, a);
  }
}

Enclosure of_two(Opcode opcode, const Enclosure& a, const Enclosure& b) {
  using enum Opcode;
  const bool may_meet = a.low <= b.high && b.low <= a.high;
  switch (opcode) {
    case divide:
      return b.magnitude().low == 0 && !a.is(0) ? whole_line : at_corners(opcode, a, b);
    case power:
      return of_power(a, b);
    case equal:
      return of_truth(true, may_meet);
    case not_equal:
      return of_truth(may_meet, true);
    case logical_and:
      return of_truth(a.truth() != true || b.truth() != true,
                      a.truth() != false && b.truth() != false);
    case logical_or:
      return of_truth(a.truth() != true && b.truth() != true,
                      a.truth() != false || b.truth() != false);
    case atan2:
      return b.low <= 0 && a.magnitude().low == 0 ? Enclosure{-pi, pi} : at_corners(opcode, a, b);
    case mod:
      return turns_of_remainder(a, b) ? at_corners(opcode, a, b) : hull({0, b.low, b.high});
    default:
      return at_corners(opcode, a, b);
  }
}

}  // namespace

Enclosure Enclosure::magnitude() const {
  return {std::max({low, -high, 0.0}), std::max(high, -low)};
}

std::optional<bool> Enclosure::truth() const {
  return is(0) || low > 0 || high < 0 ? std::optional(!is(0)) : std::nullopt;
}

Enclosure enclose(Opcode opcode, const Operands& operands) {
  const auto& [a, b, c] = operands;
  switch (operand_count(opcode)) {
    case 1:
      return a.is_point() ? hull({bytecode::apply(opcode, a.low)}) : of_one(opcode, a);
    case 2:
      return a.is_point() && b.is_point() ? hull({bytecode::apply(opcode, a.low, b.low)})
                                          : of_two(opcode, a, b);
    default:
      return b.truth() ? (*b.truth() ? c : a) : hull({a.low, a.high, c.low, c.high});
  }
}

std::optional<double> branch_of(Opcode opcode, const Operands& operands) {
  const auto& [a, b, unused] = operands;
  Enclosure branches;
  switch (opcode) {
    case Opcode::mod:
      return turns_of_remainder(a, b);
    case Opcode::abs:
      branches = enclose(Opcode::less, {a, {}});
      break;
    case Opcode::min:
    case Opcode::max:
      branches = enclose(Opcode::less, operands);
      break;
    default:
      branches = enclose(opcode, operands);
  }
  return branches.is_point() ? std::optional(branches.low) : std::nullopt;
}

}  // namespace surfheat
