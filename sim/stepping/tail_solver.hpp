#pragma once

#include <memory>

#include "sim/stepping/integrator.hpp"

namespace surfheat {

/// Linear solves for implicit steps, which can keep the faint tail of their solution right.
///
/// Conjugate gradients leave noise of one size in every row. Ahead of a front the true values are
/// far smaller, and a growth term would ignite that noise. So what lies near the noise is dropped,
/// and those rows are solved again on their own scale, a few decades at a time.
class TailSolver {
 public:
  TailSolver(HeatEquation& equation, WorkCounts& counts);

  /// Replaces `field` by (shift - J)^-1 field. If growth may magnify a value by `folds` e-folds,
  /// then values that much below the largest still have some digits, and none below those is noise.
  /// False if it did not converge.
  bool solve(double shift, const SolveTolerance& goal, Field& field, double folds = 0);

  /// The same for errors, which only decay.
  bool damp(double shift, Field& field);

  /// How many plain solves one with these folds takes, at most.
  static int rounds_for(double folds);

  /// Where conductances vary, the multigrid's coarse levels remember those of some earlier step,
  /// which no saved state holds. So every run starts anew now and then. Returns whether that is
  /// now.
  bool settle();

 private:
  /// With enthalpy, `solve` finds a change of T, and this makes it one of state.
  bool in_states(double shift, const SolveTolerance& goal, Field& field,
                 const std::function<bool(const SolveTolerance&)>& solve);
  bool solve_with_tail(double shift, Field& field, int rounds);
  bool count(const SolveReport& report);
  bool solve_once(double shift, const SolveTolerance& goal, Field& field);

  HeatEquation& equation_;
  WorkCounts& counts_;
  std::unique_ptr<LinearSolver> solver_;
  /// Those that `solver_` has taken.
  std::int64_t iterations_ = 0;
  /// Null until a tail is first solved for.
  Field solution_;
  Field correction_;
  Field copy_;
};

}  // namespace surfheat
