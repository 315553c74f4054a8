#pragma once

#include <string>

#include "sim/stepping/error_budget.hpp"

namespace surfheat {

/// Drives a scheme, with the longest steps that the ErrorBudget, the formulas' pulses and any
/// growth allow.
class AdaptiveIntegrator final : public Integrator {
 public:
  /// `method` is rkc or implicit. With `may_switch`, each gives way to the other while that is
  /// cheaper.
  AdaptiveIntegrator(HeatEquation& equation, StepSettings settings, WorkCounts& counts,
                     Method method, bool may_switch);

  Method method() const override { return scheme_->method(); }

  /// Throws StepFailure if no step is short enough to succeed.
  void advance(Field& field, const Interval& interval, const ProgressCallback& progress) override;
  bool settle() override { return scheme_->settle(); }
  void serialize(StateArchive& archive) override;

  /// Between intervals, for a run whose end is not known beforehand.
  void extend(double end_time) { settings_.end_time = end_time; }

 private:
  /// Where the next step ends.
  double plan_step(const Interval& interval);
  /// Returns whether the step was accepted, and sets the next one's length.
  bool try_step(Field& field, double end, const Interval& interval,
                const ProgressCallback& progress);
  /// Of the step from `now_` to `end`.
  Attempt prepare(const Field& field, double end, const Interval& interval,
                  const ProgressCallback& progress);
  /// Returns PeakTracker::excess for the last attempt, and records the step if that is 1 at most.
  double follow_peaks(double end, double span);
  double longest_step() const;
  /// Whether the steps are set by the kinks of rows that a melting front passes.
  bool has_ripples() const;
  /// From one step to the next.
  double most_growth() const;
  /// As in Attempt.
  double fading(double step, double time_to_decay) const;
  /// Call it after each attempt.
  bool is_crawling(const Interval& interval);
  [[noreturn]] void give_up() const;
  Method cheaper_method(const Interval& interval) const;
  void take_up(Method method);
  /// Takes up that scheme, if that is allowed, and starts it.
  void switch_to(Method method, const Field& field);

  HeatEquation& equation_;
  StepSettings settings_;
  WorkCounts& counts_;
  ErrorBudget budget_;
  std::unique_ptr<Scheme> scheme_;
  /// The other one, once it has been used.
  std::unique_ptr<Scheme> spare_scheme_;
  bool may_switch_;
  Field next_;

  /// The time that the field is at.
  double now_ = 0;
  /// Zero before the first step.
  double step_ = 0;
  /// No formula has a pulse that a step up to here could miss.
  double resolved_until_ = 0;
  double last_error_ = 0;
  /// When the steps last collapsed.
  double leap_time_ = -1;
  bool last_was_rejected_ = false;
  /// The value that was last out of range, if one has been since `watched_since_`.
  std::string failure_;
  double watched_since_ = 0;
  int watched_attempts_ = 0;
  std::int64_t rejected_before_ = 0;
};

}  // namespace surfheat
