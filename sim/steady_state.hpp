#pragma once

#include <optional>
#include <string>

#include "mesh/parts.hpp"
#include "sim/assembly/fields.hpp"
#include "sim/stepping/integrator.hpp"

namespace surfheat {

/// Solves f(u) = 0, for the state that a run in time would reach from the first guess.
///
/// Where every load falls as T rises there is only one, and iteration finds it: Newton's method for
/// the loads, and Picard's for the conductivity. Otherwise, or if that fails, the field is stepped
/// in time until it is nearly still, and the iteration only finishes the work. Coupled fields
/// are stepped all the way, since what they conserve decides where they end.
class SteadyState {
 public:
  /// The equation is linearised at the first guess. Throws SettingError, naming the part, if
  /// nothing sets the level of one.
  SteadyState(const Domain& domain, AssembledProblem& assembled, double tolerance,
              WorkCounts& counts);

  /// Turns the assembly's field into the steady state, and returns the watts that then flow. Throws
  /// std::runtime_error if it does not converge. `after_pass` may throw, to stop it.
  EnergyFlow solve(const std::function<void()>& after_pass);

 private:
  /// Whether a load that depends on T counts as fixing a level, even where it has no slope yet.
  enum class Feedback { anchors, ignored };

  /// When an iteration has gone astray.
  struct Leash {
    /// Whether that includes meeting a load that rises with T.
    bool forbids_gain = false;
    /// The furthest that a row may move, in all.
    double length = HUGE_VAL;
  };

  /// The parts that have neither a fixed vertex nor, as last linearised, a loss.
  std::vector<Index> adrift_parts(Feedback feedback);
  /// Returns nothing, and leaves the cause in `failure_`, if it fails or goes astray.
  std::optional<EnergyFlow> iterate(const Leash& leash, const std::function<void()>& after_pass);
  /// Linearises at the field. Where a value is out of range, it first steps back towards the last.
  std::optional<EnergyFlow> linearise();
  /// Replaces the rate in `change_` by Newton's step, and returns that step's magnitude, which is
  /// right to `goal`. Where nothing sets a level yet, it moves by about `reach`.
  std::optional<double> find_change(double reach, double goal);
  void move(double factor);
  /// Whether every row's loads fall as T rises, between the extremes of `start_` and of the field.
  bool loads_only_fall();
  EnergyFlow settle_in_time(const std::function<void()>& after_pass);
  EnergyFlow settle_coupled(const std::function<void()>& after_pass);
  /// The greatest distance of the field from `start_`.
  double distance_moved();

  const Assembly& assembly_;
  Field& field_;
  HeatEquation& equation_;
  const Parts& parts_;
  /// Whether any load depends on T.
  bool has_feedback_;
  double tolerance_;
  WorkCounts& counts_;
  std::unique_ptr<LinearSolver> solver_;
  Field change_;
  /// Null for a linear problem, which never steps back.
  Field last_field_;
  /// Where the iteration started. Null for a linear problem.
  Field start_;
  /// The watts at the first guess.
  std::optional<double> first_gross_;
  std::string failure_;
};

}  // namespace surfheat
