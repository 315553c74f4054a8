#pragma once

#include "sim/stepping/rkc_stages.hpp"
#include "sim/stepping/scheme.hpp"
#include "sim/stepping/stage_runner.hpp"

namespace surfheat {

/// Explicit steps by RkcStages, each of which the back end takes as a whole. Stages are kept as
/// increments to the field, so that float32 rounds the change, not the temperature.
class RkcScheme final : public Scheme {
 public:
  RkcScheme(HeatEquation& equation, WorkCounts& counts);

  Method method() const override { return Method::rkc; }
  void start(double time, const Field& field) override;
  double longest_step() const override;
  double folds_per_step(double error) const override;
  bool attempt(const Attempt& attempt, const Field& field, Field& next) override;
  std::optional<AttemptResult> result() override;
  Field& error() override { return error_; }
  double doubt_share() const override { return 0.2; }
  const Field& end_rate() const override { return end_rate_; }
  const Field& end_values(const Field& next) override {
    return equation_.physics().values_at_end(next);
  }
  void accept() override;
  bool damp(std::span<Field> errors, double duration, int steps, double time,
            const Field& field) override;
  void serialize(StateArchive& archive) override;

  /// Of a stable step, where `stiffness` is h L.
  static double stages_for(double stiffness);

 private:
  void pass_switches(const StepFields& fields);

  HeatEquation& equation_;
  WorkCounts& counts_;
  StageRunner runner_;
  /// Those of the last attempt.
  RkcStages stages_{3, 0};
  LoadedStep step_;
  double length_ = 0;
  /// Rows that it let rest did not stay still.
  bool was_restless_ = false;
  Field start_rate_;
  Field end_rate_;
  Field error_;
  /// What that has added to the first field, and to its rate.
  double switched_amount_ = 0;
  double switched_power_ = 0;
  EnergyFlow start_power_;
  EnergyFlow end_power_;
  double fastest_rate_ = 0;
};

}  // namespace surfheat
