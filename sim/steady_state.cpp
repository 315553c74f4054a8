#include "sim/steady_state.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <optional>
#include <stdexcept>

#include "core/errors.hpp"
#include "core/parallel_scan.hpp"
#include "sim/solvers/anderson.hpp"
#include "sim/solvers/coupled_solver.hpp"
#include "sim/stepping/adaptive.hpp"

namespace surfheat {
namespace {

constexpr int most_passes = 300;

/// The parts, rising, in which no vertex passes `test`.
template <class Test>
std::vector<Index> parts_without(const Parts& parts, const Test& test) {
  std::vector<std::atomic<bool>> passes(parts.count);
  parallel_for(count_of(parts.of_vertex.host()), [&](Index vertex) {
    std::atomic<bool>& part_passes = passes[parts.of_vertex[vertex]];
    if (!part_passes && test(vertex)) {
      part_passes = true;
    }
  });
  return indices_where(parts.count, [&](Index part) { return !passes[part]; });
}

[[noreturn]] void refuse_parts(const Domain& domain, const Assembly& assembly,
                               const std::vector<Index>& adrift) {
  const Parts& parts = assembly.parts;
  const Index part = adrift.front();
  const auto node =
      static_cast<Index>(std::ranges::find(parts.of_vertex, part) - parts.of_vertex.begin());
  const std::size_t others = adrift.size() - 1;
  const std::string size =
      assembly.solid
          ? ""
          : fmt::format(
                "{} vertices, area {:.4g}, ",
                std::ranges::count(std::span(parts.of_vertex).first(assembly.area.size()), part),
                part_areas(domain.mesh(), parts)[part]);
  const std::string which =
      parts.count == 1
          ? (assembly.solid ? "the solid" : "the surface")
          : fmt::format("part {} of {} ({}through {}){}", part + 1, parts.count, size,
                        point_text(assembly.place_of(domain, node)),
                        others > 0 ? fmt::format(", and each of {} more,", others) : "");
  throw SettingError(
      "time.steady",
      fmt::format(
          "{} has no steady state, because nothing fixes its level. Give it a fixed "
          "temperature, convection, radiation, perfusion or a rate that depends on T{}",
          which,
          parts.count > 1
              ? ", or tie it to another by [[contacts]], or set geometry.components = \"largest\""
              : ""));
}

}  // namespace

SteadyState::SteadyState(const Domain& domain, AssembledProblem& assembled, double tolerance,
                         WorkCounts& counts)
    : assembly_(assembled.fields.front().assembly),
      field_(assembled.state),
      equation_(*assembled.equation),
      parts_(assembly_.parts),
      has_feedback_(
          parallel_any(assembly_.has_feedback.size(),
                       [&](std::size_t vertex) -> bool { return assembly_.has_feedback[vertex]; })),
      tolerance_(tolerance),
      counts_(counts),
      change_(equation_.backend().make_field()),
      last_field_(equation_.traits().is_linear ? nullptr : equation_.backend().make_field()) {
  if (equation_.traits().is_coupled()) {
    return;
  }
  if (const std::vector<Index> adrift = adrift_parts(Feedback::anchors); !adrift.empty()) {
    refuse_parts(domain, assembly_, adrift);
  }
}

std::vector<Index> SteadyState::adrift_parts(Feedback feedback) {
  if (parts_without(parts_, [&](Index vertex) { return assembly_.is_fixed[vertex]; }).empty()) {
    return {};
  }
  const std::vector<double> loss = equation_.physics().loss();
  return parts_without(parts_, [&](Index vertex) {
    return assembly_.is_fixed[vertex] || loss[assembly_.order.row_of_vertex[vertex]] > 0 ||
           (feedback == Feedback::anchors && assembly_.has_feedback[vertex]);
  });
}

std::optional<EnergyFlow> SteadyState::linearise() {
  constexpr int most_halvings = 20;
  for (int halvings = 0; halvings <= most_halvings; ++halvings) {
    try {
      ++counts_.stages;
      return equation_.rate(0, field_, change_, Linearise::all);
    } catch (const ValueOutOfRange& fault) {
      failure_ = fault.what();
    }
    if (!last_field_) {
      break;
    }
    equation_.backend().combine({{0.5, field_}, {0.5, last_field_}}, field_);
  }
  return std::nullopt;
}

std::optional<double> SteadyState::find_change(double reach, double goal) {
  const double fastest_change = equation_.backend().statistics(change_).magnitude();
  if (fastest_change == 0) {
    return 0;
  }
  // Where the loads have no slope yet, a step in time stands in for Newton's.
  const bool is_anchored = !has_feedback_ || adrift_parts(Feedback::ignored).empty();
  const SolveReport report =
      solver_->solve(is_anchored ? 0 : fastest_change / reach, change_, change_,
                     {.absolute = goal, .relative = equation_.traits().is_linear ? 1e-10 : 1e-4});
  ++counts_.solves;
  counts_.iterations += report.iterations;
  const FieldStatistics change = equation_.backend().statistics(change_);
  if (!report.converged || !change.is_finite()) {
    failure_ =
        fmt::format("the linear solver did not converge in {} iterations", report.iterations);
    return std::nullopt;
  }
  return change.magnitude();
}

void SteadyState::move(double factor) {
  if (!last_field_) {
    equation_.backend().combine({{1, field_}, {factor, change_}}, field_);
    return;
  }
  std::swap(field_, last_field_);
  equation_.backend().combine({{1, last_field_}, {factor, change_}}, field_);
  equation_.physics().stop_at_zero(last_field_, field_);
}

double SteadyState::distance_moved() {
  Backend& backend = equation_.backend();
  backend.combine({{1, field_}, {-1, start_}}, equation_.scratch());
  return backend.statistics(equation_.scratch()).magnitude();
}

EnergyFlow SteadyState::solve(const std::function<void()>& after_pass) {
  Backend& backend = equation_.backend();
  const EquationTraits& traits = equation_.traits();
  if (traits.is_coupled()) {
    return settle_coupled(after_pass);
  }
  solver_ = make_solver(equation_);
  if (!traits.is_linear) {
    start_ = backend.make_field();
    backend.combine({{1, field_}}, start_);
  }
  const std::optional<EnergyFlow> power = iterate({.forbids_gain = true}, after_pass);
  if (power && (!traits.has_reaction || loads_only_fall())) {
    return *power;
  }
  if (traits.is_linear) {
    throw std::runtime_error("no steady state was found: " + failure_);
  }
  backend.combine({{1, start_}}, field_);
  return settle_in_time(after_pass);
}

std::optional<EnergyFlow> SteadyState::iterate(const Leash& leash,
                                               const std::function<void()>& after_pass) {
  Backend& backend = equation_.backend();
  const EquationTraits& traits = equation_.traits();
  const double level = std::abs(equation_.scale().reference / equation_.scale().unit);

  std::optional<AndersonMixer> mixer;
  double last_size = HUGE_VAL;
  for (int pass = 0; pass < most_passes; ++pass) {
    const std::optional<EnergyFlow> flow = linearise();
    if (!flow || (leash.forbids_gain && equation_.slopes().steepest_gain > 0)) {
      return std::nullopt;
    }
    first_gross_ = first_gross_.value_or(flow->gross);
    const FieldStatistics values = backend.statistics(field_);
    const double span = equation_.span(values);
    const double noise =
        8 * (traits.rounding * values.magnitude() + std::numeric_limits<double>::epsilon() * level);
    const double goal = std::max(1e-3 * tolerance_ * span, noise);
    // A linear problem cannot overshoot. For the others, a pass may double the temperatures.
    const double reach =
        traits.is_linear ? HUGE_VAL : std::max({span, level + values.magnitude(), 1.0});

    const std::optional<double> size = find_change(reach, (pass == 0 ? 0.01 : 0.1) * goal);
    if (!size) {
      return std::nullopt;
    }
    if (*size <= goal) {
      move(1);
      EnergyFlow power = equation_.rate(0, field_, change_);
      // In full equilibrium only rounding flows, and that is no measure for the balance.
      power.gross = std::max(power.gross, 1e-6 * *first_gross_);
      return power;
    }

    // Newton's method comes down on radiation by a quarter a pass, and is best left alone.
    if (!mixer && *size < reach && *size > 0.8 * last_size) {
      mixer.emplace(backend);
    }
    last_size = *size;
    if (mixer) {
      mixer->mix(field_, change_);
    }
    move(std::min(1.0, reach / backend.statistics(change_).magnitude()));
    after_pass();
    if (std::isfinite(leash.length) && distance_moved() > leash.length) {
      break;
    }
  }
  failure_ = fmt::format("the temperature still changes by {:.3g} in a pass",
                         last_size * equation_.scale().unit);
  return std::nullopt;
}

// A uniform field conducts nothing, so its rate is that of the loads.
bool SteadyState::loads_only_fall() {
  constexpr int levels = 48;
  Backend& backend = equation_.backend();
  const FieldStatistics first = backend.statistics(start_);
  const FieldStatistics last = backend.statistics(field_);
  Field ones = backend.make_field();
  backend.upload(std::vector<double>(equation_.traits().rows, 1), ones);
  Field& uniform = equation_.scratch();
  for (int i = 0; i <= levels; ++i) {
    const double level = std::lerp(std::min(first.min, last.min), std::max(first.max, last.max),
                                   static_cast<double>(i) / levels);
    backend.combine({{level, ones}}, uniform);
    std::swap(change_, last_field_);
    try {
      ++counts_.stages;
      equation_.rate(0, uniform, change_, Linearise::loads);
    } catch (const ValueOutOfRange&) {
      return false;
    }
    const double noise =
        100 * equation_.traits().rounding * backend.statistics(change_).magnitude();
    backend.combine({{1, change_}, {-1, last_field_}}, uniform);
    if (equation_.slopes().steepest_gain > 0 ||
        (i > 0 && backend.statistics(uniform).max > noise)) {
      return false;
    }
  }
  return true;
}

// A slow process shows only long after the fast ones have ended, so the fields must stay still over
// many rounds, each four times as long as all before it.
EnergyFlow SteadyState::settle_coupled(const std::function<void()>& after_pass) {
  constexpr int most_rounds = 60;
  constexpr int still_rounds = 10;
  constexpr std::int64_t most_steps = 20'000;
  // Beyond this many times the fastest decay, the rates' rounding would move the fields.
  constexpr double longest_run = 1e14;
  Backend& backend = equation_.backend();
  start_ = backend.make_field();
  equation_.rate(0, field_, change_, Linearise::loads);
  double end = equation_.fastest_rate() > 0 ? 1 / equation_.fastest_rate() : 1;
  AdaptiveIntegrator integrator(equation_, {.end_time = end, .tolerance = 1e-3}, counts_,
                                Method::rkc, true);
  const auto give_up = [](double time) {
    throw std::runtime_error(fmt::format(
        "no steady state was found by stepping in time from the initial values, so there may be "
        "none: the fields still move after {:g} s",
        time));
  };
  const auto watch = [&](double time) {
    counts_.steps > most_steps ? give_up(time) : after_pass();
  };
  double now = 0;
  for (int round = 0, still = 0; round < most_rounds; ++round, now = std::exchange(end, 4 * end)) {
    backend.combine({{1, field_}}, start_);
    integrator.extend(end);
    integrator.advance(field_, {now, end, 0, end, end}, watch);
    backend.combine({{1, field_}, {-1, start_}}, change_);
    still = equation_.size_of(change_) <= 0.1 * tolerance_ ? still + 1 : 0;
    const bool is_last = end * equation_.fastest_rate() > longest_run;
    if (still >= (is_last ? 1 : still_rounds)) {
      EnergyFlow power = equation_.rate(0, field_, change_);
      // In full equilibrium only rounding flows, and that is no measure for the balance.
      power.gross =
          std::max(power.gross, 1e-6 * equation_.fastest_rate() *
                                    equation_.traits().total_capacity * equation_.scale_of(0));
      return power;
    }
    if (is_last) {
      break;
    }
  }
  give_up(now);
  return {};
}

// Each round runs four times as long as all before it.
EnergyFlow SteadyState::settle_in_time(const std::function<void()>& after_pass) {
  constexpr int most_rounds = 50;
  constexpr std::int64_t most_steps = 100'000;
  // Of the span: close enough to tell one steady state from another.
  constexpr double nearness = 0.02;
  // A seed that rounding could not hide has shown itself after this many e-folds.
  constexpr double folds_to_show = 50;
  Backend& backend = equation_.backend();
  equation_.rate(0, field_, change_, Linearise::loads);
  double end = 0.1 * std::max(equation_.span(), 1e-6) / backend.statistics(change_).magnitude();
  end = std::isfinite(end) ? end : 1 / equation_.fastest_rate();
  AdaptiveIntegrator integrator(equation_, {.end_time = end, .tolerance = 1e-3}, counts_,
                                Method::rkc, true);
  const auto watch = [&](double time) {
    if (counts_.steps > most_steps) {
      throw StepFailure(fmt::format("the temperature still moves after {:g} s", time));
    }
    after_pass();
  };
  double now = 0;
  try {
    for (int round = 0; round < most_rounds; ++round, now = std::exchange(end, 4 * end)) {
      backend.combine({{1, field_}}, start_);
      integrator.extend(end);
      integrator.advance(field_, {now, end, 0, end, end}, watch);
      equation_.rate(0, field_, change_, Linearise::loads);
      const double gain = equation_.slopes().steepest_gain;
      const double near = nearness * equation_.span();
      if (distance_moved() > near || (gain > 0 && gain * end < folds_to_show)) {
        continue;
      }
      backend.combine({{1, field_}}, start_);
      if (const std::optional<EnergyFlow> power = iterate({.length = 2 * near}, after_pass)) {
        return *power;
      }
      backend.combine({{1, start_}}, field_);
    }
    failure_ = fmt::format("the temperature still moves after {:g} s", now);
  } catch (const StepFailure& failure) {
    failure_ = failure.what();
  }
  throw std::runtime_error(
      "no steady state was found, also by stepping in time from the first "
      "guess, so there may be none: " +
      failure_);
}

}  // namespace surfheat
