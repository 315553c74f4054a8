#pragma once

#include <optional>

#include "sim/stepping/integrator.hpp"

namespace surfheat {

/// Forward Euler: u += h f(t, u). With a given step, every step is that long, but for a shorter one
/// that lands on each frame and corner. Without one, the steps are short enough to meet the
/// tolerance, which is known only for linear problems that are constant between corners.
class EulerIntegrator final : public Integrator {
 public:
  /// Throws SettingError if the step is unstable at `fastest_rate`, or is needed and missing.
  EulerIntegrator(HeatEquation& equation, const StepSettings& settings, WorkCounts& counts,
                  std::optional<double> step, double fastest_rate);

  Method method() const override { return Method::euler; }
  void advance(Field& field, const Interval& interval, const ProgressCallback& progress) override;

  /// The step over an interval that ends `age` after the last corner.
  double step_for(double age, double fastest_rate) const;

 private:
  /// Takes one step, with all the conditions.
  void take_step(Field& field, double from, double to);

  HeatEquation& equation_;
  StepSettings settings_;
  WorkCounts& counts_;
  std::optional<double> step_;
  StageRunner stages_;
  Field scratch_;
};

}  // namespace surfheat
