#include "sim/stepping/method_choice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/model/setting_error.hpp"
#include "sim/state_archive.hpp"
#include "sim/stepping/adaptive.hpp"
#include "sim/stepping/chebyshev.hpp"
#include "sim/stepping/euler.hpp"
#include "sim/stepping/peak_strides.hpp"
#include "sim/stepping/rkc.hpp"

namespace surfheat {
namespace {

/// In lone products with the operator: a stage in a long list, which shares its read of the
/// weights; a stage of rkc, with its loads and vector updates; an implicit step, with its three
/// solves; and the multigrid's set-up.
constexpr double listed_stage_cost = 0.5;
constexpr double rkc_stage_cost = 2.5;
constexpr double implicit_step_cost = 150;
constexpr double implicit_setup_cost = 500;

/// Calls `visit(duration, age)` for each stretch between frames and corners, where `age` is the
/// time from the last corner to the stretch's end.
template <class Visit>
void for_each_stretch(Schedule schedule, const std::vector<double>& frame_times, Visit visit) {
  double now = 0;
  double last_corner = 0;
  for (const double frame : frame_times) {
    while (!Schedule::is_same_time(now, frame) && now < frame) {
      schedule.enter(now);
      const double stop = std::min(frame, schedule.next_corner());
      visit(stop - now, stop - last_corner);
      now = stop;
      last_corner = stop == schedule.next_corner() ? stop : last_corner;
    }
  }
}

struct Costs {
  double chebyshev = 0;
  double rkc = 0;
  double implicit = implicit_setup_cost;
};

Costs estimate_costs(const HeatEquation& equation, const std::vector<double>& frame_times,
                     const StepSettings& settings, double fastest_rate) {
  // A second-order step errs by about (h / t)^3, and may use h / end of the tolerance.
  const auto accurate_step = [&](double age) {
    return std::min(settings.max_step,
                    age * std::sqrt(settings.tolerance * age / settings.end_time));
  };
  const double stage_cost = equation.facts().has_constant_slope() ? 1 : rkc_stage_cost;
  Costs costs;
  for_each_stretch(equation.schedule(), frame_times, [&](double duration, double age) {
    const double steps = steps_within(duration, accurate_step(age));
    StepSettings strides = settings;
    if (settings.peaks != nullptr) {
      strides.max_step = std::min(
          settings.max_step, likely_stride(std::max(age - duration, age / 4), settings.tolerance));
    }
    costs.chebyshev +=
        ChebyshevIntegrator::estimated_stages(duration, fastest_rate, equation.facts(), strides);
    costs.rkc += steps * stage_cost * RkcScheme::stages_for(duration / steps * fastest_rate);
    costs.implicit += steps * implicit_step_cost;
  });
  return costs;
}

std::unique_ptr<Integrator> make_chebyshev(HeatEquation& equation, const StepSettings& settings,
                                           WorkCounts& counts) {
  return in_peak_strides(
      std::make_unique<ChebyshevIntegrator>(equation, within_strides(settings), counts), equation,
      settings, counts);
}

/// Chebyshev steps, until a table makes the problem so stiff that implicit ones are far cheaper.
class ChebyshevWhileCheap final : public Integrator {
 public:
  ChebyshevWhileCheap(HeatEquation& equation, const StepSettings& settings, WorkCounts& counts)
      : equation_(equation),
        settings_(settings),
        counts_(counts),
        current_(make_chebyshev(equation, settings, counts)) {}

  Method method() const override { return current_->method(); }

  void advance(Field& field, const Interval& interval, const ProgressCallback& progress) override {
    if (!is_within_interval_ && method() == Method::chebyshev && is_too_stiff(field, interval)) {
      hand_over();
    }
    is_within_interval_ = true;
    current_->advance(field, interval, progress);
    is_within_interval_ = false;
  }

  bool settle() override { return current_->settle(); }

  void keep(StateArchive& archive) override {
    Method saved = method();
    archive.number("hand_over.method", saved);
    if (saved != method()) {
      hand_over();
    }
    archive.number("hand_over.fastest_rate", fastest_rate_);
    archive.number("hand_over.is_within_interval", is_within_interval_);
    current_->keep(archive);
  }

