#pragma once

#include <optional>

#include "sim/stepping/stage_runner.hpp"

namespace surfheat {

/// Forward Euler: u += h f(t, u). With a given step, every step is that long, but for a shorter one
/// that lands on each frame and breakpoint. Without one, the steps are short enough to meet the
/// tolerance, which is known only for linear problems that are constant between breakpoints.
class EulerIntegrator final : public Integrator {
 public:
  /// Throws SettingError if the step is unstable at `fastest_rate`, or is needed and missing.
  EulerIntegrator(HeatEquation& equation, StepSettings settings, WorkCounts& counts,
                  std::optional<double> step, double fastest_rate);

  Method method() const override { return Method::euler; }
  void advance(Field& field, const Interval& interval, const ProgressCallback& progress) override;
  void serialize(StateArchive& archive) override;

  /// The step over an interval that ends `age` after the last breakpoint.
  double step_for(double age, double fastest_rate) const;

 private:
  /// `count` steps of one length over an interval, of which the last may be shorter.
  struct Steps {
    double from = 0;
    double to = 0;
    double length = 0;
    std::int64_t count = 0;

    double start_of(std::int64_t step) const;
    double length_of(std::int64_t step) const;
  };

  /// Without conditions: a batch of steps from `first` on, as one list of stages. Returns how many.
  std::int64_t diffuse(Field& field, const Steps& steps, std::int64_t first,
                       const ProgressCallback& progress);
  /// Where the slope is constant: as many steps from `first` on as rounding allows, as one list of
  /// stages. Returns how many.
  std::int64_t take_linear_steps(Field& field, const Steps& steps, std::int64_t first,
                                 const ProgressCallback& progress);
  /// Takes one step, with all the conditions.
  void take_step(Field& field, double from, double to);
  /// Throws std::runtime_error if a given step has become unstable, at the J last linearised.
  void require_stable(double from, double length);

  HeatEquation& equation_;
  StepSettings settings_;
  WorkCounts& counts_;
  std::optional<double> step_;
  StageRunner stages_;
  /// Within an interval: the length of its steps, and how many are done. Between them, none is.
  double length_ = 0;
  std::int64_t done_ = 0;
  /// Null unless `take_linear_steps` is used: the change in the field, before and after a step, and
  /// its mean over the steps.
  Field change_;
  Field earlier_change_;
  Field mean_change_;
};

}  // namespace surfheat
