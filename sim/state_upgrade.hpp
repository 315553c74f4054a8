#pragma once

#include "sim/assembly/assembly.hpp"
#include "sim/model/saved_state.hpp"

namespace surfheat {

/// Of what a Simulation saves. A state without one is of version 1.
inline constexpr double state_version = 2;

/// Brings a state of version 1 up to date, for the same problem as it is assembled now. Returns
/// whether that moved the start of the steps, whose time must then be entered.
bool upgrade_state(SavedState& state, const Assembly& assembly, const StoredScale& now);

}  // namespace surfheat
