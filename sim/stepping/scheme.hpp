#pragma once

#include <optional>

#include "sim/stepping/integrator.hpp"

namespace surfheat {

/// A step to try.
struct Attempt {
  double time = 0;
  double step = 0;
  /// From the step's end to the next look at the field, or to where conduction may weaken.
  double time_to_decay = 0;
  /// About the error that the step will have. Inner iterations must stay well below it.
  double expected_error = 0;
  /// May be told `time` now and then, so that a long step can be interrupted.
  const ProgressCallback& progress;
};

struct AttemptResult {
  /// The estimated local error, at the worst vertex.
  double error = 0;
  /// Integrated with the scheme's own weights, so that it matches the change in the field.
  EnergyFlow energy;
};

/// A one-step method of second order, with an estimate of its error. AdaptiveIntegrator drives it.
class Scheme {
 public:
  virtual ~Scheme() = default;

  virtual Method method() const = 0;

  /// Forgets all earlier steps.
  virtual void start(double time, const Field& field) = 0;

  /// The longest step that it can take from here.
  virtual double longest_step() const { return HUGE_VAL; }

  /// Sets `next`, or returns nothing if its equations did not converge. It may throw
  /// ValueOutOfRange; a shorter step can be tried after either.
  virtual std::optional<AttemptResult> attempt(const Attempt& attempt, const Field& field,
                                               Field& next) = 0;

  /// The rate at the end of the last attempt, until that is accepted.
  virtual const Field& end_rate() const = 0;

  /// The last attempt becomes the start of the next.
  virtual void accept() = 0;

  /// As for an Integrator, between attempts. Once restored, it needs no `start`.
  virtual bool settle() { return true; }
  virtual void keep(StateArchive& archive) = 0;
};

}  // namespace surfheat
