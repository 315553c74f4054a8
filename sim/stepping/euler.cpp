#include "sim/stepping/euler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "sim/model/setting_error.hpp"

namespace surfheat {
namespace {

/// Down to three digits, so that the number in a message can be used as it stands.
double rounded_down(double value) {
  const double unit = std::pow(10.0, std::floor(std::log10(value)) - 2);
  return std::floor(value / unit) * unit;
}

std::string instability(double step, double fastest_rate) {
  return fmt::format(
      "Euler steps of {:g} s are unstable on this mesh; use {:.3g} s or less, or leave out "
      "time.step and solver.method, and the solver picks stable steps",
      step, rounded_down(2 / fastest_rate));
}

}  // namespace

EulerIntegrator::EulerIntegrator(HeatEquation& equation, const StepSettings& settings,
                                 WorkCounts& counts, std::optional<double> step,
                                 double fastest_rate)
    : equation_(equation),
      settings_(settings),
      counts_(counts),
      step_(step),
      stages_(equation, counts),
      scratch_(equation.backend().make_field()) {
  if (step && *step * fastest_rate > 2) {
    throw SettingError("time.step", instability(*step, fastest_rate));
  }
  if (!step && !equation.facts().has_constant_slope()) {
    throw SettingError("solver.method",
                       "\"euler\" cannot hold a nonlinear or time-varying problem "
                       "to a tolerance; give time.step, or use \"auto\"");
  }
}

// A mode of rate r errs at time t by h t r^2 exp(-r t) / 2, which is at most 0.27 h / t. Steps of
// 1 / L or less also keep every value within the range of its neighbours.
double EulerIntegrator::step_for(double age, double fastest_rate) const {
  return std::min(step_.value_or(std::min(1 / fastest_rate, settings_.tolerance * age)),
                  settings_.max_step);
}

void EulerIntegrator::advance(Field& field, const Interval& interval,
                              const ProgressCallback& progress) {
  const double duration = interval.to - interval.from;
  equation_.linearise(interval.from, field, scratch_);
  const double step = step_for(interval.to - interval.last_corner, equation_.fastest_rate());
  const double steps = steps_within(duration, step);
  const auto count = static_cast<std::int64_t>(steps);
  if (equation_.facts().is_plain_diffusion) {
    const auto stage_at = [&](std::int64_t stage) {
      return Stage{.current = 1,
                   .applied = stage + 1 < count ? step : duration - (steps - 1) * step};
    };
    stages_.run(count, stage_at, field, scratch_, nullptr,
                [&](double share) { progress(interval.from + share * duration); });
    counts_.steps += count;
    return;
  }
  for (std::int64_t done = 0; done < count; ++done) {
    const double now = interval.from + static_cast<double>(done) * step;
    take_step(field, now, done + 1 < count ? now + step : interval.to);
    progress(now);
  }
}

void EulerIntegrator::take_step(Field& field, double from, double to) {
  EnergyFlow energy;
  energy.add(to - from, equation_.linearise(from, field, scratch_));
  if (const double fastest = equation_.fastest_rate(); step_ && (to - from) * fastest > 2.000001) {
    throw std::runtime_error(
        fmt::format("time.step: from t = {:g} s, {}", from, instability(*step_, fastest)));
  }
  equation_.backend().combine({{1, field}, {to - from, scratch_}}, field);
  equation_.impose(to, field);
  equation_.record_step(energy, {});
  ++counts_.steps;
  ++counts_.stages;
}

}  // namespace surfheat
