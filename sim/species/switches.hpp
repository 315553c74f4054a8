#pragma once

#include <vector>

#include "sim/assembly/network.hpp"

namespace surfheat {

/// Whether a rate of that species jumps with some field.
bool is_switched(const Network& field);

/// Has the rates' comparisons read Operand::held, if each compares a field with a number, in the
/// rate of a species that stays put. Otherwise it holds none, since two rates that share a jump
/// must take it alike to conserve their sum.
Switches hold_switches(std::vector<Network>& fields);

}  // namespace surfheat
