#pragma once

#include "mesh/parts.hpp"
#include "sim/assembly/assembly.hpp"
#include "sim/stepping/integrator.hpp"

namespace surfheat {

/// Solves f(u) = 0: by Newton's method for the loads, and Picard's for the conductivity.
class SteadyState {
 public:
  /// The equation is linearised at the first guess. Throws SettingError, naming the part, if
  /// nothing sets the level of one.
  SteadyState(const Domain& domain, Assembly& assembly, double tolerance, WorkCounts& counts);

  /// Turns the assembly's field into the steady state, and returns the watts that then flow. Throws
  /// std::runtime_error if it does not converge. `after_pass` may throw, to stop it.
  EnergyFlow solve(const std::function<void()>& after_pass);

 private:
  /// Whether a load that depends on T counts as fixing a level, even where it has no slope yet.
  enum class Feedback { anchors, ignored };

  /// The parts that have neither a fixed vertex nor, as last linearised, a loss.
  std::vector<Index> adrift_parts(Feedback feedback);
  /// Linearises at the field. Where a value is out of range, it first steps back towards the last.
  EnergyFlow linearise();
  /// Replaces the rate in `change_` by Newton's step, and returns that step's magnitude.
  double find_change(LinearSolver& solver, double shift, const SolveGoal& goal);
  void move(double factor);

  Assembly& assembly_;
  HeatEquation& equation_;
  Parts parts_;
  double tolerance_;
  WorkCounts& counts_;
  Field change_;
  Field last_field_;
};

}  // namespace surfheat
