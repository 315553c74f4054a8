#pragma once

#include <vector>

#include "kernels/backend_options.hpp"
#include "kernels/physics/packed_physics.hpp"
#include "sim/domain.hpp"
#include "sim/schedule.hpp"

namespace surfheat {

/// The temperature that each unknown starts from, before any is fixed. For a steady state with no
/// [initial], it is a guess from `physics`' conditions. Throws SettingError.
std::vector<double> initial_temperatures(const Domain& domain, const Problem& problem,
                                         const PackedPhysics& physics, Schedule schedule);

/// Sets the range of the initial, fixed and ambient temperatures, and a scale as wide as that. It
/// is centred on the mean temperature, or on zero if a source depends on T.
void choose_scale(const std::vector<double>& temperatures, const std::vector<double>& capacity,
                  Schedule schedule, Precision precision, PackedPhysics& physics);

}  // namespace surfheat
