#pragma once

#include <vector>

#include "kernels/backend.hpp"

namespace surfheat {

/// Solves M A x = M b, where M is about the inverse of A, and is itself an inexact solve.
/// Saad and Schultz, "GMRES", 1986.
class GmresSolver : public LinearSolver {
 public:
  explicit GmresSolver(Backend& backend) : backend_(backend) {}

  SolveReport solve(double shift, const Field& b, Field& x, const SolveTolerance& goal) override;

 protected:
  /// result = M b.
  virtual SolveReport precondition(double shift, const Field& b, Field& result,
                                   const SolveTolerance& goal) = 0;
  /// result = M A x, to that share of x.
  virtual SolveReport apply(double shift, const Field& x, Field& result, double tolerance) = 0;

  Backend& backend() { return backend_; }

 private:
  Field& vector(int index);
  /// Returns its length.
  double normalise(int index);

  Backend& backend_;
  std::vector<Field> basis_;
};

}  // namespace surfheat
