#pragma once

#include "sim/stepping/integrator.hpp"

namespace surfheat {

struct ChosenMethod {
  std::unique_ptr<Integrator> integrator;
  /// About how many products with the operator the run takes, or their worth in implicit steps.
  double estimated_stages = 0;
};

/// The method that `settings` names, or for "auto" the one of least estimated cost. The equation is
/// linearised at the start. Throws SettingError if the method does not suit the problem.
/// `peaks` may be null.
ChosenMethod choose_method(HeatEquation& equation, const TimeSettings& time,
                           const SolverSettings& settings, WorkCounts& counts, PeakTracker* peaks);

}  // namespace surfheat
