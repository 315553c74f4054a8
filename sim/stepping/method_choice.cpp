#include "sim/stepping/method_choice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "sim/state_archive.hpp"
#include "sim/stepping/adaptive.hpp"
#include "sim/stepping/chebyshev.hpp"
#include "sim/stepping/euler.hpp"
#include "sim/stepping/peak_strides.hpp"
#include "sim/stepping/rkc.hpp"

namespace surfheat {
namespace {

/// The sum of `cost(duration, age)` over the stretches between frames and breakpoints, where `age`
/// is the time from the last breakpoint to the stretch's end. Many stretches are judged by the
/// first of them.
template <class Cost>
double over_stretches(Schedule schedule, const std::vector<double>& frame_times, const Cost& cost) {
  constexpr int most_stretches = 2000;
  double now = 0;
  double last_breakpoint = 0;
  double sum = 0;
  int stretches = 0;
  for (const double frame : frame_times) {
    while (!Schedule::is_same_time(now, frame) && now < frame) {
      if (++stretches > most_stretches) {
        return sum * frame_times.back() / now;
      }
      schedule.enter(now);
      const double stop = std::min(frame, schedule.next_breakpoint());
      sum += cost(stop - now, stop - last_breakpoint);
      now = stop;
      last_breakpoint = stop == schedule.next_breakpoint() ? stop : last_breakpoint;
    }
  }
  return sum;
}

/// After a breakpoint the field smooths, and steps grow with the time since. They start from the
/// fastest mode's time, or from where what is left will have died by the stretch's end.
double implicit_steps(double duration, double age, double fastest_rate,
                      const StepSettings& settings) {
  const double first = std::max({age - duration, 1 / fastest_rate, 1e-3 * age});
  const double folds = std::max(std::log(age / first), 0.0);
  return std::max(std::ceil(0.25 * folds / std::pow(settings.tolerance, 0.25)),
                  steps_within(duration, settings.max_step));
}

/// Patches hold fixed conductances, and gain nothing around a vertex with hundreds of neighbours.
double listed_stage_cost(const EquationTraits& traits) {
  return traits.has_varying_conduction || traits.most_neighbours > 500 ? 1 : costs::listed_stage;
}

double rkc_cost(double duration, double age, double fastest_rate, const StepSettings& settings) {
  const double steps =
      costs::implicit_stride * implicit_steps(duration, age, fastest_rate, settings);
  return steps * RkcScheme::stages_for(duration / steps * fastest_rate);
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

  void serialize(StateArchive& archive) override {
    Method saved = method();
    archive.number("hand_over.method", saved);
    if (saved != method()) {
      hand_over();
    }
    archive.number("hand_over.fastest_rate", fastest_rate_);
    archive.number("hand_over.is_within_interval", is_within_interval_);
    current_->serialize(archive);
  }

 private:
  void hand_over() {
    current_ = std::make_unique<AdaptiveIntegrator>(equation_, settings_, counts_, Method::implicit,
                                                    false);
  }

  bool is_too_stiff(const Field& field, const Interval& interval) {
    if (interval.from == interval.last_breakpoint) {
      equation_.rate(interval.from, field, equation_.scratch(), Linearise::all);
      fastest_rate_ = equation_.fastest_rate();
    }
    const double duration = interval.to - interval.from;
    const double steps =
        implicit_steps(duration, interval.to - interval.last_breakpoint, fastest_rate_, settings_);
    return listed_stage_cost(equation_.traits()) *
               ChebyshevIntegrator::estimated_stages(duration, fastest_rate_, equation_.traits(),
                                                     settings_) >
           3 * (costs::implicit_setup + steps * costs::implicit_step(equation_.traits()));
  }

  HeatEquation& equation_;
  StepSettings settings_;
  WorkCounts& counts_;
  /// Since the last breakpoint.
  double fastest_rate_ = 0;
  bool is_within_interval_ = false;
  std::unique_ptr<Integrator> current_;
};

ChosenMethod choose_euler(HeatEquation& equation, const TimeSettings& time,
                          const StepSettings& settings, WorkCounts& counts) {
  const double fastest = equation.fastest_rate();
  const bool is_listed = equation.traits().has_constant_slope();
  auto euler = std::make_unique<EulerIntegrator>(
      equation, is_listed ? within_strides(settings) : settings, counts, time.step, fastest);
  const double stages =
      over_stretches(equation.schedule(), time.frame_times, [&](double duration, double age) {
        return steps_within(duration, euler->step_for(age, fastest));
      });
  if (!is_listed) {
    return {std::move(euler), stages};  // It takes its steps one by one.
  }
  const double fixed_step = time.step ? euler->step_for(0, fastest) : 0;
  return {in_peak_strides(std::move(euler), equation, settings, counts, fixed_step), stages};
}

ChosenMethod choose(HeatEquation& equation, const TimeSettings& time, const SolverSettings& solver,
                    const StepHooks& hooks, Method first) {
  WorkCounts& counts = hooks.counts;
  const StepSettings settings{time.frame_times.back(),
                              time.max_step.value_or(HUGE_VAL),
                              solver.tolerance,
                              hooks.peaks,
                              hooks.pause,
                              hooks.controls};
  const double fastest = equation.fastest_rate();
  const auto over_run = [&](const auto& cost) {
    return over_stretches(equation.schedule(), time.frame_times, cost);
  };
  if (solver.method == Method::euler) {
    return choose_euler(equation, time, settings, counts);
  }

  // Only the other methods can stop a step at a switch.
  const bool is_exact = equation.traits().has_exact_steps() && !equation.traits().has_controls;
  if (solver.method == Method::chebyshev && !is_exact) {
    throw SettingError(
        "solver.method",
        "\"chebyshev\" needs a linear problem whose values change with t in steps or ramps, and h "
        "and the conductivity only in steps; use \"auto\", \"rkc\" or \"implicit\"");
  }
  const auto implicit_cost = [&](double duration, double age) {
    return costs::implicit_step(equation.traits()) *
           implicit_steps(duration, age, fastest, settings);
  };
  const auto explicit_stages = [&](double duration, double age) {
    if (!is_exact || solver.method == Method::rkc) {
      return rkc_cost(duration, age, fastest, settings);
    }
    StepSettings strides = settings;
    if (settings.peaks != nullptr) {
      strides.max_step = std::min(
          settings.max_step, likely_stride(std::max(age - duration, age / 4), settings.tolerance));
    }
    return ChebyshevIntegrator::estimated_stages(duration, fastest, equation.traits(), strides);
  };
  const double stages = over_run(explicit_stages);
  const double implicit = costs::implicit_setup + over_run(implicit_cost);

  const bool is_auto = solver.method == Method::automatic;
  Method method = is_auto ? first : solver.method;
  if (method == Method::automatic && is_exact) {
    method = listed_stage_cost(equation.traits()) * stages <= implicit ? Method::chebyshev
                                                                       : Method::implicit;
  } else if (method == Method::automatic) {
    // The first steps are short, and the run changes over by itself once they have grown.
    method = stages <= 30 * implicit ? Method::rkc : Method::implicit;
  }
  if (method == Method::chebyshev && is_auto && !equation.traits().is_plain_diffusion) {
    return {std::make_unique<ChebyshevWhileCheap>(equation, settings, counts), stages};
  }
  if (method == Method::chebyshev) {
    return {make_chebyshev(equation, settings, counts), stages};
  }
  return {std::make_unique<AdaptiveIntegrator>(equation, settings, counts, method, is_auto),
          method == Method::implicit ? implicit : (is_auto ? std::min(stages, implicit) : stages)};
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
