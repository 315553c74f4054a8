#pragma once

#include <string>

#include "sim/stepping/scheme.hpp"

namespace surfheat {

/// Drives a second-order scheme, with steps whose estimated errors add up to the tolerance over the
/// whole run.
class AdaptiveIntegrator final : public Integrator {
 public:
  /// `method` is rkc or implicit. With `may_switch`, rkc gives way to the implicit method if the
  /// problem grows too stiff for it.
  AdaptiveIntegrator(HeatEquation& equation, StepSettings settings, WorkCounts& counts,
                     Method method, bool may_switch);

  Method method() const override { return scheme_->method(); }

  /// Throws StepFailure if no step is short enough to succeed.
  void advance(Field& field, const Interval& interval, const ProgressCallback& progress) override;
  bool settle() override { return scheme_->settle(); }
  void keep(StateArchive& archive) override;

 private:
  /// Returns whether the step was accepted, and sets the next one's length.
  bool try_step(Field& field, double now, double step, const Interval& interval,
                const ProgressCallback& progress);
  /// Returns PeakTracker::excess for the last attempt, and records the step if that is 1 at most.
  double follow_peaks(double now, double step, const Interval& interval, double span);
  double allowed_error(double now, double step, const Interval& interval, double span,
                       double tolerance) const;
  double longest_step() const;
  void foresee_span(const Field& field, const Interval& interval);
  /// Call it after each attempt.
  bool is_crawling(double now, const Interval& interval);
  [[noreturn]] void give_up(double now) const;
  /// Goes over to the implicit scheme, if that is allowed.
  void switch_scheme(double now, const Field& field);

  HeatEquation& equation_;
  StepSettings settings_;
  WorkCounts& counts_;
  std::unique_ptr<Scheme> scheme_;
  bool may_switch_;
  Field next_;

  /// The time that the field is at.
  double now_ = 0;
  /// Zero before the first step.
  double step_ = 0;
  double last_error_ = 0;
  /// When the steps last collapsed.
  double leap_time_ = -1;
  bool last_was_rejected_ = false;
  /// The span that the loads will have made by the next output, at the least.
  double least_span_ = 0;
  /// Of the field's stored values.
  double magnitude_ = 0;
  /// The value that was last out of range, if one has been since `watched_since_`.
  std::string failure_;
  double watched_since_ = 0;
  int watched_attempts_ = 0;
  std::int64_t rejected_before_ = 0;
};

}  // namespace surfheat
