#include "sim/stepping/rkc.hpp"

#include <cmath>
#include <utility>

#include "sim/state_archive.hpp"

namespace surfheat {
namespace {

/// The stiffness may grow by this factor within a step.
constexpr double stiffness_margin = 1.1;
/// Rounding grows with the square of the stages.
constexpr double most_stages = 500;

/// Stage j, as an increment d_j to the field and with f_j its rate:
///   d_j = last * d_(j-1) + before_last * d_(j-2) + h (rate * f_(j-1) + start_rate * f_0).
struct RkcStage {
  double last = 0;
  double before_last = 0;
  double rate = 0;
  double start_rate = 0;
};

std::vector<RkcStage> rkc_stages(int count) {
  // The Chebyshev polynomials and their first two derivatives, just past 1, which damps the method.
  const double x = 1 + 2.0 / 13 / count / count;
  std::vector<double> value{1, x};
  std::vector<double> slope{0, 1};
  std::vector<double> curve{0, 0};
  for (int j = 2; j <= count; ++j) {
    value.push_back(2 * x * value[j - 1] - value[j - 2]);
    slope.push_back(2 * x * slope[j - 1] - slope[j - 2] + 2 * value[j - 1]);
    curve.push_back(2 * x * curve[j - 1] - curve[j - 2] + 4 * slope[j - 1]);
  }
  const double reach = slope[count] / curve[count];
  const auto weight = [&](int j) {
    const int degree = std::max(j, 2);
    return curve[degree] / (slope[degree] * slope[degree]);
  };

  std::vector<RkcStage> stages{{.start_rate = weight(1) * reach}};
  for (int j = 2; j <= count; ++j) {
    const double growth = 2 * weight(j) / weight(j - 1);
    stages.push_back({growth * x, -weight(j) / weight(j - 2), growth * reach,
                      -growth * reach * (1 - weight(j - 1) * value[j - 1])});
  }
  return stages;
}

/// The same stages where f_j = f_0 + J d_j. With `sums_mean`, they also sum each d_j with the
/// weight that f_j has in the whole step, which the recurrence gives when it is run backwards.
std::vector<Stage> linear_stages(const std::vector<RkcStage>& stages, double h, bool sums_mean) {
  std::vector<Stage> list(stages.size());
  // Of this stage's result in the last one's, and what later stages give to the one before.
  double weight = 1;
  double earlier_weight = 0;
  for (std::size_t j = stages.size(); j-- > 0;) {
    const RkcStage& stage = stages[j];
    list[j] = {.current = stage.last,
               .previous = stage.before_last,
               .applied = h * stage.rate,
               .forcing = h * (stage.rate + stage.start_rate),
               .summed = sums_mean ? weight * stage.rate : 0};
    earlier_weight =
        stage.before_last * std::exchange(weight, stage.last * weight + earlier_weight);
  }
  return list;
}

}  // namespace

RkcScheme::RkcScheme(HeatEquation& equation, WorkCounts& counts)
    : equation_(equation),
      counts_(counts),
      runner_(equation, counts),
      start_rate_(equation.backend().make_field()),
      rate_(equation.backend().make_field()),
      change_(equation.backend().make_field()),
      earlier_change_(equation.backend().make_field()) {}

double RkcScheme::stages_for(double stiffness) {
  return 1 + std::floor(std::sqrt(1 + 1.54 * stiffness_margin * stiffness));
}

double RkcScheme::longest_step() const {
  return most_stages * most_stages / (1.54 * stiffness_margin * fastest_rate_);
}

void RkcScheme::start(double time, const Field& field) {
  power_ = equation_.linearise(time, field, rate_);
  accept();
}

void RkcScheme::accept() {
  std::swap(start_rate_, rate_);
  start_power_ = power_;
  fastest_rate_ = equation_.fastest_rate();
}

void RkcScheme::keep(StateArchive& archive) {
  archive.field("rkc.rate", start_rate_);
  start_power_.net.resize(equation_.energy().net.size());
  start_power_.keep(archive, "rkc.power");
  archive.number("rkc.fastest_rate", fastest_rate_);
}

std::optional<AttemptResult> RkcScheme::attempt(const Attempt& attempt, const Field& field,
                                                Field& next) {
  Backend& backend = equation_.backend();
  const double h = attempt.step;
  const auto stage_count = static_cast<int>(stages_for(h * fastest_rate_));
  const EnergyFlow energy = equation_.facts().has_constant_slope()
                                ? run_as_list(attempt, stage_count, field, next)
                                : run_one_by_one(attempt, stage_count, field, next);

  // The step's distance from the trapezoidal rule.
  backend.combine({{0.4 * h, start_rate_}, {0.4 * h, rate_}, {-0.8, change_}}, earlier_change_);
  const FieldStatistics error = backend.statistics(earlier_change_);
  return error.is_finite() ? std::optional(AttemptResult{error.magnitude(), energy}) : std::nullopt;
}

EnergyFlow RkcScheme::run_as_list(const Attempt& attempt, int stage_count, const Field& field,
                                  Field& next) {
  Backend& backend = equation_.backend();
  const bool has_conditions = !equation_.facts().is_plain_diffusion;
  Field& mean_change = next;
  backend.combine({}, change_);
  if (has_conditions) {
    backend.combine({}, mean_change);
  }
  const std::vector<Stage> stages =
      linear_stages(rkc_stages(stage_count), attempt.step, has_conditions);
  runner_.run(
      stage_count, [&](std::int64_t stage) { return stages[stage]; },
      {change_, earlier_change_, start_rate_, mean_change},
      [&](double /*share*/) { attempt.progress(attempt.time); });
  EnergyFlow energy;
  if (has_conditions) {
    energy = equation_.energy_of_linear_step(attempt.time, attempt.step, field, mean_change);
  }
  backend.combine({{1, field}, {1, change_}}, next);
  power_ = equation_.rate(attempt.time + attempt.step, next, rate_);
  return energy;
}

EnergyFlow RkcScheme::run_one_by_one(const Attempt& attempt, int stage_count, const Field& field,
                                     Field& next) {
  Backend& backend = equation_.backend();
  const double h = attempt.step;
  const std::vector<RkcStage> stages = rkc_stages(stage_count);

  // The time and the energy follow the same recurrence as the field.
  double share = 0;
  double earlier_share = 0;
  EnergyFlow energy;
  EnergyFlow earlier_energy;
  backend.combine({}, change_);
  for (const RkcStage& stage : stages) {
    if (&stage == stages.data()) {
      backend.combine_onto(field, {{h * stage.start_rate, start_rate_}}, earlier_change_, next);
    } else {
      backend.combine_onto(field,
                           {{h * stage.rate, rate_},
                            {h * stage.start_rate, start_rate_},
                            {stage.before_last, earlier_change_},
                            {stage.last, change_}},
                           earlier_change_, next);
    }
    std::swap(change_, earlier_change_);
    earlier_share = std::exchange(share, stage.last * share + stage.before_last * earlier_share +
                                             stage.rate + stage.start_rate);
    EnergyFlow sum;
    sum.add(stage.last, energy);
    sum.add(stage.before_last, earlier_energy);
    sum.add(h * stage.start_rate, start_power_);
    if (stage.rate != 0) {
      sum.add(h * stage.rate, power_);
    }
    earlier_energy = std::exchange(energy, sum);

    const bool is_last = &stage == &stages.back();
    const double time = attempt.time + (is_last ? h : share * h);
    power_ = equation_.impose_and_rate(time, next, rate_, is_last);
    ++counts_.stages;
    attempt.progress(attempt.time);
  }
  return energy;
}

}  // namespace surfheat
