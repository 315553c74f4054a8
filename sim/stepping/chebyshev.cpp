#include "sim/stepping/chebyshev.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "sim/stepping/chebyshev_series.hpp"

namespace surfheat {
namespace {

/// The rest of the tolerance is left for rounding.
constexpr double truncation_share = 0.5;

double rounding_unit(Precision precision) {
  return precision == Precision::float32 ? std::numeric_limits<float>::epsilon()
                                         : std::numeric_limits<double>::epsilon();
}

/// The terms of Clenshaw's sum grow to sqrt(z) times the field, where z = h L / 2, and about
/// sqrt(z) of them add their rounding at random: z^(3/4) roundings in all.
double longest_step(const SystemFacts& facts, const TimeSettings& time,
                    const SolverSettings& settings) {
  const double roundings = settings.tolerance / rounding_unit(settings.precision) / 2;
  const double z = std::clamp(std::pow(roundings, 4.0 / 3), 10.0, 1e9);
  return std::min(2 * z / facts.fastest_rate, time.max_step.value_or(HUGE_VAL));
}

/// The heat in a step's change is zero but for the rounding of h A u, which is large while the
/// field is rough. Holding that to this many spans keeps the heat to 1e-11, or 1e-5 in float32.
double spans_per_step(Precision precision) {
  return precision == Precision::float32 ? 30 : 1e4;
}

}  // namespace

ChebyshevIntegrator::ChebyshevIntegrator(Backend& backend, const SystemFacts& facts,
                                         const TimeSettings& time, const SolverSettings& settings)
    : Integrator(backend, facts),
      longest_step_(longest_step(facts, time, settings)),
      interval_error_(truncation_share * settings.tolerance * facts.span /
                      static_cast<double>(time.frame_times.size() - 1)),
      greatest_change_(spans_per_step(settings.precision) * facts.span),
      rate_(backend.make_field()),
      current_(backend.make_field()),
      previous_(backend.make_field()) {}

double ChebyshevIntegrator::estimated_stages(const SystemFacts& facts, const TimeSettings& time,
                                             const SolverSettings& settings) {
  double stages = 0;
  for (std::size_t frame = 1; frame < time.frame_times.size(); ++frame) {
    const double duration = time.frame_times[frame] - time.frame_times[frame - 1];
    const double steps = steps_within(duration, longest_step(facts, time, settings));
    const double z = facts.fastest_rate * duration / steps / 2;
    const double error = settings.tolerance / steps / std::sqrt(facts.rows);
    stages += steps * static_cast<double>(phi_series(z, error).size());
  }
  return stages;
}

// A is symmetric in the norm that capacity weighs, so a step errs in that norm by at most the
// series' error times the norm of h A u. Dividing by the least capacity bounds the error at every
// vertex, and later steps only damp it.
void ChebyshevIntegrator::advance(Field& field, double from, double to,
                                  const ProgressCallback& progress) {
  for (double now = from; now < to;) {
    backend().apply(field, rate_);
    const FieldStatistics rate = backend().statistics(rate_);
    if (!std::isfinite(rate.capacity_squares)) {
      throw std::runtime_error("the temperature's rate of change is not finite");
    }
    const double rate_bound = std::sqrt(rate.capacity_squares / facts().least_capacity);
    if (rate_bound == 0) {
      count_steps(1);
      return;
    }

    const double gentle_step = greatest_change_ / std::max(rate.max, -rate.min);
    const double steps_left = steps_within(to - now, std::min(longest_step_, gentle_step));
    const double step = (to - now) / steps_left;
    sum_series(step, interval_error_ / (to - from) / rate_bound,
               [&](double share) { progress(now + share * step); });
    backend().combine(1, field, 1, current_, field);
    count_steps(1);
    now = steps_left == 1 ? to : now + step;
  }
}

// Clenshaw's sum, with X = I + 2 A / L, whose spectrum lies in [-1, 1]:
//   b_k = c_k f + 2 X b_(k+1) - b_(k+2),   and the sum is c_0 f / 2 + X b_1 - b_2.
void ChebyshevIntegrator::sum_series(double step, double error,
                                     const std::function<void(double)>& done_share) {
  const double fastest = facts().fastest_rate;
  const std::vector<double> series = phi_series(step * fastest / 2, error);
  const std::int64_t degree = std::ssize(series) - 1;
  backend().combine(step * series.back(), rate_, 0, rate_, current_);
  const auto stage_at = [&](std::int64_t stage) {
    const std::int64_t k = degree - 1 - stage;
    const double weight = k == 0 ? 1 : 2;
    return Stage{.current = weight,
                 .previous = stage == 0 ? 0.0 : -1.0,
                 .applied = weight * 2 / fastest,
                 .forcing = weight / 2 * step * series[k]};
  };
  run_stages(degree, stage_at, current_, previous_, rate_, done_share);
}

}  // namespace surfheat
