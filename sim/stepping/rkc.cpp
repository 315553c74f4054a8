#include "sim/stepping/rkc.hpp"

#include <cmath>
#include <utility>

#include "sim/state_archive.hpp"
#include "sim/stepping/chebyshev_series.hpp"

namespace surfheat {
namespace {

/// Rounding grows with the square of the stages.
constexpr double most_stages = 1000;

/// Of the span, in a step: what a row that rests may change by, and what it may be found to have
/// missed.
constexpr double resting_change = 1e-16;
constexpr double missed_change = 1e-13;

}  // namespace

RkcScheme::RkcScheme(HeatEquation& equation, WorkCounts& counts)
    : equation_(equation),
      counts_(counts),
      runner_(equation, counts),
      start_rate_(equation.backend().make_field()),
      end_rate_(equation.backend().make_field()),
      error_(equation.backend().make_field()) {}

double RkcScheme::stages_for(double stiffness) {
  return RkcStages::count_for(3, stiffness);
}

double RkcScheme::longest_step() const {
  return RkcStages::reach(4, most_stages - 1) / fastest_rate_;
}

// The front's leading edge grows at twice the rate, and a step of fourth order errs by up to 0.004
// z^5.
double RkcScheme::folds_per_step(double error) const {
  return std::pow(error / 0.12, 0.25);
}

void RkcScheme::start(double time, const Field& field) {
  end_power_ = equation_.rate(time, field, end_rate_, Linearise::loads);
  accept();
}

void RkcScheme::accept() {
  std::swap(start_rate_, end_rate_);
  start_power_ = end_power_;
  fastest_rate_ = equation_.fastest_rate();
}

void RkcScheme::serialize(StateArchive& archive) {
  archive.field("rkc.rate", start_rate_);
  start_power_.net.resize(equation_.energy().net.size());
  start_power_.serialize(archive, "rkc.power");
  archive.number("rkc.fastest_rate", fastest_rate_);
}

bool RkcScheme::attempt(const Attempt& attempt, const Field& field, Field& next) {
  const double h = length_ = attempt.step;
  // Seeds grow by a linear law, for which a higher order takes few more stages.
  const int order = attempt.follows_seeds ? 4 : 3;
  if (const double stiffness = h * fastest_rate_;
      order != stages_.order ||
      RkcStages::count_for(order, stiffness) != count_of(stages_.stages)) {
    stages_ = RkcStages(order, stiffness);
  }
  LoadedStep& step = step_ = {.stages = stages_.stages,
                              .change_error_weight = stages_.change_error_weight,
                              .end_error_weight = h * stages_.end_error_weight};
  // A reaction may magnify any change, a conductivity of t moves the potential of a still row, and
  // radiation and other fields reach it from afar.
  const EquationTraits& traits = equation_.traits();
  if (!was_restless_ && !traits.has_timed_conduction && !traits.has_irradiation &&
      !traits.is_coupled() && !(attempt.folds_to_grow > 0)) {
    step.resting_rate = resting_change * equation_.span() / h;
  }
  for (std::size_t j = 0; j < step.stages.size(); ++j) {
    LoadedStage& stage = step.stages[j];
    stage = {stage.last,           stage.before_last, h * stage.rate,
             h * stage.start_rate, h * stage.weight,  h * stage.error_weight};
    step.time_levels.push_back(equation_.time_level_at(attempt.time + stages_.times[j] * h));
  }

  counts_.stages += std::ssize(step.stages);
  const StepFields fields{field, start_rate_, next, end_rate_, error_};
  equation_.physics().start_step(step, fields, [&] { attempt.progress(attempt.time); });
  if (traits.switches.count > 0) {
    pass_switches(fields);
  }
  return true;
}

// Only the first field's accounts are checked.
void RkcScheme::pass_switches(const StepFields& fields) {
  const Switches& switches = equation_.traits().switches;
  const auto sum_of = [&](const Field& field) {
    return (switches.gates & 1U) != 0
               ? equation_.backend().statistics_in(equation_.rows_of(0), field).capacity_sum
               : 0;
  };
  switched_amount_ = -sum_of(fields.end);
  switched_power_ = -sum_of(fields.end_rate);
  equation_.physics().pass_switches(switches, length_, fields);
  switched_amount_ += sum_of(fields.end);
  switched_power_ += sum_of(fields.end_rate);
}

std::optional<AttemptResult> RkcScheme::result() {
  const LoadedStep& step = step_;
  was_restless_ = false;
  const StepExchange exchange = equation_.physics().finish_step();
  was_restless_ = exchange.end.slopes.unrest > missed_change / resting_change * step.resting_rate;
  if (was_restless_) {
    return std::nullopt;
  }
  end_power_ = equation_.note(exchange.end, Linearise::loads);

  AttemptResult result{{exchange.joules}};
  double moved = 0;
  for (std::size_t i = 0; i < exchange.joules.size(); ++i) {
    const double joules = result.energy.net[i] += step.stages[0].weight * start_power_.net[i];
    moved += i < equation_.first_field_terms() ? std::abs(joules) : 0;
    result.energy_errors.push_back(
        step.change_error_weight * joules + step.stages[0].error_weight * start_power_.net[i] +
        exchange.error_joules[i] + step.end_error_weight * end_power_.net[i]);
  }
  if ((equation_.traits().switches.gates & 1U) != 0) {
    // A species' own rate is its last term.
    result.energy.net[equation_.first_field_terms() - 1] += switched_amount_;
    end_power_.net[equation_.first_field_terms() - 1] += switched_power_;
  }
  result.energy.gross = std::max(moved, length_ / 2 * (start_power_.gross + end_power_.gross));
  return result;
}

// The mean of exp(age J) over the ages is phi_1(duration J).
bool RkcScheme::damp(std::span<Field> errors, double duration, int steps, double time,
                     const Field& field) {
  constexpr double least_saving = 10;
  const double fastest = std::max(fastest_rate_, 1 / duration);
  const double z = duration * fastest / 2;
  if (least_saving * (std::sqrt(z) + 3) > steps * stages_for(2 * z / steps)) {
    return false;
  }
  equation_.rate(time, field, end_rate_, Linearise::all);
  const std::vector<double> series = phi_series(1, z, 0.1);
  for (Field& error : errors) {
    runner_.sum_series(series, 1, fastest, 0, {error_, end_rate_, error, nullptr},
                       [](double /*share*/) {});
    std::swap(error, error_);
  }
  return true;
}

}  // namespace surfheat
