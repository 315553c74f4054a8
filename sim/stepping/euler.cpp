#include "sim/stepping/euler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "core/errors.hpp"
#include "sim/state_archive.hpp"
#include "sim/stepping/peak_tracker.hpp"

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

EulerIntegrator::EulerIntegrator(HeatEquation& equation, StepSettings settings, WorkCounts& counts,
                                 std::optional<double> step, double fastest_rate)
    : equation_(equation),
      settings_(std::move(settings)),
      counts_(counts),
      step_(step),
      stages_(equation, counts) {
  if (step && *step * fastest_rate > 2) {
    throw SettingError("time.step", instability(*step, fastest_rate));
  }
  if (!step && !equation.traits().has_constant_slope()) {
    throw SettingError("solver.method",
                       "\"euler\" cannot hold a nonlinear or time-varying problem "
                       "to a tolerance; give time.step, or use \"auto\"");
  }
  if (equation.traits().has_constant_slope() && !equation.traits().is_plain_diffusion) {
    for (Field* field : {&change_, &earlier_change_, &mean_change_}) {
      *field = equation.backend().make_field();
    }
  }
}

// A mode of rate r errs at time t by h t r^2 exp(-r t) / 2, which is at most 0.27 h / t. Steps of
// 1 / L or less also keep every value within the range of its neighbours.
double EulerIntegrator::step_for(double age, double fastest_rate) const {
  return std::min(step_.value_or(std::min(1 / fastest_rate, settings_.tolerance * age)),
                  settings_.max_step);
}

double EulerIntegrator::Steps::start_of(std::int64_t step) const {
  return step < count ? from + static_cast<double>(step) * length : to;
}

double EulerIntegrator::Steps::length_of(std::int64_t step) const {
  return step + 1 < count ? length : (to - from) - static_cast<double>(step) * length;
}

void EulerIntegrator::advance(Field& field, const Interval& interval,
                              const ProgressCallback& progress) {
  if (done_ == 0) {
    equation_.rate(interval.from, field, equation_.scratch(), Linearise::all);
    length_ = step_for(interval.to - interval.last_breakpoint, equation_.fastest_rate());
  }
  const Steps steps{interval.from, interval.to, length_,
                    static_cast<std::int64_t>(steps_within(interval.to - interval.from, length_))};
  while (done_ < steps.count) {
    if (equation_.traits().is_plain_diffusion) {
      done_ += diffuse(field, steps, done_, progress);
    } else if (equation_.traits().has_constant_slope()) {
      done_ += take_linear_steps(field, steps, done_, progress);
    } else {
      take_step(field, steps.start_of(done_), steps.start_of(done_ + 1));
      progress(steps.start_of(done_++));
    }
    if (done_ < steps.count) {
      settings_.pause();
    }
  }
  done_ = 0;
}

void EulerIntegrator::serialize(StateArchive& archive) {
  archive.number("euler.length", length_);
  archive.number("euler.done", done_);
}

std::int64_t EulerIntegrator::diffuse(Field& field, const Steps& steps, std::int64_t first,
                                      const ProgressCallback& progress) {
  const std::int64_t count = std::min(stages_.batch(), steps.count - first);
  const auto stage_at = [&](std::int64_t step) {
    return Stage{.current = 1, .applied = steps.length_of(first + step)};
  };
  stages_.run(count, stage_at, {field, equation_.scratch(), nullptr, nullptr},
              [&](double /*share*/) { progress(steps.start_of(first + count)); });
  counts_.steps += count;
  return count;
}

// With f the rate at the start, the change d since then follows d += h (J d + f).
std::int64_t EulerIntegrator::take_linear_steps(Field& field, const Steps& steps,
                                                std::int64_t first,
                                                const ProgressCallback& progress) {
  // The mean is a plain sum in the field's precision, so it must not have too many terms.
  constexpr std::int64_t most_steps = 960;
  Backend& backend = equation_.backend();
  const double from = steps.start_of(first);
  const Field& rate = equation_.scratch();
  equation_.rate(from, field, equation_.scratch(), Linearise::all);
  require_stable(from, steps.length_of(first));

  const double allowed =
      longest_forcing(backend.statistics(rate).magnitude(), equation_.span(), equation_.traits());
  const auto count = static_cast<std::int64_t>(std::clamp(
      allowed / steps.length, 1.0, static_cast<double>(std::min(most_steps, steps.count - first))));
  const double duration =
      static_cast<double>(count - 1) * steps.length + steps.length_of(first + count - 1);
  const auto stage_at = [&](std::int64_t step) {
    const double length = steps.length_of(first + step);
    return Stage{.current = 1, .applied = length, .forcing = length, .summed = length / duration};
  };
  backend.combine({}, change_);
  backend.combine({}, mean_change_);
  stages_.run(count, stage_at, {change_, earlier_change_, rate, mean_change_},
              [&](double share) { progress(from + share * duration); });

  const EnergyFlow energy = equation_.energy_of_linear_step(from, duration, field, mean_change_);
  backend.combine({{1, field}, {1, change_}}, field);
  equation_.record_step(energy, backend.statistics(field));
  counts_.steps += count;
  return count;
}

void EulerIntegrator::take_step(Field& field, double from, double to) {
  EnergyFlow energy;
  energy.add(to - from, equation_.rate(from, field, equation_.scratch(), Linearise::all));
  if (!std::isfinite(energy.gross)) {
    fail_on_infinite_rate(from);
  }
  require_stable(from, to - from);
  equation_.backend().combine({{1, field}, {to - from, equation_.scratch()}}, field);
  equation_.impose(to, field);
  equation_.record_step(energy, {});
  if (settings_.peaks != nullptr) {
    settings_.peaks->record_straight(to, field, nullptr);
  }
  ++counts_.steps;
  ++counts_.stages;
}

void EulerIntegrator::require_stable(double from, double length) {
  if (!step_) {
    return;
  }
  if (const double fastest = equation_.fastest_rate(); length * fastest > 2.000001) {
    throw std::runtime_error(
        fmt::format("time.step: from t = {:g} s, {}", from, instability(*step_, fastest)));
  }
}

}  // namespace surfheat
