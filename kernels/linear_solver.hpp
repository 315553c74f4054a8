#pragma once

#include "kernels/field.hpp"

namespace surfheat {

/// A solve ends when the estimated error at every row is at most `absolute`, or at most `relative`
/// times the solution's largest magnitude.
struct SolveTolerance {
  double absolute = 0;
  double relative = 0;
};

struct SolveReport {
  int iterations = 0;
  bool converged = false;
};

/// Conjugate gradients with a multigrid preconditioner, on the processor of the back end that made
/// it, and in double whatever that back end's precision.
class LinearSolver {
 public:
  virtual ~LinearSolver() = default;

  /// Solves (shift - J) x = b on the free rows, from x = 0, where J x = A x - loss * x with the
  /// back end's conductances and loss as they stand. `shift` is in 1/s, and not negative; if it is
  /// zero, every part needs a fixed row or some loss. On fixed rows b is ignored, and x is zero.
  /// `x` may be `b`.
  ///
  /// However loose the goal, the residual times capacity sums to zero over the free rows, to
  /// rounding: a solve neither makes nor loses heat.
  virtual SolveReport solve(double shift, const Field& b, Field& x, const SolveTolerance& goal) = 0;

  /// The same without the parts of J that may grow, to let errors decay by. `x` holds b at first.
  virtual SolveReport damp(double shift, Field& x, const SolveTolerance& goal) {
    return solve(shift, x, x, goal);
  }
};

}  // namespace surfheat
