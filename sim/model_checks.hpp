#pragma once

#include "sim/domain.hpp"

namespace surfheat {

/// Throws SettingError for a wall that cannot be meant: one thicker than its part is wide, or one
/// on a closed mesh that is plainly both faces of a thin solid.
void check_shell(const Domain& domain, const Problem& problem, Notices& notices);

}  // namespace surfheat
