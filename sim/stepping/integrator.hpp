#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <vector>

#include "sim/heat_equation.hpp"
#include "sim/model/problem.hpp"
#include "sim/model/solver_settings.hpp"

namespace surfheat {

class Controls;
class PeakTracker;

struct WorkCounts {
  std::int64_t steps = 0;
  /// Tried, and found too inaccurate.
  std::int64_t rejected_steps = 0;
  /// Products with the operator, outside linear solves.
  std::int64_t stages = 0;
  std::int64_t solves = 0;
  /// Of conjugate gradients, in all solves.
  std::int64_t iterations = 0;
};

/// What a run asks of its time steps.
struct StepSettings {
  double end_time = 0;
  double max_step = HUGE_VAL;
  double tolerance = 0;
  /// Must see every step. Null unless the run follows peaks.
  PeakTracker* peaks = nullptr;
  /// Called between the steps of an interval, where Integrator::keep has all that is needed.
  std::function<void()> pause = [] {};
  /// Null unless the run has any.
  Controls* controls = nullptr;
};

/// A stretch of time with no frame and no breakpoint inside it.
struct Interval {
  double from = 0;
  double to = 0;
  /// The breakpoints, or the run's ends, on each side: at or beyond the interval's own.
  double last_breakpoint = 0;
  double next_breakpoint = 0;
  /// When the field is next looked at: at `to`, or later.
  double next_output = 0;
};

/// Is told, a few times a second or more, the simulated time that the work has reached.
using ProgressCallback = std::function<void(double time)>;

/// The steps cannot go on. The message gives the time, and the field is left as it then was.
class StepFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[noreturn]] void fail_on_infinite_rate(double time);

/// Carries a field through time, and books each step with the equation.
class Integrator {
 public:
  virtual ~Integrator() = default;

  virtual Method method() const = 0;

  /// Over the interval, exactly, or until a control is due to switch. The equation has entered its
  /// start.
  virtual void advance(Field& field, const Interval& interval,
                       const ProgressCallback& progress) = 0;

  /// Called between intervals. Returns whether `keep` has all that is needed to go on from here.
  virtual bool settle() { return true; }
  /// Once restored to a pause within an interval, `advance` must be given that interval again.
  virtual void serialize(StateArchive& archive) = 0;
};

/// The fewest equal steps over `duration` that are none longer than `longest`, rounding apart.
double steps_within(double duration, double longest);

}  // namespace surfheat
