#include "sim/steady_state.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <optional>
#include <stdexcept>

#include "kernels/parallel_scan.hpp"
#include "sim/anderson.hpp"
#include "sim/model/setting_error.hpp"

namespace surfheat {
namespace {

constexpr int most_passes = 300;

/// The parts, rising, in which no vertex passes `test`.
template <class Test>
std::vector<Index> parts_without(const Parts& parts, const Test& test) {
  std::vector<std::atomic<bool>> passes(parts.count);
  parallel_for(count_of(parts.of_vertex), [&](Index vertex) {
    std::atomic<bool>& part_passes = passes[parts.of_vertex[vertex]];
    if (!part_passes && test(vertex)) {
      part_passes = true;
    }
  });
  return indices_where(parts.count, [&](Index part) { return !passes[part]; });
}

[[noreturn]] void refuse_parts(const Domain& domain, const Parts& parts,
                               const std::vector<Index>& adrift) {
  const Index part = adrift.front();
  const auto vertex = std::ranges::find(parts.of_vertex, part) - parts.of_vertex.begin();
  const std::size_t others = adrift.size() - 1;
  const std::string which =
      parts.count == 1
          ? "the surface"
          : fmt::format("part {} of {} ({} vertices, area {:.4g}, through {}){}", part + 1,
                        parts.count, std::ranges::count(parts.of_vertex, part),
                        part_areas(domain.mesh(), parts)[part],
                        point_text(domain.mesh().points[vertex]),
                        others > 0 ? fmt::format(", and each of {} more,", others) : "");
  throw SettingError(
      "time.steady",
      fmt::format("{} has no steady state, because nothing fixes its level. Give it a fixed "
                  "temperature, convection, radiation or a rate that depends on T{}",
                  which, parts.count > 1 ? ", or set geometry.components = \"largest\"" : ""));
}

}  // namespace

SteadyState::SteadyState(const Domain& domain, Assembly& assembly, double tolerance,
                         WorkCounts& counts)
    : assembly_(assembly),
      equation_(*assembly.equation),
      parts_(find_parts(domain.mesh())),
      tolerance_(tolerance),
      counts_(counts),
      change_(equation_.backend().make_field()),
      last_field_(equation_.backend().make_field()) {
  if (const std::vector<Index> adrift = adrift_parts(Feedback::anchors); !adrift.empty()) {
    refuse_parts(domain, parts_, adrift);
  }
}

std::vector<Index> SteadyState::adrift_parts(Feedback feedback) {
  const std::vector<double> loss = equation_.physics().loss();
  return parts_without(parts_, [&](Index vertex) {
    return assembly_.is_fixed[vertex] || loss[assembly_.order.row_of_vertex[vertex]] > 0 ||
           (feedback == Feedback::anchors && assembly_.has_feedback[vertex]);
  });
}

EnergyFlow SteadyState::linearise() {
  constexpr int most_halvings = 20;
  for (int halvings = 0;; ++halvings) {
    try {
      ++counts_.stages;
      return equation_.linearise(0, assembly_.field, change_);
    } catch (const ValueOutOfRange& fault) {
      if (halvings == most_halvings) {
        throw std::runtime_error(fmt::format("no steady state was found: {}", fault.what()));
      }
    }
    equation_.backend().combine({{0.5, assembly_.field}, {0.5, last_field_}}, assembly_.field);
  }
}

double SteadyState::find_change(LinearSolver& solver, double shift, const SolveGoal& goal) {
  const SolveReport report = solver.solve(shift, change_, change_, goal);
  ++counts_.solves;
  counts_.iterations += report.iterations;
  const FieldStatistics change = equation_.backend().statistics(change_);
  if (!report.converged || !change.is_finite()) {
    throw std::runtime_error(fmt::format(
        "no steady state was found: the linear solver did not converge in {} iterations",
        report.iterations));
  }
  return change.magnitude();
}

void SteadyState::move(double factor) {
  std::swap(assembly_.field, last_field_);
  equation_.backend().combine({{1, last_field_}, {factor, change_}}, assembly_.field);
  equation_.physics().stop_at_zero(last_field_, assembly_.field);
}

EnergyFlow SteadyState::solve(const std::function<void()>& after_pass) {
  Backend& backend = equation_.backend();
  const EquationFacts& facts = equation_.facts();
  const double level = std::abs(equation_.scale().reference / equation_.scale().unit);
  const std::unique_ptr<LinearSolver> solver = backend.make_solver();
  const bool is_always_anchored =
      !parallel_any(assembly_.has_feedback.size(),
                    [&](std::size_t vertex) -> bool { return assembly_.has_feedback[vertex]; });

  std::optional<AndersonMixer> mixer;
  double first_gross = 0;
  double last_size = HUGE_VAL;
  for (int pass = 0; pass < most_passes; ++pass) {
    const double gross = linearise().gross;
    first_gross = pass == 0 ? gross : first_gross;
    const double fastest_change = backend.statistics(change_).magnitude();
    const FieldStatistics values = backend.statistics(assembly_.field);
    const double span = equation_.span(values);
    const double noise =
        8 * (facts.rounding * values.magnitude() + std::numeric_limits<double>::epsilon() * level);
    const double goal = std::max(1e-3 * tolerance_ * span, noise);
    // A linear problem cannot overshoot. For the others, a pass may double the temperatures.
    const double reach =
        facts.is_linear ? HUGE_VAL : std::max({span, level + values.magnitude(), 1.0});

    // Where the loads have no slope yet, a step in time stands in for Newton's.
    const bool is_anchored = is_always_anchored || adrift_parts(Feedback::ignored).empty();
    const double size = fastest_change == 0
                            ? 0
                            : find_change(*solver, is_anchored ? 0 : fastest_change / reach,
                                          {.absolute = (pass == 0 ? 0.01 : 0.1) * goal,
                                           .relative = facts.is_linear ? 1e-10 : 1e-4});
    if (size <= goal) {
      move(1);
      EnergyFlow power = equation_.rate(0, assembly_.field, change_);
      // In full equilibrium only rounding flows, and that is no measure for the balance.
      power.gross = std::max(power.gross, 1e-6 * first_gross);
      return power;
    }

    // Newton's method comes down on radiation by a quarter a pass, and is best left alone.
    if (!mixer && size < reach && size > 0.8 * last_size) {
      mixer.emplace(backend);
    }
    last_size = size;
    if (mixer) {
      mixer->mix(assembly_.field, change_);
    }
    move(std::min(1.0, reach / backend.statistics(change_).magnitude()));
    after_pass();
  }
  throw std::runtime_error(fmt::format(
      "no steady state was found: after {} passes the temperature still changes by {:.3g}. There "
      "may be none; if there is, give [initial] a guess near it, or run in time",
      most_passes, last_size * equation_.scale().unit));
}

}  // namespace surfheat
