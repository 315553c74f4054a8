#include "sim/stepping/euler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/model/setting_error.hpp"

namespace surfheat {
namespace {

/// A mode of rate r errs at time t by h t r^2 exp(-r t) / 2, which is at most 0.27 h / t. Steps of
/// 1 / L or less also keep every value within the range of its neighbours.
double step_towards(double frame_time, const SystemFacts& facts, const TimeSettings& time,
                    double tolerance) {
  const double step = time.step.value_or(std::min(1 / facts.fastest_rate, tolerance * frame_time));
  return std::min(step, time.max_step.value_or(HUGE_VAL));
}

/// Down to three digits, so that the number in a message can be used as it stands.
double rounded_down(double value) {
  const double unit = std::pow(10.0, std::floor(std::log10(value)) - 2);
  return std::floor(value / unit) * unit;
}

}  // namespace

EulerIntegrator::EulerIntegrator(Backend& backend, const SystemFacts& facts, TimeSettings time,
                                 const SolverSettings& settings)
    : Integrator(backend, facts),
      time_(std::move(time)),
      tolerance_(settings.tolerance),
      previous_(backend.make_field()) {}

double EulerIntegrator::estimated_stages(const SystemFacts& facts, const TimeSettings& time,
                                         const SolverSettings& settings) {
  const double stable_step = 2 / facts.fastest_rate;
  if (time.step && *time.step > stable_step) {
    throw SettingError(
        "time.step",
        fmt::format("Euler steps of {:g} s are unstable on this mesh; use {:.3g} s or less, or "
                    "leave out time.step and solver.method, and the solver picks stable steps",
                    *time.step, rounded_down(stable_step)));
  }
  double stages = 0;
  for (std::size_t frame = 1; frame < time.frame_times.size(); ++frame) {
    const double to = time.frame_times[frame];
    stages += steps_within(to - time.frame_times[frame - 1],
                           step_towards(to, facts, time, settings.tolerance));
  }
  return stages;
}

void EulerIntegrator::advance(Field& field, double from, double to,
                              const ProgressCallback& progress) {
  const double step = step_towards(to, facts(), time_, tolerance_);
  const double steps = steps_within(to - from, step);
  const double last_step = to - from - (steps - 1) * step;
  const auto count = static_cast<std::int64_t>(steps);
  const auto stage_at = [&](std::int64_t stage) {
    return Stage{.current = 1, .applied = stage + 1 < count ? step : last_step};
  };
  run_stages(count, stage_at, field, previous_, nullptr,
             [&](double share) { progress(from + share * (to - from)); });
  count_steps(count);
}

}  // namespace surfheat
