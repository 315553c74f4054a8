#pragma once

#include "sim/assembly/network.hpp"
#include "sim/wall/wall_plan.hpp"

namespace surfheat {

/// Turns a thin shell's network, which has typical conductivities and no contacts yet, into that of
/// a wall of `count` layers. Throws SettingError if the plan has a doubt.
void add_layers(const Domain& domain, const Problem& problem, const WallPlan& plan, int count,
                Network& network, Assembly& assembly);

}  // namespace surfheat
