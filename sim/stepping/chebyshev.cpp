#include "sim/stepping/chebyshev.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>

#include "sim/stepping/chebyshev_series.hpp"

namespace surfheat {
namespace {

/// Half of the tolerance is left for rounding. What the series leaves out lies in the stiffest
/// modes, which the watts through a fixed edge magnify, and four more digits cost only a quarter
/// more.
double truncation_share(const EquationFacts& facts) {
  return facts.is_plain_diffusion ? 0.5 : 0.5e-4;
}

/// The terms of Clenshaw's sum grow to sqrt(z) times the field, where z = h L / 2, and about
/// sqrt(z) of them add their rounding at random: z^(3/4) roundings in all.
double longest_step(double fastest_rate, const EquationFacts& facts, const StepSettings& settings) {
  const double roundings = settings.tolerance / facts.rounding / 2;
  const double z = std::clamp(std::pow(roundings, 4.0 / 3), 10.0, 1e9);
  return std::min(2 * z / fastest_rate, settings.max_step);
}

/// The heat in a step's change is rounded like h f, which is large while the field is rough.
/// Holding that to this many spans keeps the heat to 1e-11, or 1e-5 in float32.
double spans_per_step(const EquationFacts& facts) {
  return facts.rounding > std::numeric_limits<double>::epsilon() ? 30 : 1e4;
}

}  // namespace

ChebyshevIntegrator::ChebyshevIntegrator(HeatEquation& equation, const StepSettings& settings,
                                         WorkCounts& counts)
    : equation_(equation),
      settings_(settings),
      counts_(counts),
      stages_(equation, counts),
      rate_(equation.backend().make_field()),
      current_(equation.backend().make_field()),
      previous_(equation.backend().make_field()),
      mean_(equation.facts().is_plain_diffusion ? nullptr : equation.backend().make_field()) {}

double ChebyshevIntegrator::estimated_stages(double duration, double fastest_rate,
                                             const EquationFacts& facts,
                                             const StepSettings& settings) {
  const double steps = steps_within(duration, longest_step(fastest_rate, facts, settings));
  const double digits = std::log(steps * std::sqrt(facts.rows) / settings.tolerance);
  return steps * (std::sqrt(fastest_rate * duration / steps * digits) + 4);
}

// J is symmetric in the norm that capacity weighs, so a step errs in that norm by at most the
// series' error times the norm of h f. Dividing by the least capacity bounds the error at every
// vertex, and later steps only damp it.
void ChebyshevIntegrator::advance(Field& field, const Interval& interval,
                                  const ProgressCallback& progress) {
  Backend& backend = equation_.backend();
  const EquationFacts& facts = equation_.facts();
  for (double now = interval.from; now < interval.to;) {
    EnergyFlow power = equation_.linearise(now, field, rate_);
    const FieldStatistics rate = backend.statistics(rate_);
    if (!rate.is_finite()) {
      throw std::runtime_error("the temperature's rate of change is not finite");
    }
    const double remaining = interval.to - now;
    double step = remaining;
    if (rate.capacity_squares > 0) {
      const double fastest = std::max(equation_.fastest_rate(), 1 / settings_.end_time);
      // A source on a uniform field makes its own span: even the fastest mode moves this far.
      const double least_change = 0.6 * std::sqrt(rate.capacity_squares / facts.total_capacity) *
                                  std::min(remaining, 1 / fastest);
      const double span = std::max(equation_.span(), least_change);
      step /= steps_within(remaining, std::min(longest_step(fastest, facts, settings_),
                                               spans_per_step(facts) * span / rate.magnitude()));
      const double error_rate =
          truncation_share(facts) * settings_.tolerance * span / settings_.end_time;
      sum_series(step, fastest,
                 error_rate / std::sqrt(rate.capacity_squares / facts.least_capacity),
                 [&](double share) { progress(now + share * step); });
      if (mean_) {
        // The conditions are linear, so their mean is their value at the mean field.
        backend.combine({{1, field}, {1, mean_}}, mean_);
        power = equation_.rate(now, mean_, rate_);
      }
      backend.combine({{1, field}, {1, current_}}, field);
    }
    EnergyFlow energy;
    energy.add(step, power);
    equation_.record_step(energy, backend.statistics(field));
    ++counts_.steps;
    now = step == remaining ? interval.to : now + step;
  }
}

// Clenshaw's sum, with X = I + 2 J / L, whose spectrum lies in [-1, 1]:
//   b_k = c_k f + 2 X b_(k+1) - b_(k+2),   and p(X) f = c_0 f / 2 + X b_1 - b_2.
// The b_k are also the coefficients of a quotient, (p(X) - p(1)) f / (X - 1) = b_1 + 2 b_2 + 2 b_3
// + ..., which is the change's integral over the step, times L / 2.
void ChebyshevIntegrator::sum_series(double step, double fastest, double error,
                                     const std::function<void(double)>& done_share) {
  Backend& backend = equation_.backend();
  std::vector<double> series = phi_series(step * fastest / 2, error / 2);
  // p(1) = 1 delivers a source's heat in full. It at most doubles the error.
  series[0] = 2 * (1 - std::accumulate(series.rbegin(), series.rend() - 1, 0.0));
  const std::int64_t degree = std::ssize(series) - 1;
  const auto stage_at = [&](std::int64_t stage) {
    const std::int64_t k = degree - 1 - stage;
    const double weight = k == 0 ? 1 : 2;
    return Stage{.current = weight,
                 .previous = stage == 0 ? 0.0 : -1.0,
                 .applied = weight * 2 / fastest,
                 .forcing = weight / 2 * step * series[k]};
  };

  backend.combine({{step * series.back(), rate_}}, current_);
  if (!mean_) {
    stages_.run(degree, stage_at, current_, previous_, rate_, done_share);
    return;
  }
  backend.combine({}, mean_);
  for (std::int64_t stage = 0; stage < degree; ++stage) {
    const Stage next = stage_at(stage);
    backend.combine({{1, mean_}, {next.applied / step, current_}}, mean_);
    stages_.run(
        1, [&](std::int64_t /*only*/) { return next; }, current_, previous_, rate_,
        [&](double /*all*/) {
          done_share(static_cast<double>(stage) / static_cast<double>(degree));
        });
  }
}

}  // namespace surfheat
