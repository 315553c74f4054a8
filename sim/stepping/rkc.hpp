#pragma once

#include "sim/stepping/scheme.hpp"
#include "sim/stepping/stage_runner.hpp"

namespace surfheat {

/// The second-order Runge-Kutta-Chebyshev method of Sommeijer, Shampine and Verwer. It is explicit,
/// and s stages are stable for steps up to 0.65 s^2 / L. Stages are kept as increments to the
/// field, so that float32 rounds the change, not the temperature.
class RkcScheme final : public Scheme {
 public:
  RkcScheme(HeatEquation& equation, WorkCounts& counts);

  Method method() const override { return Method::rkc; }
  void start(double time, const Field& field) override;
  double longest_step() const override;
  std::optional<AttemptResult> attempt(const Attempt& attempt, const Field& field,
                                       Field& next) override;
  const Field& end_rate() const override { return rate_; }
  void accept() override;
  void keep(StateArchive& archive) override;

  /// The stages of a stable step, where `stiffness` is h L.
  static double stages_for(double stiffness);

 private:
  /// Each takes a step of `stage_count` stages, and returns its joules. It sets `next`, and leaves
  /// `change_`, `rate_` and `power_` as they are at the end. The first needs a constant slope.
  EnergyFlow run_as_list(const Attempt& attempt, int stage_count, const Field& field, Field& next);
  EnergyFlow run_one_by_one(const Attempt& attempt, int stage_count, const Field& field,
                            Field& next);

  HeatEquation& equation_;
  WorkCounts& counts_;
  StageRunner runner_;
  /// At the start of the step, and at its latest stage.
  Field start_rate_;
  Field rate_;
  EnergyFlow start_power_;
  EnergyFlow power_;
  /// The last two stages, less the field.
  Field change_;
  Field earlier_change_;
  double fastest_rate_ = 0;
};

}  // namespace surfheat
