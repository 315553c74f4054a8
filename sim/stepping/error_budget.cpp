#include "sim/stepping/error_budget.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "sim/state_archive.hpp"

namespace surfheat {
namespace {

/// Of the tolerance: what the drift may reach by credit, and what a step may use of the credit
/// left.
constexpr double credit_share = 0.7;
constexpr double share_of_credit = 0.3;

/// Every step may use this share of the tolerance, however short it is. Without it, no step could
/// cross a jump in a formula of T.
constexpr double least_share = 1e-6;

}  // namespace

ErrorBudget::ErrorBudget(HeatEquation& equation, const StepSettings& settings)
    : equation_(equation),
      settings_(settings),
      sums_{equation.backend().make_field(), equation.backend().make_field()},
      next_doubt_(equation.backend().make_field()),
      energy_drift_(equation.energy().net.size()),
      energy_moved_(energy_drift_.size()),
      accounts_(equation.field_count()) {}

void ErrorBudget::serialize(StateArchive& archive) {
  archive.field("budget.drift", sums_[0]);
  archive.field("budget.doubt", sums_[1]);
  archive.number("budget.fastest_rate", slopes_.fastest_rate);
  archive.number("budget.steepest_gain", slopes_.steepest_gain);
  archive.number("budget.growth", slopes_.growth);
  archive.number("budget.seed_growth", slopes_.seed_growth);
  archive.number("budget.damped_at", damped_at_);
  archive.number("budget.undamped_steps", undamped_steps_);
  archive.list("budget.energy_drift", energy_drift_);
  archive.list("budget.energy_moved", energy_moved_);
  for (int field = 0; field < count_of(accounts_); ++field) {
    StateArchive part = archive.of_field(field);
    part.number("budget.least_span", accounts_[field].least_span);
    part.number("budget.magnitude", accounts_[field].magnitude);
  }
  if (equation_.traits().is_coupled()) {
    archive.number("budget.lead", lead_);
    archive.number("budget.pace", pace_);
  }
  archive.number("budget.gain_at_zero", gain_at_zero_);
}

void ErrorBudget::look_ahead(const Field& field, const Interval& interval, Field& work) {
  if (undamped_steps_ == 0) {
    damped_at_ = interval.from;
  }
  for (int own = 0; own < count_of(accounts_); ++own) {
    accounts_[own].magnitude = equation_.statistics(field, own).magnitude();
    if (equation_.span({}, own) <= accounts_[own].least_span) {
      foresee_span(own, field, interval, work);
    }
  }
  if (gain_at_zero_ < 0) {
    foresee_gain(work);
  }
  look_for_traces(field, interval.from, work);
}

void ErrorBudget::look_for_traces(const Field& field, double now, Field& work) {
  Backend& backend = equation_.backend();
  for (const Rows& rows : equation_.traits().fields) {
    backend.combine({{1, field}}, work);
    backend.combine_in(rows, {}, work);
    const std::optional<Slopes> slopes =
        equation_.try_time_level(equation_.schedule().at(now), work, equation_.scratch());
    gain_at_zero_ = std::max(gain_at_zero_, slopes.value_or(Slopes{}).steepest_gain);
  }
}

// The tolerance refers to the span at the frames. A run that starts uniform has none yet, and
// without a guess at it would resolve the first trace of warming to full relative accuracy.
void ErrorBudget::foresee_span(int own, const Field& field, const Interval& interval, Field& work) {
  constexpr int most_samples = 100;
  Backend& backend = equation_.backend();
  Schedule later = equation_.schedule();
  double greatest = 0;
  double time = interval.from;
  for (int sample = 0; sample < most_samples && time < settings_.end_time; ++sample) {
    later.enter(time);
    const double limit = time < interval.next_output ? interval.next_output : settings_.end_time;
    const double stop = std::min(later.next_breakpoint(), limit);
    const double to = later.resolved_until(time, stop);
    backend.combine({{1, field}}, work);
    const std::optional<Slopes> slopes = equation_.try_time_level(
        later.at(to < stop ? to : std::lerp(time, to, 0.9)), work, equation_.scratch());
    if (!slopes) {
      return;  // The steps will meet it, if it is real.
    }
    const double reach = std::min(to - time, 1 / slopes->fastest_rate);
    const double change =
        reach * backend.statistics_in(equation_.rows_of(own), equation_.scratch()).magnitude();
    if (!std::isfinite(change) || (greatest > 0 && change < 1.5 * greatest)) {
      return;
    }
    greatest = change;
    // Before a pulse that comes after the next output, a millionth of it is as good as nothing.
    double& least_span = accounts_[own].least_span;
    least_span = std::max(least_span, (to <= interval.next_output ? 0.05 : 1e-6) * change);
    time = to;
  }
}

void ErrorBudget::foresee_gain(Field& work) {
  gain_at_zero_ = 0;
  const EquationTraits& traits = equation_.traits();
  if (!traits.has_reaction || equation_.scale().reference != 0) {
    return;
  }
  Schedule later = equation_.schedule();
  for (int sample = 1; sample <= (traits.depends_on_time ? 32 : 1); ++sample) {
    const double time = uneven_time(settings_.end_time, sample);
    later.enter(time);
    equation_.backend().combine({}, work);
    const std::optional<Slopes> slopes =
        equation_.try_time_level(later.at(time), work, equation_.scratch());
    gain_at_zero_ = std::max(gain_at_zero_, slopes.value_or(Slopes{}).steepest_gain);
  }
}

double ErrorBudget::span(double now, const StepErrors& trial, int field) const {
  const Account& own = accounts_[field];
  const double whole = std::max(equation_.span({trial.min, trial.max}, field), own.least_span);
  // Each place that passes a jump errs in proportion to the step. Beside the first trace of a
  // gate's change, no step would be short enough.
  if (equation_.traits().is_coupled() && equation_.traits().is_switched[field]) {
    return std::max(whole, own.magnitude);
  }
  // A field that has dwindled may grow back, and its errors with it.
  const double least = whole * std::exp(-gain_at_zero_ * std::max(settings_.end_time - now, 0.0));
  return std::clamp(std::max({own.magnitude, trial.max, -trial.min}), least, whole);
}

// Beside a level, a span may be no more than rounding.
double ErrorBudget::scale_of(int field, double now, const StepErrors& trial) const {
  return std::max(span(now, trial, field), 1e-6 * accounts_[field].magnitude);
}

void ErrorBudget::set_scales(double now) {
  for (int field = 0; field < count_of(equation_.traits().fields); ++field) {
    equation_.set_scale(field, scale_of(field, now, {}));
  }
}

// Rounding, of the stored values and of temperatures in double, is noise in the estimate.
double ErrorBudget::rounding_noise(int field) const {
  const StoredScale& scale = equation_.scale();
  return 16 * (equation_.traits().rounding *
                   std::max(accounts_[field].magnitude, equation_.traits().least_value) +
               std::numeric_limits<double>::epsilon() * std::abs(scale.reference / scale.unit));
}

double ErrorBudget::folds_to_grow() const {
  // Most kinetics have a gain somewhere, as an activator does, and yet let no trace grow.
  const double present = equation_.traits().is_coupled() ? 0 : slopes_.steepest_gain;
  return std::max(gain_at_zero_, present) * settings_.end_time;
}

bool ErrorBudget::is_growing() const {
  return slopes_.growth * settings_.end_time > 2;
}

double ErrorBudget::finest_step(double now) const {
  return 1e-12 * (now + 1e-8 * settings_.end_time);
}

ErrorAllowance ErrorBudget::allowance(double step, double total, double noise) const {
  const double share = std::max((1 - credit_share) * step / settings_.end_time, least_share);
  // A row errs most in the few steps in which a melting front passes it.
  const double boldness = equation_.traits().has_enthalpy ? 2 : 1;
  return {std::max(share * total, noise), credit_share * total, boldness * share_of_credit};
}

double ErrorBudget::allowed_error(double now, double step, double tolerance) const {
  if (equation_.traits().is_coupled()) {
    return allowance(step, tolerance, 1e-12).for_error(0, 0, 0);
  }
  const double total = tolerance * span(now) / equation_.magnification();
  return is_growing() ? allowed_lead(now, step, total)
                      : allowance(step, total, rounding_noise()).for_error(0, 0, 0);
}

// Half goes by the square root of time, which favours a rough start.
double ErrorBudget::allowed_lead(double now, double step, double total) const {
  const double even = step / settings_.end_time;
  const double early =
      even * std::sqrt(settings_.end_time) / (std::sqrt(now + step) + std::sqrt(now));
  return std::max(std::max(0.3 * (even + early), least_share) * total, rounding_noise());
}

StepErrors ErrorBudget::weigh_field(int field, Scheme& scheme, const Attempt& attempt,
                                    const Field& values) {
  Backend& backend = equation_.backend();
  const Rows rows = equation_.rows_of(field);
  const double tolerance = settings_.tolerance / (field == 0 ? equation_.magnification() : 1);
  ErrorAllowance allowed;
  const auto weigh_within = [&](double whole) {
    allowed = allowance(attempt.step, tolerance * whole, rounding_noise(field));
    allowed.doubt_share = scheme.doubt_share();
    return backend.weigh_error(
        rows, allowed,
        {values, scheme.end_rate(), sums_[0], sums_[1], scheme.error(), next_doubt_});
  };
  const double known = span(attempt.time, {}, field);
  StepErrors errors = weigh_within(known);
  // A switch whose time depends on place is no breakpoint, and no step can cross it to a share of a
  // span that it is the first to make. But the clock itself is no finer than this.
  const double clock = finest_step(attempt.time);
  double& least_span = accounts_[field].least_span;
  if (attempt.step < 1e3 * clock && equation_.span({}, field) <= least_span &&
      std::isfinite(errors.largest)) {
    least_span = std::max(least_span, 10 * clock * errors.fastest_change / settings_.tolerance);
  }
  const double reached = span(attempt.time, errors, field);
  if (std::isfinite(errors.largest) && reached > 1.2 * known) {
    backend.combine_in(rows, {{1, scheme.error()}, {-1, sums_[0]}}, scheme.error());
    errors = weigh_within(reached);
  }
  is_in_the_way_ = is_in_the_way_ ||
                   errors.excess > std::max(0.2, 2 * errors.largest / allowed.for_error(0, 0, 0));
  return accounts_[field].trial = errors;
}

// A switch in the kinetics makes every step's lead noisy, so only its sum can be held to a share of
// the tolerance that shrinks with the step.
double ErrorBudget::weigh_lead(const Attempt& attempt) {
  double along = 0;
  double squares = 0;
  double pace = 0;
  for (int field = 0; field < count_of(accounts_); ++field) {
    const StepErrors& own = accounts_[field].trial;
    const double scale = equation_.scale_of(field);
    along += own.error_times_rate / scale / scale;
    squares += own.rate_squares / scale / scale;
    pace = std::max(pace, own.fastest_change / scale);
  }
  // A delay that is gained in a slow phase shows in the next fast one. A rough start does not
  // return, and fields that have come to rest have no delay to speak of.
  trial_pace_ = attempt.time > 0.05 * settings_.end_time ? std::max(pace, pace_) : 0;
  const bool is_at_rest = pace * settings_.end_time < settings_.tolerance;
  pace = std::max(pace, pace_);
  trial_lead_ = !is_at_rest && std::isfinite(along / squares) ? along / squares : 0;
  // The rest is for errors across the path, which an oscillator turns into a delay too.
  ErrorAllowance allowed = allowance(attempt.step, 0.65 * settings_.tolerance, 1e-12);
  allowed.credit *= 0.2 + 0.8 * (attempt.time + attempt.step) / settings_.end_time;
  return std::abs(trial_lead_ * pace) / allowed.for_error(trial_lead_ * pace, lead_ * pace, 0);
}

StepErrors ErrorBudget::weigh(Scheme& scheme, const Attempt& attempt, const Field& next) {
  const Field& values = scheme.end_values(next);
  if (attempt.fading > 1) {
    equation_.backend().combine({{1 / attempt.fading, scheme.error()}}, scheme.error());
  }
  is_in_the_way_ = false;
  StepErrors errors = weigh_field(0, scheme, attempt, values);
  if (equation_.traits().is_coupled()) {
    errors.largest = 0;
    for (int field = 0; field < count_of(accounts_); ++field) {
      const StepErrors own =
          field > 0 ? weigh_field(field, scheme, attempt, values) : accounts_[0].trial;
      equation_.set_scale(field,
                          std::isfinite(own.largest) ? scale_of(field, attempt.time, own) : 0);
      errors.largest = std::max(errors.largest, own.largest / equation_.scale_of(field));
      errors.excess = std::max(errors.excess, own.excess);
    }
    errors.excess = std::max(errors.excess, weigh_lead(attempt));
    return errors;
  }
  const double reached = span(attempt.time, errors);
  if (is_growing() && errors.rate_squares > 0) {
    // The part of the error that is a shift in time. A front's own shape heals, but weighs its rows
    // otherwise than this sum does, so a share of the rest counts too.
    const double lead =
        std::abs(errors.error_times_rate) / errors.rate_squares * errors.fastest_change;
    errors.excess = std::max(
        errors.excess, std::max(lead, 0.2 * errors.largest) /
                           allowed_lead(attempt.time, attempt.step, settings_.tolerance * reached));
  }
  return errors;
}

double ErrorBudget::energy_excess(const Attempt& attempt, const StepErrors& errors,
                                  const AttemptResult& result) const {
  const EquationTraits& traits = equation_.traits();
  const double per_stored_degree = traits.total_capacity * equation_.scale().unit;
  // The last resort, at a jump that no step can resolve.
  if (attempt.step < 0.2 * finest_step(attempt.time)) {
    return 0;
  }
  double excess = 0;
  if (attempt.fading > 1) {
    const double joules = std::reduce(result.energy_errors.begin(), result.energy_errors.end());
    excess = std::abs(joules) /
             (0.02 * settings_.tolerance * per_stored_degree * span(attempt.time, errors));
  }
  for (const Index i : traits.timed_sources) {
    // Less than this is as good as nothing, as in the tail of a pulse.
    const double least = 1e-6 * per_stored_degree * span(attempt.time, errors);
    const double joules = energy_moved_[i] + std::abs(result.energy.net[i]) + least;
    const ErrorAllowance allowed =
        allowance(attempt.step, settings_.tolerance * joules,
                  1e-12 * joules + 1e-6 * per_stored_degree * rounding_noise());
    const double error = result.energy_errors[i];
    excess = std::max(excess, std::abs(error) / allowed.for_error(error, energy_drift_[i], 0));
  }
  return excess;
}

void ErrorBudget::accept(Scheme& scheme, const AttemptResult& result, double time,
                         const Field& field) {
  std::swap(sums_[0], scheme.error());
  std::swap(sums_[1], next_doubt_);
  equation_.record_step(result.energy, {accounts_[0].trial.min, accounts_[0].trial.max});
  for (int own = 0; own < count_of(accounts_); ++own) {
    const StepErrors& trial = accounts_[own].trial;
    accounts_[own].magnitude = std::max(trial.max, -trial.min);
    equation_.record_extremes(own, {trial.min, trial.max});
  }
  lead_ += trial_lead_;
  pace_ = trial_pace_;
  for (const Index i : equation_.traits().timed_sources) {
    energy_drift_[i] += result.energy_errors[i];
    energy_moved_[i] += std::abs(result.energy.net[i]);
  }
  ++undamped_steps_;
  if (is_in_the_way_ && time > damped_at_ &&
      scheme.damp(sums_, time - damped_at_, undamped_steps_, time, field)) {
    damped_at_ = time;
    undamped_steps_ = 0;
  }
}

}  // namespace surfheat
