#include "sim/stepping/chebyshev.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/state_archive.hpp"
#include "sim/stepping/chebyshev_series.hpp"

namespace surfheat {
namespace {

/// For each series. Half of the tolerance is left for rounding. What a series leaves out lies in
/// the stiffest modes, which the watts through a fixed edge magnify, and four more digits cost only
/// a quarter more.
double truncation_share(const EquationTraits& traits) {
  return traits.is_plain_diffusion ? 0.5 : 0.5e-4;
}

/// The terms of Clenshaw's sum grow to sqrt(z) times the field, where z = h L / 2, and about
/// sqrt(z) of them add their rounding at random: z^(3/4) roundings in all.
double longest_step(double fastest_rate, const EquationTraits& traits,
                    const StepSettings& settings) {
  const double roundings = settings.tolerance / traits.rounding / 2;
  const double z = std::clamp(std::pow(roundings, 4.0 / 3), 10.0, 1e9);
  return std::min(2 * z / fastest_rate, settings.max_step);
}

/// No function of J that is at most 1 can bring a value of this field above the result, because J
/// is symmetric in the norm that capacity weighs.
double greatest_reach(const FieldStatistics& field, const EquationTraits& traits) {
  return std::sqrt(field.capacity_squares / traits.least_capacity);
}

double root_mean_square(const FieldStatistics& field, const EquationTraits& traits) {
  return std::sqrt(field.capacity_squares / traits.total_capacity);
}

}  // namespace

ChebyshevIntegrator::ChebyshevIntegrator(HeatEquation& equation, StepSettings settings,
                                         WorkCounts& counts)
    : equation_(equation),
      settings_(std::move(settings)),
      counts_(counts),
      stages_(equation, counts),
      current_(equation.backend().make_field()),
      previous_(equation.backend().make_field()),
      mean_(equation.traits().is_plain_diffusion ? nullptr : equation.backend().make_field()),
      drift_(equation.traits().is_constant_between_breakpoints ? nullptr
                                                               : equation.backend().make_field()) {}

double ChebyshevIntegrator::estimated_stages(double duration, double fastest_rate,
                                             const EquationTraits& traits,
                                             const StepSettings& settings) {
  const double steps = steps_within(duration, longest_step(fastest_rate, traits, settings));
  const double digits = std::log(steps * std::sqrt(traits.rows) / settings.tolerance);
  const double series = traits.is_constant_between_breakpoints ? 1 : 2;
  return steps * series * (std::sqrt(fastest_rate * duration / steps * digits) + 4);
}

void ChebyshevIntegrator::advance(Field& field, const Interval& interval,
                                  const ProgressCallback& progress) {
  for (double now = std::max(interval.from, paused_at_); now < interval.to;) {
    equation_.rate(now, field, equation_.scratch(), Linearise::all);
    const Step step = plan_step(now, interval.to, field);
    EnergyFlow energy = take_step(step, field, progress);
    now = step.length == interval.to - now ? interval.to : now + step.length;
    if (drift_) {
      // The fixed rows move on. And a flow that reverses within the step has moved energy which its
      // mean does not show.
      equation_.impose(now, field);
      const double last_gross = equation_.rate(now, field, equation_.scratch()).gross;
      energy.gross = std::max(energy.gross, step.length / 2 * last_gross);
    }
    equation_.record_step(energy, equation_.backend().statistics(field));
    ++counts_.steps;
    if (now < interval.to) {
      paused_at_ = now;
      settings_.pause();
    }
  }
  paused_at_ = 0;
}

void ChebyshevIntegrator::serialize(StateArchive& archive) {
  archive.number("chebyshev.paused_at", paused_at_);
}

FieldStatistics ChebyshevIntegrator::measure_drift(double time, const Field& field) {
  Backend& backend = equation_.backend();
  backend.combine({{1, field}}, current_);
  equation_.impose(time, current_);
  equation_.rate(time, current_, drift_);
  backend.combine({{1, drift_}, {-1, equation_.scratch()}}, drift_);
  return backend.statistics(drift_);
}

// A step errs at any vertex by at most each series' error times the reach of its field, and later
// steps only damp that.
ChebyshevIntegrator::Step ChebyshevIntegrator::plan_step(double from, double to,
                                                         const Field& field) {
  const EquationTraits& traits = equation_.traits();
  const FieldStatistics rate = equation_.backend().statistics(equation_.scratch());
  const FieldStatistics drift = drift_ ? measure_drift(to, field) : FieldStatistics{};
  if (!rate.is_finite() || !drift.is_finite()) {
    fail_on_infinite_rate(from);
  }
  const double remaining = to - from;
  Step step{from, remaining, std::max(equation_.fastest_rate(), 1 / settings_.end_time)};
  if (rate.capacity_squares == 0 && drift.capacity_squares == 0) {
    return step;
  }

  // A load on a uniform field makes its own span: even the fastest mode moves this far.
  const double onset = std::min(remaining, 1 / step.fastest_rate);
  const double span = std::max({equation_.span(), 0.6 * onset * root_mean_square(rate, traits),
                                0.3 * onset * onset / remaining * root_mean_square(drift, traits)});
  step.length /=
      steps_within(remaining, std::min(longest_step(step.fastest_rate, traits, settings_),
                                       longest_forcing(rate.magnitude(), span, traits)));
  step.drift_share = step.length / remaining;

  const double z = step.length * step.fastest_rate / 2;
  // Peaks are interpolated with h f, which magnifies what a series leaves out by up to 2 z.
  const double magnification = settings_.peaks != nullptr ? std::max(z, 1.0) : 1;
  const double error_rate =
      truncation_share(traits) * settings_.tolerance * span / settings_.end_time / magnification;
  if (rate.capacity_squares > 0) {
    step.of_rate = phi_series(1, z, error_rate / greatest_reach(rate, traits));
  }
  if (drift.capacity_squares > 0) {
    step.of_drift =
        phi_series(2, z, error_rate / (step.drift_share * greatest_reach(drift, traits)));
  }
  if (traits.is_plain_diffusion) {
    // Here f = J u, so the error can also be bounded by u, which a rough field favours.
    std::vector<double> by_field = exponential_quotient_series(
        z,
        error_rate * step.length / greatest_reach(equation_.backend().statistics(field), traits));
    if (by_field.size() < step.of_rate.size()) {
      step.of_rate = std::move(by_field);
    }
  }
  return step;
}

EnergyFlow ChebyshevIntegrator::take_step(const Step& step, Field& field,
                                          const ProgressCallback& progress) {
  Backend& backend = equation_.backend();
  if (mean_) {
    backend.combine({}, mean_);
  }
  const double first_length = step.of_drift.empty() ? step.length : step.length / 2;
  sum_series(step, step.of_rate, 1, equation_.scratch(),
             [&](double share) { progress(step.from + share * first_length); });
  if (!step.of_drift.empty()) {
    std::swap(current_, equation_.scratch());
    sum_series(step, step.of_drift, step.drift_share, drift_,
               [&](double share) { progress(step.from + (1 + share) * first_length); });
    backend.combine({{1, current_}, {1, equation_.scratch()}}, current_);
  }
  EnergyFlow energy =
      mean_ ? equation_.energy_of_linear_step(step.from, step.length, field, mean_) : EnergyFlow{};
  backend.combine({{1, field}, {1, current_}}, field);
  return energy;
}

void ChebyshevIntegrator::sum_series(const Step& step, const std::vector<double>& series,
                                     double factor, const Field& forcing,
                                     const std::function<void(double)>& done_share) {
  stages_.sum_series(series, factor * step.length, step.fastest_rate, mean_ ? 1 / step.length : 0,
                     {current_, previous_, forcing, mean_}, done_share);
}

}  // namespace surfheat
