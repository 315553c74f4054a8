#pragma once

#include <array>
#include <optional>

#include "sim/model/instruction.hpp"

/// Interval arithmetic over bytecode, after Moore, "Interval Analysis", 1966. It rounds as the
/// bytecode itself does, since what matters is where the computed formula switches.
namespace surfheat {

/// Holds every number that a part of a formula gives over some range of its variables.
struct Enclosure {
  double low = 0;
  double high = 0;

  bool is_point() const { return low == high; }
  bool is(double value) const { return low == value && high == value; }
  bool operator==(const Enclosure&) const = default;

  /// Of the absolute value.
  Enclosure magnitude() const;
  /// None if it holds both 0 and other numbers.
  std::optional<bool> truth() const;
};

using Operands = std::array<Enclosure, 3>;

/// Of the instruction's result. Where that may be undefined, it is the whole line.
Enclosure enclose(Opcode opcode, const Operands& operands);

/// For a switch: a number for the smooth branch that it stays on, or none if it may leave it.
std::optional<double> branch_of(Opcode opcode, const Operands& operands);

}  // namespace surfheat
