#pragma once

#include <functional>
#include <vector>

#include "mesh/cotangent.hpp"

namespace surfheat::bench {

/// The field with each of its modes scaled by `gain(rate)`, where rate is the mode's eigenvalue of
/// M^-1 K, to about 1e-11. `gain` must be smooth, at most about one, and vary no faster than
/// exp(-rate * duration). It shares no code with surfheat's integrators.
std::vector<double> scale_modes(const CotangentOperator& cotangent,
                                const std::vector<double>& field, double duration,
                                const std::function<double(double)>& gain);

}  // namespace surfheat::bench
