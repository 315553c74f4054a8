#include "sim/stepping/tail_solver.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/coupled_solver.hpp"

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
  if (rounds == 1) {
    return solve_once(shift, goal, field);
  }
  Backend& backend = equation_.backend();
  for (Field* work : {&solution_, &correction_, &copy_}) {
    *work = *work ? std::move(*work) : backend.make_field();
  }
  backend.combine({}, solution_);
  backend.combine({{1, field}}, correction_);
  for (int round = 1;; ++round) {
    if (!solve_once(shift, {.relative = noise_share}, correction_)) {
      return false;
    }
    const double least = kept_share * backend.statistics(correction_).magnitude();
    backend.keep_where(correction_, least, HUGE_VAL, correction_);
    backend.combine({{1, solution_}, {1, correction_}}, solution_);
    if (round == rounds || !(least > equation_.traits().least_value)) {
      std::swap(field, solution_);
      return true;
    }
    // The residual, in the rows that have few digits yet, or none.
    backend.combine({{1, solution_}}, correction_);
    backend.run_stages({{.current = -shift, .applied = 1, .forcing = 1}}, correction_, copy_, field,
                       nullptr);
    backend.keep_where(solution_, 0, 100 * least, correction_);
  }
}

bool TailSolver::solve_once(double shift, const SolveTolerance& goal, Field& field) {
  const SolveReport report = solver_->solve(shift, field, field, goal);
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
