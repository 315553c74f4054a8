#pragma once

#include "sim/assembly/network.hpp"
#include "sim/wall/wall_plan.hpp"

namespace surfheat {

/// Turns a thin shell's network, which has typical conductivities and no contacts yet, into that of
/// a wall of `count` layers, and returns its operator. Throws SettingError if the plan has a doubt.
PackedOperator add_layers(const Domain& domain, const Problem& problem, const WallPlan& plan,
                          int count, const Buckets<Neighbour>& conductances, Network& network,
                          Assembly& assembly);

}  // namespace surfheat
