#include "sim/solvers/coupled_solver.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/kinetics/kinetics.hpp"
#include "sim/solvers/gmres.hpp"

namespace surfheat {
namespace {

/// M is the back end's solve, and M A x = x - M R x, where R is the radiation's return.
class RadiationSolver final : public GmresSolver {
 public:
  explicit RadiationSolver(HeatEquation& equation)
      : GmresSolver(equation.backend()),
        physics_(equation.physics()),
        inner_(backend().make_solver()) {}

 private:
  SolveReport precondition(double shift, const Field& b, Field& result,
                           const SolveTolerance& goal) override {
    return inner_->solve(shift, b, result, goal);
  }

  SolveReport apply(double shift, const Field& x, Field& result, double tolerance) override {
    physics_.find_return(x, result);
    const SolveReport report = inner_->solve(
        shift, result, result, {tolerance * backend().statistics(x).magnitude(), tolerance});
    backend().combine({{1, x}, {-1, result}}, result);
    return report;
  }

  Physics& physics_;
  std::unique_ptr<LinearSolver> inner_;
};

/// M lets the reactions settle at each place, diffuses each field by the back end's solve, and then
/// relaxes each place as a whole. Goals are shares of the equation's scales.
class KineticSolver final : public GmresSolver {
 public:
  explicit KineticSolver(HeatEquation& equation)
      : GmresSolver(equation.backend()),
        equation_(equation),
        kinetics_(equation.physics().kinetics()),
        inner_(backend().make_solver()),
        right_(backend().make_field()),
        applied_(backend().make_field()),
        residual_(backend().make_field()) {}

  SolveReport solve(double shift, const Field& b, Field& x, const SolveTolerance& goal) override {
    const ByField weights = weigh(b, right_);
    kinetics_.begin(shift, weights);
    const SolveReport report = GmresSolver::solve(shift, right_, x, goal);
    balance(x);
    kinetics_.end();
    unweigh(weights, x);
    return report;
  }

  SolveReport damp(double shift, Field& x, const SolveTolerance& goal) override {
    const ByField weights = weigh(x, x);
    const SolveReport report = inner_->solve(shift, x, x, goal);
    unweigh(weights, x);
    return report;
  }

 private:
  ByField weigh(const Field& field, Field& result) {
    ByField weights;
    for (int i = 0; i < equation_.field_count(); ++i) {
      weights.of[i] = 1 / equation_.scale_of(i);
      backend().combine_in(equation_.rows_of(i), {{weights.of[i], field}}, result);
    }
    return weights;
  }

  void unweigh(const ByField& weights, Field& field) {
    for (int i = 0; i < equation_.field_count(); ++i) {
      backend().combine_in(equation_.rows_of(i), {{1 / weights.of[i], field}}, field);
    }
  }

  SolveReport precondition(double shift, const Field& b, Field& result,
                           const SolveTolerance& goal) override {
    kinetics_.reduce(b, result);
    const SolveReport report = inner_->solve(shift, result, result, goal);
    kinetics_.residual(b, result, residual_);
    kinetics_.relax(residual_, result);
    return report;
  }

  SolveReport apply(double shift, const Field& x, Field& result, double tolerance) override {
    kinetics_.residual(nullptr, x, applied_);
    backend().combine({{-1, applied_}}, applied_);
    return precondition(shift, applied_, result,
                        {tolerance * backend().statistics(x).magnitude(), tolerance});
  }

  /// Takes the mean residual out of whatever the reactions conserve, however loose the goal was. A
  /// field with fixed rows is part of nothing that they do.
  void balance(Field& x) {
    kinetics_.residual(right_, x, residual_);
    if (capacities_.empty()) {
      backend().upload(std::vector<double>(equation_.traits().rows, 1), applied_);
      for (const Rows& rows : equation_.traits().fields) {
        capacities_.push_back(backend().statistics_in(rows, applied_).capacity_sum);
      }
    }
    ByField means;
    for (int i = 0; i < equation_.field_count(); ++i) {
      if (!equation_.traits().has_fixed_rows[i]) {
        means.of[i] =
            backend().statistics_in(equation_.rows_of(i), residual_).capacity_sum / capacities_[i];
      }
    }
    kinetics_.shift_evenly(means, x);
  }

  HeatEquation& equation_;
  Kinetics& kinetics_;
  std::unique_ptr<LinearSolver> inner_;
  Field right_;
  Field applied_;
  Field residual_;
  /// By field.
  std::vector<double> capacities_;
};

}  // namespace

std::unique_ptr<LinearSolver> make_solver(HeatEquation& equation) {
  if (equation.traits().is_coupled()) {
    return std::make_unique<KineticSolver>(equation);
  }
  return equation.traits().has_exchange ? std::make_unique<RadiationSolver>(equation)
                                        : equation.backend().make_solver();
}

void find_residual(HeatEquation& equation, double shift, const Field& b, Field& x, Field& result) {
  if (!equation.traits().is_coupled()) {
    equation.backend().run_stages({{.current = -shift, .applied = 1, .forcing = 1}}, x, result, b,
                                  nullptr);
    std::swap(x, result);
    return;
  }
  Kinetics& kinetics = equation.physics().kinetics();
  ByField ones;
  std::ranges::fill(ones.of, 1);
  kinetics.begin(shift, ones);
  kinetics.residual(b, x, result);
  kinetics.end();
}

}  // namespace surfheat
