#pragma once

#include "sim/stepping/integrator.hpp"

namespace surfheat {

struct ChosenMethod {
  std::unique_ptr<Integrator> integrator;
  /// About how many products with the operator the run takes, or their worth in implicit steps.
  double estimated_stages = 0;
};

/// What an integrator works with, beside the equation.
struct StepHooks {
  WorkCounts& counts;
  /// As in StepSettings.
  PeakTracker* peaks = nullptr;
  std::function<void()> pause;
};

/// The method that `settings` names, or for "auto" `first`, or if that is "auto" too the one of
/// least estimated cost. The equation is linearised at the start. Throws SettingError if the method
/// does not suit the problem.
ChosenMethod choose_method(HeatEquation& equation, const TimeSettings& time,
                           const SolverSettings& settings, const StepHooks& hooks, Method first);

}  // namespace surfheat
