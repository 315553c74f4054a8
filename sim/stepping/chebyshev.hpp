#pragma once

#include "sim/stepping/integrator.hpp"

namespace surfheat {

/// Takes each step with a Chebyshev expansion of the exact solution,
///
///     u(t + h) = u + h phi(h A) A u,    phi(s) = (exp(s) - 1) / s,
///
/// cut off where a bound on the error meets the tolerance. Any step is stable, and costs a number
/// of stages that grows as its square root.
class ChebyshevIntegrator final : public Integrator {
 public:
  ChebyshevIntegrator(Backend& backend, const SystemFacts& facts, const TimeSettings& time,
                      const SolverSettings& settings);

  void advance(Field& field, double from, double to, const ProgressCallback& progress) override;

  /// About how many stages the whole run takes.
  static double estimated_stages(const SystemFacts& facts, const TimeSettings& time,
                                 const SolverSettings& settings);

 private:
  /// Leaves h phi(h A) rate_ in `current_`, to within `error` times the rate's norm.
  void sum_series(double step, double error, const std::function<void(double)>& done_share);

  double longest_step_;
  /// The truncation error allowed between two frames.
  double interval_error_;
  /// The most that h * max|A u| may be.
  double greatest_change_;
  Field rate_;
  Field current_;
  Field previous_;
};

}  // namespace surfheat
