#include "sim/stepping/tail_solver.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/solvers/coupled_solver.hpp"

namespace surfheat {
namespace {

/// Of a round's largest value: its noise, and the least value that it keeps.
constexpr double noise_share = 1e-8;
constexpr double kept_share = 1e-6;

/// Growth of fewer e-folds leaves an ordinary solve's noise within the tolerance, also if the run
/// is extended. A front's pace does not depend on values more than the second number below it,
/// within a run of a thousand e-folds.
constexpr double harmless_folds = 0.1;
constexpr double most_folds = 80;

/// Enough that making a solver anew adds a few percent at most.
constexpr std::int64_t lifetime_iterations = 2000;

}  // namespace

TailSolver::TailSolver(HeatEquation& equation, WorkCounts& counts)
    : equation_(equation), counts_(counts), solver_(make_solver(equation)) {}

int TailSolver::rounds_for(double folds) {
  const double wanted = std::min(folds, most_folds) / -std::log(kept_share);
  return folds < harmless_folds ? 1 : std::max(2, static_cast<int>(std::ceil(wanted)));
}

bool TailSolver::solve(double shift, const SolveTolerance& goal, Field& field, double folds) {
  const int rounds = rounds_for(folds);
  return in_states(shift, goal, field, [&](const SolveTolerance& own) {
    return rounds == 1 ? solve_once(shift, own, field) : solve_with_tail(shift, field, rounds);
  });
}

bool TailSolver::damp(double shift, Field& field) {
  return in_states(shift, {.relative = 0.1}, field, [&](const SolveTolerance& goal) {
    return count(solver_->damp(shift, field, goal));
  });
}

// A melting row keeps its temperature, and its state takes up all that the errors of its
// neighbours' would conduct.
bool TailSolver::in_states(double shift, const SolveTolerance& goal, Field& field,
                           const std::function<bool(const SolveTolerance&)>& solve) {
  if (!equation_.traits().has_enthalpy) {
    return solve(goal);
  }
  const double stiffness = 1 + equation_.fastest_rate() / shift;
  const double most_capacity = 1e4 * stiffness;
  equation_.physics().begin_solve(shift, most_capacity);
  const bool has_converged =
      solve({goal.absolute / stiffness, std::max(std::min(goal.relative, 0.1 / stiffness), 1e-10)});
  equation_.physics().end_solve(most_capacity, field);
  return has_converged;
}

bool TailSolver::solve_with_tail(double shift, Field& field, int rounds) {
  Backend& backend = equation_.backend();
  for (Field* work : {&solution_, &correction_, &copy_}) {
    *work = *work ? std::move(*work) : backend.make_field();
  }
  const auto keep_where = [&](const Field& by, double low, double high) {
    for (int i = 0; i < equation_.field_count(); ++i) {
      const double scale = equation_.scale_of(i);
      backend.keep_where(equation_.rows_of(i), by, low * scale, high * scale, correction_);
    }
  };
  backend.combine({}, solution_);
  backend.combine({{1, field}}, correction_);
  for (int round = 1;; ++round) {
    if (!solve_once(shift, {.relative = noise_share}, correction_)) {
      return false;
    }
    const double least = kept_share * equation_.size_of(correction_);
    keep_where(correction_, least, HUGE_VAL);
    backend.combine({{1, solution_}, {1, correction_}}, solution_);
    if (round == rounds || !(least > equation_.traits().least_value)) {
      std::swap(field, solution_);
      return true;
    }
    // The residual, in the rows that have few digits yet, or none.
    backend.combine({{1, solution_}}, copy_);
    find_residual(equation_, shift, field, copy_, correction_);
    keep_where(solution_, 0, 100 * least);
  }
}

bool TailSolver::solve_once(double shift, const SolveTolerance& goal, Field& field) {
  return count(solver_->solve(shift, field, field, goal));
}

bool TailSolver::count(const SolveReport& report) {
  ++counts_.solves;
  counts_.iterations += report.iterations;
  iterations_ += report.iterations;
  return report.converged;
}

bool TailSolver::settle() {
  if (!equation_.traits().has_varying_conduction) {
    return true;
  }
  if (iterations_ >= lifetime_iterations) {
    solver_.reset();
    solver_ = make_solver(equation_);
    iterations_ = 0;
  }
  return iterations_ == 0;
}

}  // namespace surfheat
