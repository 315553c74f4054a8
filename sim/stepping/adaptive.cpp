#include "sim/stepping/adaptive.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/controls.hpp"
#include "sim/state_archive.hpp"
#include "sim/stepping/esdirk.hpp"
#include "sim/stepping/method_choice.hpp"
#include "sim/stepping/peak_tracker.hpp"
#include "sim/stepping/rkc.hpp"

namespace surfheat {

AdaptiveIntegrator::AdaptiveIntegrator(HeatEquation& equation, StepSettings settings,
                                       WorkCounts& counts, Method method, bool may_switch)
    : equation_(equation),
      settings_(std::move(settings)),
      counts_(counts),
      budget_(equation, settings_),
      may_switch_(may_switch),
      next_(equation.backend().make_field()) {
  take_up(method);
}

void AdaptiveIntegrator::advance(Field& field, const Interval& interval,
                                 const ProgressCallback& progress) {
  if (now_ <= interval.from) {
    resolved_until_ = now_ = interval.from;
    budget_.look_ahead(field, interval, next_);
    scheme_->start(now_, field);
    budget_.set_slopes(equation_.slopes());
  }
  if (step_ == 0) {
    step_ = std::sqrt(settings_.tolerance) * (interval.next_breakpoint - interval.from);
  }

  while (now_ < interval.to) {
    step_ = std::min(step_, longest_step());
    switch_to(cheaper_method(interval), field);
    step_ = std::min(step_, scheme_->longest_step());
    if (const double end = plan_step(interval); try_step(field, end, interval, progress)) {
      now_ = end;
    }
    const bool has_collapsed = !(step_ > std::max(1e-14 * now_, 1e-30 * settings_.end_time));
    if (has_collapsed && now_ > (1 + 1e-6) * leap_time_) {
      // A transient too quick for the clock to resolve may yet be leapt over by an implicit step.
      leap_time_ = now_;
      switch_to(Method::implicit, field);
      step_ = std::sqrt(settings_.tolerance) * settings_.end_time;
    } else if (has_collapsed || is_crawling(interval)) {
      give_up();
    }
    if (settings_.controls != nullptr && settings_.controls->is_due()) {
      return;
    }
    if (now_ > interval.from && now_ < interval.to && settle()) {
      settings_.pause();
    }
    progress(now_);
  }
}

void AdaptiveIntegrator::serialize(StateArchive& archive) {
  Method saved = method();
  archive.number("adaptive.method", saved);
  take_up(saved);
  scheme_->serialize(archive);
  budget_.serialize(archive);
  archive.number("adaptive.time", now_);
  archive.number("adaptive.step", step_);
  archive.number("adaptive.resolved_until", resolved_until_);
  archive.number("adaptive.last_error", last_error_);
  archive.number("adaptive.leap_time", leap_time_);
  archive.number("adaptive.last_was_rejected", last_was_rejected_);
  archive.number("adaptive.watched_since", watched_since_);
  archive.number("adaptive.watched_attempts", watched_attempts_);
  archive.number("adaptive.rejected_before", rejected_before_);
}

// Where seeds move off an unstable state, an error far below the span grows as they do, and sets
// the pace of the front behind them. No tolerance on the span sees that, so the growth itself
// limits the step, with the tolerance shared among all the e-folds of the run.
double AdaptiveIntegrator::longest_step() const {
  const double growth = budget_.slopes().seed_growth;
  if (!(growth > 0)) {
    return settings_.max_step;
  }
  const double folds = std::clamp(growth * settings_.end_time, 1.0, 1e4);
  return std::min(settings_.max_step,
                  scheme_->folds_per_step(settings_.tolerance / folds) / growth);
}

double AdaptiveIntegrator::plan_step(const Interval& interval) {
  const double steps_left = steps_within(interval.to - now_, step_);
  const double end = steps_left == 1 ? interval.to : now_ + (interval.to - now_) / steps_left;
  if (end > resolved_until_) {
    // Some way further, which mostly spares the next steps the search.
    resolved_until_ =
        equation_.schedule().resolved_until(now_, std::min(now_ + 8 * step_, interval.to));
  }
  const double next_switch =
      settings_.controls != nullptr ? settings_.controls->expected_switch() : HUGE_VAL;
  return equation_.schedule().end_for_suns(now_, std::min({end, resolved_until_, next_switch}));
}

// Each way has a margin, so that a run does not go to and fro.
Method AdaptiveIntegrator::cheaper_method(const Interval& interval) const {
  constexpr double margin = 2;
  const auto explicit_cost = [&](double duration, double step) {
    return duration / step * RkcScheme::stages_for(step * budget_.slopes().fastest_rate);
  };
  const double implicit_step =
      costs::implicit_step(equation_.traits()) * TailSolver::rounds_for(budget_.folds_to_grow());
  const double step = std::min(step_, interval.to - interval.from);
  if (method() == Method::implicit) {
    const bool is_dear =
        margin * explicit_cost(step, step / costs::implicit_stride) < implicit_step;
    return is_dear && now_ > leap_time_ ? Method::rkc : Method::implicit;
  }
  const double left = settings_.end_time - now_;
  const double stride =
      std::min({costs::implicit_stride * step, settings_.max_step, interval.to - interval.from});
  const bool is_dear =
      explicit_cost(left, step) > costs::implicit_setup + std::ceil(left / stride) * implicit_step;
  return is_dear || step > scheme_->longest_step() ? Method::implicit : Method::rkc;
}

void AdaptiveIntegrator::take_up(Method method) {
  if (scheme_ && method == scheme_->method()) {
    return;
  }
  std::swap(scheme_, spare_scheme_);
  // Its solver would remember conductances that no saved state holds.
  if (method == Method::rkc && equation_.traits().has_varying_conduction) {
    spare_scheme_.reset();
  }
  if (!scheme_ && method == Method::rkc) {
    scheme_ = std::make_unique<RkcScheme>(equation_, counts_);
  } else if (!scheme_) {
    scheme_ = std::make_unique<EsdirkScheme>(equation_, counts_, settings_.tolerance);
  }
}

void AdaptiveIntegrator::switch_to(Method method, const Field& field) {
  if (may_switch_ && method != scheme_->method()) {
    take_up(method);
    scheme_->start(now_, field);
  }
}

Attempt AdaptiveIntegrator::prepare(const Field& field, double end, const Interval& interval,
                                    const ProgressCallback& progress) {
  const double step = end - now_;
  if (method() == Method::implicit && budget_.slopes().steepest_gain > 0) {
    budget_.look_for_traces(field, now_, next_);
  }
  budget_.set_scales(now_);
  // Where max_step keeps the error far below what is allowed, inner iterations must not spoil that.
  const double allowed = budget_.allowed_error(now_, step, settings_.tolerance);
  const double least = std::isfinite(settings_.max_step)
                           ? budget_.allowed_error(now_, step, std::min(settings_.tolerance, 1e-8))
                           : 0.3 * allowed;
  const double expected = std::clamp(last_error_, least, allowed);
  // A peak or a switch may come at any time, and growth may magnify what has not died yet.
  const bool may_decay = !equation_.traits().has_timed_conduction && settings_.peaks == nullptr &&
                         settings_.controls == nullptr && !budget_.is_growing();
  const double horizon = may_decay ? std::min(interval.next_output, interval.next_breakpoint) : end;
  const double time_to_decay = std::max(horizon - end, 0.0);
  return {now_,
          step,
          time_to_decay,
          fading(step, time_to_decay),
          expected,
          budget_.folds_to_grow(),
          budget_.slopes().seed_growth > 0,
          progress};
}

bool AdaptiveIntegrator::try_step(Field& field, double end, const Interval& interval,
                                  const ProgressCallback& progress) {
  const double step = end - now_;
  const Attempt attempt = prepare(field, end, interval, progress);
  std::optional<AttemptResult> result;
  StepErrors errors{HUGE_VAL, HUGE_VAL};
  try {
    while (!result && scheme_->attempt(attempt, field, next_)) {
      const StepErrors found = budget_.weigh(*scheme_, attempt, next_);
      result = scheme_->result();
      if (result) {
        errors = found;
        errors.excess = std::max(found.excess, budget_.energy_excess(attempt, found, *result));
      }
    }
  } catch (const ValueOutOfRange& fault) {
    failure_ = fault.what();
  }
  const Slopes slopes = equation_.slopes();

  bool is_accepted = false;
  double factor = 0.25;
  if (std::isfinite(errors.largest)) {
    last_error_ = errors.largest;
    is_accepted = errors.excess <= 1;
    factor =
        errors.excess > 0 ? 0.88 * std::pow(errors.excess, is_accepted ? -0.25 : -0.4) : HUGE_VAL;
  }
  // The step itself was good, and the next may be as long.
  if (is_accepted && settings_.controls != nullptr && settings_.controls->overshoots(end, next_)) {
    return false;
  }
  if (is_accepted && settings_.peaks != nullptr) {
    const double excess = follow_peaks(end, budget_.span(now_, errors));
    is_accepted = excess <= 1;
    factor = std::min(factor, excess > 0 ? 0.85 * std::pow(excess, -1.0 / 3) : HUGE_VAL);
  }
  if (is_accepted) {
    std::swap(field, next_);
    scheme_->accept();
    budget_.set_slopes(slopes);
    budget_.accept(*scheme_, *result, end, field);
    if (settings_.controls != nullptr) {
      settings_.controls->accept();
    }
    ++counts_.steps;
  } else {
    ++counts_.rejected_steps;
  }
  // A short step before a frame or a pulse does not hold back the next ones.
  const double planned = std::max(step, step_);
  step_ = std::clamp(factor * step, factor >= 1 ? planned : 0.1 * step, most_growth() * planned);
  last_was_rejected_ = !is_accepted;
  return is_accepted;
}

bool AdaptiveIntegrator::has_ripples() const {
  return equation_.traits().has_enthalpy && counts_.rejected_steps > 20 + counts_.steps / 20;
}

// A step in which no row has happened to pass a kink says little of the next.
double AdaptiveIntegrator::most_growth() const {
  if (last_was_rejected_) {
    return 1;
  }
  return has_ripples() ? 1.1 : 3;
}

// Ripples are as narrow as the mesh, and die within a few steps. So does any mode that a step gets
// wrong by many tolerances, since its rate is then above tolerance^(1/4) / step. The factors come
// from welds and castings, beside runs at a far closer tolerance. `implicit` damps its own errors.
double AdaptiveIntegrator::fading(double step, double time_to_decay) const {
  const EquationTraits& traits = equation_.traits();
  if (!has_ripples() || method() != Method::rkc || traits.is_coupled() ||
      budget_.slopes().steepest_gain > 0) {
    return 1;
  }
  const double rate =
      std::min(5 * std::pow(settings_.tolerance, 0.25) / step, budget_.slopes().fastest_rate / 4);
  const double most = std::clamp(0.3 / settings_.tolerance, 1.0, 3000.0);
  return std::clamp(std::pow(rate * time_to_decay, 3), 1.0, most);
}

double AdaptiveIntegrator::follow_peaks(double end, double span) {
  PeakTracker& peaks = *settings_.peaks;
  if (now_ == leap_time_) {
    peaks.record_straight(end, next_, scheme_->end_rate());
    return 0;
  }
  const double excess = peaks.excess(end, next_, scheme_->end_rate(), span);
  if (excess <= 1) {
    peaks.record(end, next_, scheme_->end_rate());
  }
  return excess;
}

bool AdaptiveIntegrator::is_crawling(const Interval& interval) {
  constexpr int attempts_watched = 10'000;
  if (++watched_attempts_ < attempts_watched) {
    return false;
  }
  watched_attempts_ = 0;
  const double gain = now_ - std::exchange(watched_since_, now_);
  const std::int64_t rejected =
      counts_.rejected_steps - std::exchange(rejected_before_, counts_.rejected_steps);
  // Steps that are short by choice, or that are growing, are no fault. Those that keep failing are
  // chattering about a jump.
  const double most_steps = rejected > attempts_watched / 10 ? 3e6 : 3e8;
  if (gain / attempts_watched <
          std::min(settings_.end_time / most_steps, settings_.max_step / 10) &&
      gain < 0.1 * (now_ - interval.last_breakpoint)) {
    return true;
  }
  failure_.clear();
  return false;
}

void AdaptiveIntegrator::give_up() const {
  throw StepFailure(fmt::format(
      "the run cannot get past t = {:.8g} s, even with steps of {:.1g} s: {}", now_, step_,
      !failure_.empty() ? failure_
                        : "they stay too inaccurate, or do not converge. Does the temperature run "
                          "away, or a value jump back and forth with T? For a thermostat, use "
                          "[[controls]]; smooth any other jump with tanh"));
}

}  // namespace surfheat
