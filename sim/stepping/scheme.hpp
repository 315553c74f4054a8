#pragma once

#include <optional>
#include <span>

#include "sim/stepping/integrator.hpp"

namespace surfheat {

/// A step to try.
struct Attempt {
  double time = 0;
  double step = 0;
  /// From the step's end to the next look at the field, or to where conduction may weaken.
  double time_to_decay = 0;
  /// By how many times its error will have faded by then, apart from the error in the total heat.
  double fading = 1;
  /// About the error that the step will have. Inner iterations must stay well below it.
  double expected_error = 0;
  /// By how many e-folds a reaction may magnify a small value.
  double folds_to_grow = 0;
  /// The growth of seeds is what limits the step.
  bool follows_seeds = false;
  /// May be told `time` now and then, so that a long step can be interrupted.
  const ProgressCallback& progress;
};

struct AttemptResult {
  /// Integrated with the scheme's own weights, so that it matches the change in the field.
  EnergyFlow energy;
  /// The estimated error in each condition's joules.
  std::vector<double> energy_errors;
};

/// A one-step method of third order or more, with a signed estimate of each row's error that goes
/// as the fourth power of the step. AdaptiveIntegrator drives it.
class Scheme {
 public:
  virtual ~Scheme() = default;

  virtual Method method() const = 0;

  /// Forgets all earlier steps.
  virtual void start(double time, const Field& field) = 0;

  /// The longest step that it can take from here.
  virtual double longest_step() const { return HUGE_VAL; }
  /// The longest step, in e-folds of growth, with which a front that runs into an unstable state
  /// errs by this share of its height for each e-fold.
  virtual double folds_per_step(double error) const = 0;

  /// Sets `next`, or returns false if its equations did not converge. It and `result` may throw
  /// ValueOutOfRange; a shorter step can be tried after either.
  virtual bool attempt(const Attempt& attempt, const Field& field, Field& next) = 0;
  /// Of the last attempt, once. Asking only after the error is weighed spares a GPU one wait.
  /// Returns nothing if the same step must be attempted again.
  virtual std::optional<AttemptResult> result() = 0;

  /// That of the last attempt. The caller may swap it for another field.
  virtual Field& error() = 0;
  /// By what share of its size that may be wrong, always in the same direction.
  virtual double doubt_share() const = 0;
  /// The rate at the end of the last attempt, until that is accepted.
  virtual const Field& end_rate() const = 0;

  /// The temperatures and species there. `next` is that attempt's.
  virtual const Field& end_values(const Field& next) = 0;

  /// The last attempt becomes the start of the next.
  virtual void accept() = 0;

  /// Just after `accept`: lets errors that arose evenly over `duration` decay, as conduction and
  /// the losses made them. It does nothing, and returns false, if that would cost more than a small
  /// share of the `steps` that they arose in.
  virtual bool damp(std::span<Field> errors, double duration, int steps, double time,
                    const Field& field) = 0;

  /// As for an Integrator, between attempts. Once restored, it needs no `start`.
  virtual bool settle() { return true; }
  virtual void serialize(StateArchive& archive) = 0;
};

}  // namespace surfheat
