#include "sim/coupled_solver.hpp"

#include <Eigen/QR>
#include <algorithm>
#include <cmath>
#include <vector>

namespace surfheat {
namespace {

/// Solves x - M R x = M b, where M is the inner solve and R the radiation's return.
/// Saad and Schultz, "GMRES", 1986.
class CoupledSolver final : public LinearSolver {
 public:
  explicit CoupledSolver(HeatEquation& equation)
      : backend_(equation.backend()),
        physics_(equation.physics()),
        inner_(backend_.make_solver()) {}

  SolveReport solve(double shift, const Field& b, Field& x, const SolveTolerance& goal) override {
    SolveReport report = inner_->solve(shift, b, vector(0), {goal.absolute / 3, goal.relative / 3});
    const double first_size = backend_.statistics(basis_[0]).magnitude();
    if (!report.converged || !(first_size > 0)) {
      backend_.combine({}, x);
      return report;
    }
    backend_.combine({{1 / first_size, basis_[0]}}, basis_[0]);
    const double length = normalise(0) * first_size;
    const double share = std::max(goal.absolute / first_size, goal.relative);

    Eigen::MatrixXd hessenberg = Eigen::MatrixXd::Zero(most_vectors + 1, most_vectors);
    Eigen::VectorXd weights;
    double left = 1;
    for (int count = 1; count <= most_vectors; ++count) {
      const SolveReport inner =
          extend(shift, std::clamp(share / 3, 1e-8, 1e-2), hessenberg.col(count - 1), count);
      report = {report.iterations + inner.iterations, inner.converged};
      const auto matrix = hessenberg.topLeftCorner(count + 1, count);
      const Eigen::VectorXd right = Eigen::VectorXd::Unit(count + 1, 0);
      weights = matrix.householderQr().solve(right);
      left = (matrix * weights - right).norm();
      // What is left is magnified about as the solution has been.
      const double gain = std::max(weights.norm(), 1.0);
      if (!inner.converged || !(left * gain > std::max(share, goal.relative * gain))) {
        break;
      }
    }
    backend_.combine({}, x);
    for (int i = 0; i < weights.size(); ++i) {
      backend_.combine({{1, x}, {length * weights(i), basis_[i]}}, x);
    }
    return {report.iterations, report.converged && left < 0.5 + share};
  }

 private:
  /// Newton's method goes on from whatever these achieve.
  static constexpr int most_vectors = 60;

  Field& vector(int index) {
    if (index == count_of(basis_)) {
      basis_.push_back(backend_.make_field());
    }
    return basis_[index];
  }

  /// Returns its length.
  double normalise(int index) {
    const double length = std::sqrt(backend_.dot(basis_[index], basis_[index]));
    backend_.combine({{length > 0 ? 1 / length : 0, basis_[index]}}, basis_[index]);
    return length;
  }

  /// Arnoldi's step, which makes vector `count`.
  SolveReport extend(double shift, double tolerance, Eigen::Ref<Eigen::VectorXd> column,
                     int count) {
    Field& next = vector(count);
    const Field& last = basis_[count - 1];
    physics_.find_return(last, next);
    const SolveReport report = inner_->solve(
        shift, next, next, {tolerance * backend_.statistics(last).magnitude(), tolerance});
    backend_.combine({{1, last}, {-1, next}}, next);
    for (int i = 0; i < count; ++i) {
      column(i) = backend_.dot(basis_[i], next);
      backend_.combine({{1, next}, {-column(i), basis_[i]}}, next);
    }
    column(count) = normalise(count);
    return report;
  }

  Backend& backend_;
  Physics& physics_;
  std::unique_ptr<LinearSolver> inner_;
  std::vector<Field> basis_;
};

}  // namespace

std::unique_ptr<LinearSolver> make_solver(HeatEquation& equation) {
  return equation.traits().has_exchange ? std::make_unique<CoupledSolver>(equation)
                                        : equation.backend().make_solver();
}

}  // namespace surfheat
