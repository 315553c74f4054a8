#include "sim/stepping/adaptive.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "sim/state_archive.hpp"
#include "sim/stepping/peak_tracker.hpp"
#include "sim/stepping/rkc.hpp"
#include "sim/stepping/tr_bdf2.hpp"

namespace surfheat {
namespace {

/// Every step may use this share of the tolerance, however short it is. Without it, no step could
/// cross a jump in a formula.
constexpr double least_share = 1e-4;

std::unique_ptr<Scheme> make_scheme(Method method, HeatEquation& equation, WorkCounts& counts) {
  if (method == Method::rkc) {
    return std::make_unique<RkcScheme>(equation, counts);
  }
  return std::make_unique<TrBdf2Scheme>(equation, counts);
}

}  // namespace

AdaptiveIntegrator::AdaptiveIntegrator(HeatEquation& equation, StepSettings settings,
                                       WorkCounts& counts, Method method, bool may_switch)
    : equation_(equation),
      settings_(std::move(settings)),
      counts_(counts),
      scheme_(make_scheme(method, equation, counts)),
      may_switch_(may_switch),
      next_(equation.backend().make_field()) {}

void AdaptiveIntegrator::advance(Field& field, const Interval& interval,
                                 const ProgressCallback& progress) {
  if (now_ <= interval.from) {
    now_ = interval.from;
    foresee_span(field, interval);
    scheme_->start(now_, field);
    magnitude_ = equation_.backend().statistics(field).magnitude();
  }
  if (step_ == 0) {
    step_ = std::sqrt(settings_.tolerance) * (interval.next_corner - interval.from);
  }

  while (now_ < interval.to) {
    step_ = std::min(step_, longest_step());
    if (step_ > scheme_->longest_step()) {
      switch_scheme(now_, field);
    }
    step_ = std::min(step_, scheme_->longest_step());
    const double steps_left = steps_within(interval.to - now_, step_);
    const double step = (interval.to - now_) / steps_left;
    if (try_step(field, now_, step, interval, progress)) {
      now_ = steps_left == 1 ? interval.to : now_ + step;
    }
    const bool has_collapsed = !(step_ > std::max(1e-14 * now_, 1e-30 * settings_.end_time));
    if (has_collapsed && now_ > (1 + 1e-6) * leap_time_) {
      // A transient too quick for the clock to resolve may yet be leapt over by an implicit step.
      leap_time_ = now_;
      switch_scheme(now_, field);
      step_ = std::sqrt(settings_.tolerance) * settings_.end_time;
    } else if (has_collapsed || is_crawling(now_, interval)) {
      give_up(now_);
    }
    if (now_ > interval.from && now_ < interval.to && settle()) {
      settings_.pause();
    }
    progress(now_);
  }
}

void AdaptiveIntegrator::keep(StateArchive& archive) {
  Method saved = method();
  archive.number("adaptive.method", saved);
  if (saved != method()) {
    scheme_ = make_scheme(saved, equation_, counts_);
  }
  scheme_->keep(archive);
  archive.number("adaptive.time", now_);
  archive.number("adaptive.step", step_);
  archive.number("adaptive.last_error", last_error_);
  archive.number("adaptive.leap_time", leap_time_);
  archive.number("adaptive.last_was_rejected", last_was_rejected_);
  archive.number("adaptive.least_span", least_span_);
  archive.number("adaptive.magnitude", magnitude_);
  archive.number("adaptive.watched_since", watched_since_);
  archive.number("adaptive.watched_attempts", watched_attempts_);
  archive.number("adaptive.rejected_before", rejected_before_);
}

double AdaptiveIntegrator::longest_step() const {
  if (!settings_.uneven_steps) {
    return settings_.max_step;
  }
  const double jitter = std::fmod(static_cast<double>(counts_.steps) * std::numbers::phi, 1);
  return settings_.max_step * (1 - jitter / 4);
}

void AdaptiveIntegrator::switch_scheme(double now, const Field& field) {
  if (may_switch_ && method() != Method::implicit) {
    scheme_ = make_scheme(Method::implicit, equation_, counts_);
    scheme_->start(now, field);
  }
}

bool AdaptiveIntegrator::try_step(Field& field, double now, double step, const Interval& interval,
                                  const ProgressCallback& progress) {
  const double span = equation_.span();
  // Where max_step keeps the error far below what is allowed, inner iterations must not spoil that.
  const double expected = std::clamp(
      last_error_, allowed_error(now, step, interval, span, std::min(settings_.tolerance, 1e-8)),
      allowed_error(now, step, interval, span, settings_.tolerance));
  const double horizon = equation_.facts().has_timed_conduction
                             ? now
                             : std::min(interval.next_output, interval.next_corner);
  std::optional<AttemptResult> result;
  try {
    result = scheme_->attempt({now, step, std::max(horizon - now - step, 0.0), expected, progress},
                              field, next_);
  } catch (const ValueOutOfRange& fault) {
    failure_ = fault.what();
  }

  bool is_accepted = false;
  double factor = 0.25;
  const FieldStatistics trial = result ? equation_.backend().statistics(next_) : FieldStatistics{};
  if (result && trial.is_finite()) {
    const double allowed =
        allowed_error(now, step, interval, equation_.span(trial), settings_.tolerance);
    last_error_ = result->error;
    is_accepted = result->error <= allowed;
    // The error goes as h^3, and what is allowed as h, or not at all.
    factor = result->error > 0 ? 0.85 * std::pow(allowed / result->error, 0.45) : HUGE_VAL;
  }
  if (is_accepted && settings_.peaks != nullptr) {
    const double excess = follow_peaks(now, step, interval, equation_.span(trial));
    is_accepted = excess <= 1;
    factor = std::min(factor, excess > 0 ? 0.85 * std::pow(excess, -0.45) : HUGE_VAL);
  }
  if (is_accepted) {
    std::swap(field, next_);
    scheme_->accept();
    equation_.record_step(result->energy, trial);
    magnitude_ = trial.magnitude();
    ++counts_.steps;
  } else {
    ++counts_.rejected_steps;
  }
  // A short step before a frame does not hold back the next ones.
  const double planned = std::max(step, step_);
  step_ = std::clamp(factor * step, factor >= 1 ? planned : 0.1 * step,
                     (last_was_rejected_ ? 1 : 3) * planned);
  last_was_rejected_ = !is_accepted;
  return is_accepted;
}

// The implicit scheme lets errors pass that will have died by the next frame, but a peak may come
// sooner. The cubic term measures those too. They last about as long as the time since the corner,
// so each step takes its share of that.
double AdaptiveIntegrator::follow_peaks(double now, double step, const Interval& interval,
                                        double span) {
  PeakTracker& peaks = *settings_.peaks;
  const double time = Schedule::is_same_time(now + step, interval.to) ? interval.to : now + step;
  if (now == leap_time_) {
    peaks.record_straight(time, next_, scheme_->end_rate());
    return 0;
  }
  const double share = std::max(step / (time - interval.last_corner) / 2, least_share);
  const double excess =
      peaks.excess(time, next_, scheme_->end_rate(), std::max(span, least_span_), share);
  if (excess <= 1) {
    peaks.record(time, next_, scheme_->end_rate());
  }
  return excess;
}

// Half of the tolerance is spread evenly over time. The other half is spread by the square root of
// the time since the last corner, which favours the fast change that follows one.
double AdaptiveIntegrator::allowed_error(double now, double step, const Interval& interval,
                                         double span, double tolerance) const {
  const double age = now - interval.last_corner;
  const double piece = interval.next_corner - interval.last_corner;
  const double early = std::sqrt(piece) * step / (std::sqrt(age + step) + std::sqrt(age));
  const double share = std::max((step + early) / (2 * settings_.end_time), least_share);
  // Rounding, of the stored values and of temperatures in double, is noise in the estimate.
  const StoredScale& scale = equation_.scale();
  const double noise =
      equation_.facts().rounding * std::max(magnitude_, 1e-24) +
      std::numeric_limits<double>::epsilon() * std::abs(scale.reference / scale.unit);
  return std::max(share * tolerance * std::max(span, least_span_), 8 * noise);
}

// The tolerance refers to the span at the frames. A run that starts uniform has none yet, and
// without a guess at it would resolve the first trace of warming to full relative accuracy.
void AdaptiveIntegrator::foresee_span(const Field& field, const Interval& interval) {
  const auto look_at = [&](double time, double share) {
    try {
      equation_.linearise(time, field, next_);
    } catch (const ValueOutOfRange&) {
      return;  // The steps will meet it, if it is real.
    }
    const double reach =
        std::min({interval.to - interval.from, settings_.max_step, 1 / equation_.fastest_rate()});
    const double change = reach * equation_.backend().statistics(next_).magnitude();
    least_span_ = std::max(least_span_, std::isfinite(change) ? share * change : 0);
  };
  look_at(interval.from, 1e-2);
  look_at(interval.to, 1e-2);
  // A pulse in a formula may lie anywhere. A millionth of it is as good as nothing.
  if (step_ == 0 && equation_.span() == 0 && !equation_.facts().is_constant_between_corners) {
    constexpr int samples = 200;
    for (int sample = 1; sample < samples; ++sample) {
      const double time = settings_.end_time * sample / samples;
      look_at(time, time < interval.to ? 1e-2 : 1e-6);
    }
  }
}

bool AdaptiveIntegrator::is_crawling(double now, const Interval& interval) {
  constexpr int attempts_watched = 10'000;
  if (++watched_attempts_ < attempts_watched) {
    return false;
  }
  watched_attempts_ = 0;
  const double gain = now - std::exchange(watched_since_, now);
  const std::int64_t rejected =
      counts_.rejected_steps - std::exchange(rejected_before_, counts_.rejected_steps);
  // Steps that are short by choice, or that are growing, are no fault. Those that keep failing are
  // chattering about a jump.
  const double most_steps = rejected > attempts_watched / 10 ? 3e6 : 3e8;
  if (gain / attempts_watched <
          std::min(settings_.end_time / most_steps, settings_.max_step / 10) &&
      gain < 0.1 * (now - interval.last_corner)) {
    return true;
  }
  failure_.clear();
  return false;
}

void AdaptiveIntegrator::give_up(double now) const {
  throw StepFailure(fmt::format(
      "the run cannot get past t = {:.8g} s, even with steps of {:.1g} s: {}", now, step_,
      !failure_.empty() ? failure_
                        : "they stay too inaccurate, or do not converge. Does the temperature run "
                          "away, or a value "
                          "jump back and forth with T? Smooth such a jump, with tanh"));
}

}  // namespace surfheat
