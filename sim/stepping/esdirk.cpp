#include "sim/stepping/esdirk.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/state_archive.hpp"

namespace surfheat {
namespace {

using Weights = std::array<double, EsdirkScheme::slope_count>;

/// The weight of a stage's own slope, those of the earlier ones, and the stages' times. The last
/// stage is the step's result.
constexpr double own_weight = 0.25;
constexpr std::array<Weights, EsdirkScheme::slope_count> earlier_weights{
    {{},
     {0.25},
     {8611.0 / 62500, -1743.0 / 31250},
     {5012029.0 / 34652500, -654441.0 / 2922500, 174375.0 / 388108},
     {15267082809.0 / 155376265600, -71443401.0 / 120774400, 730878875.0 / 902184768,
      2285395.0 / 8070912},
     {82889.0 / 524892, 0, 15625.0 / 83664, 69875.0 / 102672, -2260.0 / 8211}}};
constexpr Weights times{0, 0.5, 0.332, 0.62, 0.85, 1};
/// These sum the slopes to h^3 y'''' / 1000, and stay bounded for the stiffest modes. Kennedy and
/// Carpenter's own estimate is too small for a source that varies, and for long steps.
constexpr Weights error_weights{-0.16078041401837148, -1.0625020596623989, 1.013937189976065,
                                -0.3231737971137589,  0.9168496256585836,  -0.38433054484011975};

/// The share of the step's error that each inner iteration may leave.
constexpr double iteration_share = 0.02;

Weights step_weights() {
  Weights weights = earlier_weights.back();
  weights.back() = own_weight;
  return weights;
}

/// For a guess at a stage: its own slope is taken from the curve through the first and the last
/// two.
Weights guess_weights(int stage) {
  Weights weights = earlier_weights[stage];
  const auto is_used = [&](int i) { return i == 0 || i >= stage - 2; };
  for (int i = 0; i < stage; ++i) {
    double lagrange = is_used(i) ? own_weight : 0;
    for (int other = 0; other < stage; ++other) {
      if (other != i && is_used(other)) {
        lagrange *= (times[stage] - times[other]) / (times[i] - times[other]);
      }
    }
    weights[i] += lagrange;
  }
  return weights;
}

/// `last_change` is infinite in the first pass.
bool has_converged(double last_change, double change, double goal) {
  if (std::isinf(last_change)) {
    return change <= goal;
  }
  // At a steady contraction, what is left is a geometric series.
  const double contraction = change / last_change;
  return change <= 4 * goal ||
         (contraction < 1 && change * contraction / (1 - contraction) <= goal);
}

}  // namespace

// The step's own error is smaller than the estimate by about the step over the solution's time
// scale, and that goes as the fourth root of the tolerance.
EsdirkScheme::EsdirkScheme(HeatEquation& equation, WorkCounts& counts, double tolerance)
    : equation_(equation),
      counts_(counts),
      error_share_(std::clamp(3 * std::pow(tolerance, 0.25), 0.3, 1.0)),
      solver_(equation, counts),
      base_(equation.backend().make_field()),
      work_(equation.backend().make_field()) {
  std::ranges::generate(slopes_, [&] { return equation.backend().make_field(); });
}

void EsdirkScheme::start(double time, const Field& field) {
  powers_.front() = equation_.rate(time, field, slopes_.front(), Linearise::loads);
  can_extrapolate_ = false;
}

// The front's leading edge grows at twice the rate, and a step errs by 0.001 z^5.
double EsdirkScheme::folds_per_step(double error) const {
  return std::pow(error / 0.03, 0.25);
}

void EsdirkScheme::accept() {
  std::swap(slopes_.front(), slopes_.back());
  powers_.front() = powers_.back();
  can_extrapolate_ = true;
}

void EsdirkScheme::serialize(StateArchive& archive) {
  archive.field("implicit.slope", slopes_.front());
  powers_.front().net.resize(equation_.energy().net.size());
  powers_.front().serialize(archive, "implicit.power");
  archive.number("implicit.can_extrapolate", can_extrapolate_);
}

void EsdirkScheme::sum_slopes(const Field& base, double factor, const Weights& weights,
                              Field& result) {
  std::vector<Backend::Term> terms;
  for (int i = 0; i < slope_count; ++i) {
    if (weights[i] != 0) {
      terms.push_back({factor * weights[i], slopes_[i]});
    }
  }
  if (base) {
    terms.push_back({1, base});
  }
  equation_.backend().combine(terms, result);
}

bool EsdirkScheme::attempt(const Attempt& attempt, const Field& field, Field& next) {
  const double h = step_ = attempt.step;
  for (int stage = 1; stage < slope_count; ++stage) {
    sum_slopes(field, h, earlier_weights[stage], base_);
    if (can_extrapolate_) {
      sum_slopes(field, h, guess_weights(stage), next);
    } else if (stage == 1) {
      equation_.backend().combine({{1, field}}, next);
    }
    if (!solve_stage(attempt, attempt.time + times[stage] * h, next, slopes_[stage],
                     powers_[stage])) {
      return false;
    }
  }
  return estimate_error(attempt);
}

std::optional<AttemptResult> EsdirkScheme::result() {
  const double h = step_;
  const Weights weights = step_weights();
  AttemptResult result;
  EnergyFlow errors;
  for (int i = 0; i < slope_count; ++i) {
    result.energy.add(h * weights[i], powers_[i]);
    errors.add(error_share_ * h * error_weights[i], powers_[i]);
  }
  result.energy_errors = std::move(errors.net);
  return result;
}

// The estimate overstates stiff modes, and those decay before anyone
// looks, so it is damped by one backward Euler step: over the stage's own reach, and half the time
// left to decay. That damps less than the true flow does. A loss that may weaken meanwhile counts
// only over the reach.
bool EsdirkScheme::estimate_error(const Attempt& attempt) {
  Backend& backend = equation_.backend();
  const double reach = own_weight * attempt.step;
  const double shift = 1 / (reach + attempt.time_to_decay / 2);
  const SolveTolerance goal{.absolute = 0.1 * attempt.expected_error, .relative = 0.1};
  loss_share_ = equation_.traits().has_constant_slope() ? 1 : reach * shift;
  equation_.physics().scale_loss(loss_share_);
  sum_slopes(nullptr, error_share_ * shift * attempt.step, error_weights, work_);
  if (!solver_.solve(shift, goal, work_)) {
    return false;
  }
  const double error = equation_.size_of(work_);
  if (error > 1e3 * attempt.expected_error) {
    // A mode that dies at once within the step keeps its whole size in that estimate, though the
    // method damps it too. A second filter shows whether that is all that was found.
    equation_.physics().scale_loss(1 / std::exchange(loss_share_, 1));
    backend.combine({{1 / reach, work_}}, base_);
    if (!solver_.solve(1 / reach, goal, base_)) {
      return false;
    }
    if (equation_.size_of(base_) < 1e-5 * error) {
      backend.combine({{30, base_}}, work_);
    }
  }
  return true;
}

// One backward Euler step, over the errors' mean age.
bool EsdirkScheme::damp(std::span<Field> errors, double duration, int /*steps*/, double /*time*/,
                        const Field& /*field*/) {
  equation_.physics().scale_loss(1 / std::exchange(loss_share_, 1));
  for (Field& error : errors) {
    equation_.backend().combine({{2 / duration, error}}, work_);
    if (solver_.damp(2 / duration, work_)) {
      std::swap(error, work_);
    }
  }
  return true;
}

// Newton's method for the loads, and Picard's for the conductivity. One pass solves a linear stage.
bool EsdirkScheme::solve_stage(const Attempt& attempt, double time, Field& stage, Field& slope,
                               EnergyFlow& power) {
  constexpr int most_passes = 12;
  Backend& backend = equation_.backend();
  const EquationTraits& traits = equation_.traits();
  const double reach = own_weight * attempt.step;
  const double goal = iteration_share * attempt.expected_error;
  equation_.impose(time, stage);

  double last_change = HUGE_VAL;
  for (int pass = 0, passes_since_close = -1;; ++pass) {
    const bool is_close = passes_since_close >= 0;
    power = equation_.rate(time, stage, slope, is_close ? Linearise::nothing : Linearise::all);
    ++counts_.stages;
    if (is_close && traits.has_exchange) {
      // No further pass would take the residual's heat to rounding, so it is put back.
      backend.combine({{1, base_}, {-1, stage}, {reach, slope}}, work_);
      equation_.add_heat_evenly(work_, stage);
      break;
    }
    if (is_close && (traits.is_linear || traits.is_coupled() || passes_since_close > 0 ||
                     equation_.slopes().steepest_gain > 0)) {
      break;
    }
    backend.combine({{1, base_}, {-1, stage}}, work_);
    backend.combine({{1 / reach, work_}, {1, slope}}, work_);
    // The residual's heat is what the accounts would be off by. Where Newton's method has all but
    // converged, one more pass takes it to rounding.
    if (is_close && std::abs(equation_.scale().unit * backend.statistics(work_).capacity_sum) <=
                        1e-12 * power.gross) {
      break;
    }
    if (!solver_.solve(1 / reach, {.absolute = goal, .relative = traits.is_linear ? 1e-12 : 1e-4},
                       work_, attempt.folds_to_grow)) {
      return false;
    }
    backend.combine({{1, stage}, {1, work_}}, stage);
    if (is_close || traits.is_linear) {
      ++passes_since_close;
      continue;
    }
    equation_.widen_scales(stage);
    const double change = equation_.size_of(work_);
    if (has_converged(last_change, change, goal)) {
      passes_since_close = 0;
    } else if (change >= last_change || pass == most_passes) {
      return false;
    }
    last_change = change;
  }
  // From the stage's own equation: f itself would multiply the solve's small error by h L.
  backend.combine({{1, stage}, {-1, base_}}, slope);
  backend.combine({{1 / reach, slope}}, slope);
  return true;
}

}  // namespace surfheat
