#pragma once

#include "sim/stepping/integrator.hpp"

namespace surfheat {

/// What work costs, in stages with loads. They are the same on every processor, so that a run takes
/// the same steps on each, and are within a factor of two of what a CPU and a GPU measure.
namespace costs {

/// A linear stage in a long list, where patches share its read of the weights.
inline constexpr double listed_stage = 0.4;
/// An implicit step with its solves, and the multigrid's set-up.
inline double implicit_step(const EquationTraits& traits) {
  constexpr double irradiations = 30;
  // Each Newton pass of coupled fields takes a few solves, and one of enthalpy a close one.
  const double solves = traits.is_coupled() || traits.has_enthalpy ? 900 : 300;
  return (solves + irradiations * traits.irradiation_cost) / (1 + traits.irradiation_cost);
}
inline constexpr double implicit_setup = 600;
/// An implicit step is this much longer than an explicit one of the same error.
inline constexpr double implicit_stride = 2;

}  // namespace costs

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
  Controls* controls = nullptr;
};

/// The method that `settings` names, or for "auto" `first`, or if that is "auto" too the one of
/// least estimated cost. The equation is linearised at the start. Throws SettingError if the method
/// does not suit the problem.
ChosenMethod choose_method(HeatEquation& equation, const TimeSettings& time,
                           const SolverSettings& settings, const StepHooks& hooks, Method first);

}  // namespace surfheat
