#pragma once

#include "sim/stepping/integrator.hpp"

namespace surfheat {

/// For linear problems that are constant between corners. It takes each step with a Chebyshev
/// expansion of the exact solution,
///
///     u(t + h) = u + h phi(h J) f(u),    phi(s) = (exp(s) - 1) / s,
///
/// cut off where a bound on the error meets the tolerance. Any step is stable, and costs a number
/// of stages that grows as its square root.
class ChebyshevIntegrator final : public Integrator {
 public:
  ChebyshevIntegrator(HeatEquation& equation, const StepSettings& settings, WorkCounts& counts);

  Method method() const override { return Method::chebyshev; }
  void advance(Field& field, const Interval& interval, const ProgressCallback& progress) override;

  /// About how many stages an interval of this duration takes.
  static double estimated_stages(double duration, double fastest_rate, const EquationFacts& facts,
                                 const StepSettings& settings);

 private:
  /// Leaves h phi(h J) rate_ in `current_`, to within h `error` times the rate's norm, and that
  /// change's mean over the step in `mean_`, if there is one.
  void sum_series(double step, double fastest, double error,
                  const std::function<void(double)>& done_share);

  HeatEquation& equation_;
  StepSettings settings_;
  WorkCounts& counts_;
  StageRunner stages_;
  Field rate_;
  Field current_;
  Field previous_;
  /// Null in plain diffusion, which has no conditions to integrate.
  Field mean_;
};

}  // namespace surfheat
