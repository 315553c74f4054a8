#pragma once

#include <vector>

#include "kernels/linear_solver.hpp"
#include "kernels/multigrid/solver_functors.hpp"

namespace surfheat::multigrid {

/// The scalars of conjugate gradients, in the arrangement of Chronopoulos and Gear, which needs one
/// reduction an iteration.
/// See their "s-Step Iterative Methods for Symmetric Linear Systems", 1989.
class CgRecurrence {
 public:
  enum class Status { running, converged, failed };

  /// `amplification` is what is known beforehand of the ratio of the error to the preconditioned
  /// residual.
  CgRecurrence(const SolveTolerance& goal, double amplification)
      : goal_(goal), amplification_(amplification) {}

  /// Finds the next step. Once converged, that step is still to be taken.
  Status update(const Products& products);

  Step step() const { return step_; }

 private:
  /// Whether all Ritz values of the preconditioned matrix exceed `bound`.
  bool spectrum_exceeds(double bound) const;

  SolveTolerance goal_;
  double amplification_;
  Step step_;
  std::vector<Step> steps_;
  double residual_z_ = 0;
  /// p' A p for the direction p.
  double energy_ = 0;
};

}  // namespace surfheat::multigrid