 private:
  void hand_over() {
    current_ = std::make_unique<AdaptiveIntegrator>(equation_, settings_, counts_, Method::implicit,
                                                    false);
  }

  bool is_too_stiff(const Field& field, const Interval& interval) {
    if (interval.from == interval.last_corner) {
      equation_.linearise(interval.from, field, equation_.scratch());
      fastest_rate_ = equation_.fastest_rate();
    }
    const double duration = interval.to - interval.from;
    const double implicit_steps =
        1 / std::sqrt(settings_.tolerance) + duration / settings_.max_step;
    return listed_stage_cost * ChebyshevIntegrator::estimated_stages(duration, fastest_rate_,
                                                                     equation_.facts(), settings_) >
           3 * (implicit_setup_cost + implicit_steps * implicit_step_cost);
  }

  HeatEquation& equation_;
  StepSettings settings_;
  WorkCounts& counts_;
  /// Since the last corner.
  double fastest_rate_ = 0;
  bool is_within_interval_ = false;
  std::unique_ptr<Integrator> current_;
};

ChosenMethod choose(HeatEquation& equation, const TimeSettings& time, const SolverSettings& solver,
                    const StepHooks& hooks, Method first) {
  WorkCounts& counts = hooks.counts;
  const StepSettings settings{time.frame_times.back(),
                              time.max_step.value_or(HUGE_VAL),
                              solver.tolerance,
                              time.uneven_steps,
                              hooks.peaks,
                              hooks.pause};
  const double fastest = equation.fastest_rate();
  if (solver.method == Method::euler) {
    const bool is_listed = equation.facts().has_constant_slope();
    auto euler = std::make_unique<EulerIntegrator>(
        equation, is_listed ? within_strides(settings) : settings, counts, time.step, fastest);
    double stages = 0;
    for_each_stretch(equation.schedule(), time.frame_times, [&](double duration, double age) {
      stages += steps_within(duration, euler->step_for(age, fastest));
    });
    if (!is_listed) {
      return {std::move(euler), stages};  // It takes its steps one by one.
    }
    const double fixed_step = time.step ? euler->step_for(0, fastest) : 0;
    return {in_peak_strides(std::move(euler), equation, settings, counts, fixed_step), stages};
  }

  const bool is_exact = equation.facts().has_exact_steps();
  if (solver.method == Method::chebyshev && !is_exact) {
    throw SettingError(
        "solver.method",
        "\"chebyshev\" needs a linear problem with no formula of t, where h and the "
        "conductivity are constant or change in steps; use \"auto\", \"rkc\" or \"implicit\"");
  }
  const Costs costs = estimate_costs(equation, time.frame_times, settings, fastest);
  Method method = solver.method == Method::automatic ? first : solver.method;
  if (method == Method::automatic) {
    const Method explicit_method = is_exact ? Method::chebyshev : Method::rkc;
    const double explicit_cost = is_exact ? listed_stage_cost * costs.chebyshev : costs.rkc;
    method = explicit_cost <= costs.implicit ? explicit_method : Method::implicit;
  }
  if (method == Method::chebyshev && solver.method == Method::automatic &&
      !equation.facts().is_plain_diffusion) {
    return {std::make_unique<ChebyshevWhileCheap>(equation, settings, counts), costs.chebyshev};
  }
  if (method == Method::chebyshev) {
    return {make_chebyshev(equation, settings, counts), costs.chebyshev};
  }
  return {std::make_unique<AdaptiveIntegrator>(equation, settings, counts, method,
                                               solver.method == Method::automatic),
          method == Method::rkc ? costs.rkc : costs.implicit};
}

}  // namespace

ChosenMethod choose_method(HeatEquation& equation, const TimeSettings& time,
                           const SolverSettings& settings, const StepHooks& hooks, Method first) {
  ChosenMethod chosen = choose(equation, time, settings, hooks, first);
  // At a microsecond each, which no device reaches, this many take over a week.
  constexpr double most_stages = 1e12;
  if (!(chosen.estimated_stages <= most_stages)) {
    throw SettingError("time", fmt::format("the run would take {:.1g} products with the operator; "
                                           "check the units, the material, the method and the step",
                                           chosen.estimated_stages));
  }
  return chosen;
}

}  // namespace surfheat
