#pragma once

#include <array>

#include "sim/stepping/scheme.hpp"
#include "sim/stepping/tail_solver.hpp"

namespace surfheat {

/// Kennedy and Carpenter's ESDIRK4(3)6L[2]SA: five implicit stages with the same matrix, each of
/// second order. It is L-stable and of fourth order, so its steps follow the solution, however
/// stiff the mesh.
/// See their "Diagonally Implicit Runge-Kutta Methods for Ordinary Differential Equations", 2016.
class EsdirkScheme final : public Scheme {
 public:
  /// With the start's.
  static constexpr int slope_count = 6;

  EsdirkScheme(HeatEquation& equation, WorkCounts& counts, double tolerance);

  Method method() const override { return Method::implicit; }
  void start(double time, const Field& field) override;
  double folds_per_step(double error) const override;
  bool attempt(const Attempt& attempt, const Field& field, Field& next) override;
  std::optional<AttemptResult> result() override;
  Field& error() override { return work_; }
  double doubt_share() const override { return 0.7; }
  const Field& end_rate() const override { return slopes_.back(); }
  const Field& end_values(const Field& next) override {
    return equation_.physics().values_of(next);
  }
  void accept() override;
  bool damp(std::span<Field> errors, double duration, int steps, double time,
            const Field& field) override;
  bool settle() override { return solver_.settle(); }
  void serialize(StateArchive& archive) override;

 private:
  using Weights = std::array<double, slope_count>;

  /// result = `factor` times the weighted slopes, plus `base` if that is not null.
  void sum_slopes(const Field& base, double factor, const Weights& weights, Field& result);
  /// Solves stage = base_ + own weight * step * f(time, stage), from the guess in `stage`, and sets
  /// `slope` and `power` to those of the solution. False if that did not converge.
  bool solve_stage(const Attempt& attempt, double time, Field& stage, Field& slope,
                   EnergyFlow& power);
  /// Leaves it in `work_`.
  bool estimate_error(const Attempt& attempt);

  HeatEquation& equation_;
  WorkCounts& counts_;
  /// The step's error, over its estimate.
  double error_share_;
  TailSolver solver_;
  std::array<Field, slope_count> slopes_;
  std::array<EnergyFlow, slope_count> powers_;
  Field base_;
  Field work_;
  /// The last attempt's.
  double step_ = 0;
  /// What its estimate left of the loss.
  double loss_share_ = 1;
  /// False until a step has damped the stiff modes in the first slope.
  bool can_extrapolate_ = false;
};

}  // namespace surfheat
