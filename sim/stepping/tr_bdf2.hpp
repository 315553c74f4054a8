#pragma once

#include "sim/stepping/scheme.hpp"

namespace surfheat {

/// TR-BDF2: a trapezoidal stage and then a backward-difference one, with the same matrix. It is
/// implicit, L-stable and of second order, so its steps follow the solution, however stiff the
/// mesh.
class TrBdf2Scheme final : public Scheme {
 public:
  TrBdf2Scheme(HeatEquation& equation, WorkCounts& counts);

  Method method() const override { return Method::implicit; }
  void start(double time, const Field& field) override;
  std::optional<AttemptResult> attempt(const Attempt& attempt, const Field& field,
                                       Field& next) override;
  const Field& end_rate() const override { return end_slope_; }
  void accept() override;
  bool settle() override;
  void keep(StateArchive& archive) override;

 private:
  /// Solves stage = base_ + reach * f(time, stage), from the guess in `stage`, and sets `slope` and
  /// `power` to those of the solution. False if that did not converge.
  bool solve_stage(double time, double reach, double expected_error, Field& stage, Field& slope,
                   EnergyFlow& power);
  /// Replaces `work_` by (shift - J)^-1 work_.
  bool solve(double shift, const SolveGoal& goal);

  HeatEquation& equation_;
  WorkCounts& counts_;
  std::unique_ptr<LinearSolver> solver_;
  /// Those that `solver_` has taken.
  std::int64_t solver_iterations_ = 0;
  Field start_slope_;
  Field middle_slope_;
  Field end_slope_;
  Field base_;
  Field work_;
  EnergyFlow start_power_;
  EnergyFlow end_power_;
  /// False until a step has damped the stiff modes in `start_slope_`.
  bool can_extrapolate_ = false;
};

}  // namespace surfheat
