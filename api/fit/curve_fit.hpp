#pragma once

#include <surfheat/fit.hpp>

#include "api/fit/trials.hpp"

namespace surfheat {

/// Finds the values with which the trials best match the measured curves, and their intervals. It
/// says each step, and warns of what is in doubt. The result has no run, misfit, report or plot.
FitResult fit_curves(const FitConfig& source, const Config& first, Trials& trials,
                     Context& context);

}  // namespace surfheat
