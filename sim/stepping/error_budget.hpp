#pragma once

#include <array>
#include <vector>

#include "sim/stepping/scheme.hpp"

namespace surfheat {

/// Shares one tolerance among all the steps of a run.
///
/// The steps' signed errors are added up for each row, and decay as the field's own disturbances
/// do. That sum, the drift, estimates the true error. A second sum, the doubt, holds a share of
/// their sizes, for what the estimates may miss. Each step may use a share of what the two leave of
/// most of the tolerance, so errors that cancel, die away or lie elsewhere cost little. The rest of
/// the tolerance is spread evenly over time, so that no run stalls. The joules of a source that is
/// a formula of t have such an account too.
///
/// While the field grows by a reaction, a step that runs ahead or behind in time stays so. That
/// lead never decays, and has only a share of the tolerance that is spread over time.
///
/// Each of several fields has the tolerance of its own span, and errors are then shares of that.
/// They have one lead, whose signed sum has a credit that grows with time.
class ErrorBudget {
 public:
  ErrorBudget(HeatEquation& equation, const StepSettings& settings);

  /// At the start of an interval. It changes the equation's linearisation, its scratch field and
  /// `work`.
  void look_ahead(const Field& field, const Interval& interval, Field& work);

  /// Of coupled fields: notes whether a trace of any would grow among the others. It changes what
  /// `look_ahead` does.
  void look_for_traces(const Field& field, double now, Field& work);

  /// Those of the field that the next attempts start from.
  void set_slopes(const Slopes& slopes) { slopes_ = slopes; }
  const Slopes& slopes() const { return slopes_; }
  /// By how many e-folds a reaction may magnify a small value, over a run of this length.
  double folds_to_grow() const;
  bool is_growing() const;

  /// Tells the equation the spans that the errors of the next attempt are shares of.
  void set_scales(double now);
  /// What a step may err by where there is no drift.
  double allowed_error(double now, double step, double tolerance) const;
  /// The span that the tolerance is a share of, with a trial's extremes.
  double span(double now, const StepErrors& trial = {}, int field = 0) const;

  /// For the scheme's last attempt, to whose error it adds the drift. An excess above 1 is too
  /// much. The extremes are the first field's.
  StepErrors weigh(Scheme& scheme, const Attempt& attempt, const Field& next);
  /// The same for its joules.
  double energy_excess(const Attempt& attempt, const StepErrors& errors,
                       const AttemptResult& result) const;
  /// Books the attempt last weighed, which the scheme has accepted, also with the equation. It
  /// ended in `field` at `time`.
  void accept(Scheme& scheme, const AttemptResult& result, double time, const Field& field);

  void serialize(StateArchive& archive);

 private:
  /// What is known of one field.
  struct Account {
    /// The span that the loads will have made by the next output, at the least.
    double least_span = 0;
    /// Of its stored values.
    double magnitude = 0;
    /// Of the attempt last weighed.
    StepErrors trial;
  };

  StepErrors weigh_field(int field, Scheme& scheme, const Attempt& attempt, const Field& values);
  /// Sets `trial_lead_`, and returns its excess.
  double weigh_lead(const Attempt& attempt);
  double scale_of(int field, double now, const StepErrors& trial) const;
  ErrorAllowance allowance(double step, double total, double noise) const;
  double allowed_lead(double now, double step, double total) const;
  double rounding_noise(int field = 0) const;
  /// That the clock resolves, with a few digits to spare.
  double finest_step(double now) const;
  void foresee_span(int own, const Field& field, const Interval& interval, Field& work);
  void foresee_gain(Field& work);

  HeatEquation& equation_;
  const StepSettings& settings_;
  Slopes slopes_;
  /// The drift and the doubt.
  std::array<Field, 2> sums_;
  Field next_doubt_;
  /// When the drift was last damped, and the steps since.
  double damped_at_ = 0;
  int undamped_steps_ = 0;
  /// Whether the drift held back the attempt last weighed.
  bool is_in_the_way_ = false;
  /// For each condition: the error in its joules, and the sum of their sizes in each step.
  std::vector<double> energy_drift_;
  std::vector<double> energy_moved_;

  std::vector<Account> accounts_;
  /// In seconds, of coupled fields: so far, and in the attempt last weighed.
  double lead_ = 0;
  double trial_lead_ = 0;
  /// The same for their fastest change, in spans a second.
  double pace_ = 0;
  double trial_pace_ = 0;
  /// The greatest rate at which a reaction magnifies a small value, at any time. Negative until
  /// known.
  double gain_at_zero_ = -1;
};

}  // namespace surfheat
