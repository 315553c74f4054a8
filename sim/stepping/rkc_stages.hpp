#pragma once

#include <vector>

#include "kernels/physics/physics.hpp"

namespace surfheat {

/// A stabilised Runge-Kutta method of third order, for a step of length 1.
///
/// Its stability polynomial is the one, of its degree and order, whose Chebyshev coefficients have
/// the least sum of squares. That stays under 0.75 in size past the first few decay rates, and is
/// far smaller for the stiffest modes. The stages are the terms of Clenshaw's recurrence for it.
/// Each is scaled so that it is itself of second order at some time within the step, as in the
/// method of Sommeijer, Shampine and Verwer. Then third order holds for nonlinear problems too.
/// See their "RKC: An Explicit Solver for Parabolic PDEs", 1997.
struct RkcStages {
  /// The greatest step times decay rate for which this many stages are stable.
  static double reach(int order, double count);
  /// The fewest that reach this far.
  static double count_for(int order, double stiffness);

  /// With the fewest stages. The order is 3, or 4, which then holds for linear problems only.
  RkcStages(int linear_order, double stiffness);

  int order;
  std::vector<LoadedStage> stages;
  /// Of each stage's result, as a share of the step.
  std::vector<double> times;
  /// As in LoadedStep. With the stages' own, they give the leading terms of the step's true error.
  double change_error_weight = 0;
  double end_error_weight = 0;

 private:
  void find_error_weights();
};

}  // namespace surfheat
