#include "sim/stepping/tr_bdf2.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "sim/state_archive.hpp"

namespace surfheat {
namespace {

using std::numbers::sqrt2;

/// Where the first stage ends, as a share of the step.
constexpr double middle = 2 - sqrt2;
/// The weight of a stage's own slope, and that of each earlier slope in the last stage.
constexpr double own_weight = middle / 2;
constexpr double earlier_weight = sqrt2 / 4;

/// The share of the step's error that each inner iteration may leave.
constexpr double iteration_share = 0.05;

/// Enough that making a solver anew adds a few percent at most.
constexpr std::int64_t solver_lifetime_iterations = 2000;

}  // namespace

TrBdf2Scheme::TrBdf2Scheme(HeatEquation& equation, WorkCounts& counts)
    : equation_(equation),
      counts_(counts),
      solver_(equation.backend().make_solver()),
      start_slope_(equation.backend().make_field()),
      middle_slope_(equation.backend().make_field()),
      end_slope_(equation.backend().make_field()),
      base_(equation.backend().make_field()),
      work_(equation.backend().make_field()) {}

void TrBdf2Scheme::start(double time, const Field& field) {
  start_power_ = equation_.rate(time, field, start_slope_);
  can_extrapolate_ = false;
}

void TrBdf2Scheme::accept() {
  std::swap(start_slope_, end_slope_);
  start_power_ = end_power_;
  can_extrapolate_ = true;
}

// Where conductances vary, the solver's coarse levels remember those of some earlier step, which no
// saved state holds. So every run starts a new solver now and then, and can be resumed only there.
bool TrBdf2Scheme::settle() {
  if (!equation_.facts().has_varying_conduction) {
    return true;
  }
  if (solver_iterations_ >= solver_lifetime_iterations) {
    solver_.reset();
    solver_ = equation_.backend().make_solver();
    solver_iterations_ = 0;
  }
  return solver_iterations_ == 0;
}

void TrBdf2Scheme::keep(StateArchive& archive) {
  archive.field("implicit.slope", start_slope_);
  start_power_.net.resize(equation_.energy().net.size());
  start_power_.keep(archive, "implicit.power");
  archive.number("implicit.can_extrapolate", can_extrapolate_);
}

std::optional<AttemptResult> TrBdf2Scheme::attempt(const Attempt& attempt, const Field& field,
                                                   Field& next) {
  Backend& backend = equation_.backend();
  const double h = attempt.step;
  const double reach = own_weight * h;

  EnergyFlow middle_power;
  backend.combine({{1, field}, {reach, start_slope_}}, base_);
  backend.combine({{1, field}, {can_extrapolate_ ? middle * h : 0, start_slope_}}, next);
  if (!solve_stage(attempt.time + middle * h, reach, attempt.expected_error, next, middle_slope_,
                   middle_power)) {
    return std::nullopt;
  }

  if (can_extrapolate_) {  // Along the parabola through the two slopes.
    const double share = h / (2 * middle);
    backend.combine({{h - share, start_slope_}, {share, middle_slope_}, {1, field}}, next);
  }
  backend.combine(
      {{earlier_weight * h, start_slope_}, {earlier_weight * h, middle_slope_}, {1, field}}, base_);
  if (!solve_stage(attempt.time + h, reach, attempt.expected_error, next, end_slope_, end_power_)) {
    return std::nullopt;
  }

  // The distance from the third-order formula on the same slopes. It overstates stiff modes, and
  // those decay before anyone looks, so it is damped by one backward Euler step: over the stage's
  // own reach, and half the time left to decay. That damps less than the true flow does. A loss
  // that may weaken meanwhile counts only over the reach.
  const double shift = 1 / (reach + attempt.time_to_decay / 2);
  const double loss_share = equation_.facts().has_constant_slope() ? 1 : reach * shift;
  equation_.physics().scale_loss(loss_share);
  backend.combine({{shift * h * (4 * earlier_weight - 1) / 3, start_slope_},
                   {-shift * h / 3, middle_slope_},
                   {shift * h * 2 * own_weight / 3, end_slope_}},
                  work_);
  if (!solve(shift, {.absolute = iteration_share * attempt.expected_error, .relative = 0.1})) {
    return std::nullopt;
  }
  AttemptResult result{backend.statistics(work_).magnitude()};
  if (result.error > 1e4 * attempt.expected_error) {
    // A mode that dies at once within the step keeps its whole size in that estimate, though the
    // method damps it too. A second filter shows whether that is all that was found.
    equation_.physics().scale_loss(1 / loss_share);
    backend.combine({{1 / reach, work_}}, work_);
    if (!solve(1 / reach,
               {.absolute = iteration_share * attempt.expected_error, .relative = 0.1})) {
      return std::nullopt;
    }
    const double filtered = backend.statistics(work_).magnitude();
    result.error = filtered < 1e-4 * result.error ? filtered : result.error;
  }
  result.energy.add(earlier_weight * h, start_power_);
  result.energy.add(earlier_weight * h, middle_power);
  result.energy.add(reach, end_power_);
  return result;
}

// Newton's method for the loads, and Picard's for the conductivity. One pass solves a linear stage.
bool TrBdf2Scheme::solve_stage(double time, double reach, double expected_error, Field& stage,
                               Field& slope, EnergyFlow& power) {
  constexpr int most_passes = 12;
  Backend& backend = equation_.backend();
  const EquationFacts& facts = equation_.facts();
  const double goal = iteration_share * expected_error;
  equation_.impose(time, stage);

  double last_change = 0;
  for (int pass = 0;; ++pass) {
    equation_.linearise(time, stage, slope);
    ++counts_.stages;
    backend.combine({{1, base_}, {-1, stage}}, work_);
    backend.combine({{1 / reach, work_}, {1, slope}}, work_);
    if (!solve(1 / reach, {.absolute = goal, .relative = facts.is_linear ? 1e-12 : 1e-4})) {
      return false;
    }
    backend.combine({{1, stage}, {1, work_}}, stage);
    if (facts.is_linear) {
      break;
    }
    // At a steady contraction, what is left is a geometric series.
    const double change = backend.statistics(work_).magnitude();
    const double contraction = pass > 0 ? change / last_change : 0.5;
    const bool has_stalled_close = pass > 0 && change <= 4 * goal;
    if (has_stalled_close ||
        (contraction < 1 && change * contraction / (1 - contraction) <= goal)) {
      break;
    }
    if (contraction >= 1 || pass == most_passes) {
      return false;
    }
    last_change = change;
  }

  power = equation_.rate(time, stage, slope);
  ++counts_.stages;
  // From the stage's own equation: f itself would multiply the solve's small error by h L.
  backend.combine({{1, stage}, {-1, base_}}, slope);
  backend.combine({{1 / reach, slope}}, slope);
  return true;
}

bool TrBdf2Scheme::solve(double shift, const SolveGoal& goal) {
  const SolveReport report = solver_->solve(shift, work_, work_, goal);
  ++counts_.solves;
  counts_.iterations += report.iterations;
  solver_iterations_ += report.iterations;
  return report.converged;
}

}  // namespace surfheat
