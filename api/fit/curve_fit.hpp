#pragma once

#include <functional>
#include <surfheat/fit.hpp>

#include "api/fit/trials.hpp"

namespace surfheat {

/// Makes the run that the user gets, as `run` would with these values, and returns its curves.
using FinalRun = std::function<Trials::Curves(const fitting::Numbers& values)>;

/// Finds the values with which the trials best match the measured curves, and their intervals. It
/// says each step, and warns of what is in doubt. The last call of `final_run` has those values.
/// The result has no run, misfit, report or plot.
FitResult fit_curves(FitConfig& source, const Config& first, Trials& trials,
                     const FinalRun& final_run, Context& context);

}  // namespace surfheat
