#pragma once

#include "sim/stepping/integrator.hpp"

namespace surfheat {

/// Forward Euler: u += h A u. With `time.step` every step is that long, but for a shorter one that
/// lands on each frame. Without it, the steps are short enough to meet the tolerance.
class EulerIntegrator final : public Integrator {
 public:
  EulerIntegrator(Backend& backend, const SystemFacts& facts, TimeSettings time,
                  const SolverSettings& settings);

  void advance(Field& field, double from, double to, const ProgressCallback& progress) override;

  /// How many stages the whole run takes. Throws SettingError if `time.step` is unstable.
  static double estimated_stages(const SystemFacts& facts, const TimeSettings& time,
                                 const SolverSettings& settings);

 private:
  TimeSettings time_;
  double tolerance_;
  Field previous_;
};

}  // namespace surfheat
