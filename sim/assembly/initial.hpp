#pragma once

#include <vector>

#include "kernels/physics/packed_physics.hpp"
#include "sim/domain.hpp"
#include "sim/schedule.hpp"

namespace surfheat {

/// The temperature that each unknown starts from, before any is fixed. For a steady state with no
/// [initial], it is a guess from `physics`' conditions. Throws SettingError.
std::vector<double> initial_temperatures(const Domain& domain, const Problem& problem,
                                         const PackedPhysics& physics, Schedule schedule);

/// Centred on the mean temperature, and as wide as the initial, fixed and ambient ones.
StoredScale choose_scale(const std::vector<double>& temperatures,
                         const std::vector<double>& capacity, const PackedPhysics& physics,
                         Schedule schedule);

}  // namespace surfheat
