#pragma once

#include <vector>

#include "sim/stepping/stage_runner.hpp"

namespace surfheat {

/// For linear problems whose J is constant between breakpoints, while f drifts there in a straight
/// line, by g over a step. It takes each step with Chebyshev expansions of the exact solution,
///
///     u(t + h) = u + h phi_1(h J) f(t, u) + h phi_2(h J) g,
///
/// cut off where a bound on the error meets the tolerance. Any step is stable, and costs a number
/// of stages that grows as its square root.
/// After Tal-Ezer, "Spectral Methods in Time for Parabolic Problems", 1989.
class ChebyshevIntegrator final : public Integrator {
 public:
  ChebyshevIntegrator(HeatEquation& equation, StepSettings settings, WorkCounts& counts);

  Method method() const override { return Method::chebyshev; }
  void advance(Field& field, const Interval& interval, const ProgressCallback& progress) override;
  void serialize(StateArchive& archive) override;

  /// About how many stages an interval of this duration takes.
  static double estimated_stages(double duration, double fastest_rate, const EquationTraits& traits,
                                 const StepSettings& settings);

 private:
  struct Step {
    double from = 0;
    double length = 0;
    /// L, which bounds the decay rates of J.
    double fastest_rate = 0;
    /// The series for f and for g. Each is empty where its field is zero.
    std::vector<double> of_rate;
    std::vector<double> of_drift;
    /// g, as a share of `drift_`.
    double drift_share = 0;
  };

  /// Sets `drift_` to the change in f from now to `time`, with the free rows as they are.
  FieldStatistics measure_drift(double time, const Field& field);
  /// The next step towards `to`, where the equation's scratch field holds f.
  Step plan_step(double from, double to, const Field& field);
  /// Returns the joules.
  EnergyFlow take_step(const Step& step, Field& field, const ProgressCallback& progress);
  /// Sets `current_` to `factor` h p(h J) `forcing`, and adds to `mean_` that change's mean over
  /// the step.
  void sum_series(const Step& step, const std::vector<double>& series, double factor,
                  const Field& forcing, const std::function<void(double)>& done_share);

  HeatEquation& equation_;
  StepSettings settings_;
  WorkCounts& counts_;
  StageRunner stages_;
  Field current_;
  Field previous_;
  /// Null in plain diffusion, which has no conditions to integrate.
  Field mean_;
  /// Null if nothing changes between breakpoints.
  Field drift_;
  /// The time of a pause within an interval, or else 0.
  double paused_at_ = 0;
};

}  // namespace surfheat
