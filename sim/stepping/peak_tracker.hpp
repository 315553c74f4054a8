#pragma once

#include <memory>

#include "kernels/peaks/peak_records.hpp"
#include "sim/heat_equation.hpp"
#include "sim/model/problem.hpp"

namespace surfheat {

/// Follows each row through every step of a run, for its peak and its thresholds, and says how long
/// a step may be for that. A step runs from the last time recorded or entered, to `time`; `field`
/// and `rate` are those at its end.
class PeakTracker {
 public:
  /// `field` is the one at time 0. `problems` has that of each of the equation's fields.
  PeakTracker(HeatEquation& equation, const Field& field,
              const std::vector<const Problem*>& problems, double tolerance);

  /// At a breakpoint, once the equation has entered it: fixed values and rates may have jumped.
  void enter(double time, const Field& field);

  /// The estimated error of interpolating within the step, over what is allowed, so 1 at most for a
  /// good step. `span` is that of the temperatures, unless fields are coupled. It may overwrite the
  /// equation's scratch field, unless all values are straight between breakpoints.
  double excess(double time, const Field& field, const Field& rate, double span);

  void record(double time, const Field& field, const Field& rate);
  /// For a step that goes straight. `rate` may be null if every step does.
  void record_straight(double time, const Field& field, const Field& rate);

  /// Where the step starts.
  const Field& start() const { return start_; }
  const Field& start_rate() const { return start_rate_; }

  /// Null for a field whose peaks are not followed.
  PeakRecords* records(int field) { return followed_[field].records.get(); }

  void serialize(StateArchive& archive);

 private:
  struct Followed {
    std::unique_ptr<PeakRecords> records;
    std::size_t columns = 0;
    /// Of the stored values at time 0.
    double first_magnitude = 0;
  };

  /// A step this short is near the clock's own rounding, and counts as a jump.
  bool is_instant(double time) const;
  /// How far each fixed row is from a straight line, in the middle of the step.
  const Field& bend_of_fixed_rows(double time, const Field& field);
  /// Of a stored value.
  double rounding(const Followed& field, double span) const;
  void record_course(const DenseOutput& step, const Field& rate);

  HeatEquation& equation_;
  double tolerance_;
  double end_time_;
  /// Fixed rows are checked for a bend in steps longer than this.
  double least_bent_step_ = HUGE_VAL;
  std::vector<Followed> followed_;

  double time_ = 0;
  Field start_;
  Field start_rate_;
};

}  // namespace surfheat
