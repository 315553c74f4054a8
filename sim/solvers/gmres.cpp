#include "sim/solvers/gmres.hpp"

#include <Eigen/QR>
#include <algorithm>
#include <cmath>

namespace surfheat {

SolveReport GmresSolver::solve(double shift, const Field& b, Field& x, const SolveTolerance& goal) {
  // Newton's method goes on from whatever these achieve.
  constexpr int most_vectors = 60;
  SolveReport report = precondition(shift, b, vector(0), {goal.absolute / 3, goal.relative / 3});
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
    // Arnoldi's step.
    Field& next = vector(count);
    const SolveReport inner =
        apply(shift, basis_[count - 1], next, std::clamp(share / 3, 1e-8, 1e-2));
    for (int i = 0; i < count; ++i) {
      hessenberg(i, count - 1) = backend_.dot(basis_[i], next);
      backend_.combine({{1, next}, {-hessenberg(i, count - 1), basis_[i]}}, next);
    }
    hessenberg(count, count - 1) = normalise(count);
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

Field& GmresSolver::vector(int index) {
  if (index == count_of(basis_)) {
    basis_.push_back(backend_.make_field());
  }
  return basis_[index];
}

double GmresSolver::normalise(int index) {
  const double length = std::sqrt(backend_.dot(basis_[index], basis_[index]));
  backend_.combine({{length > 0 ? 1 / length : 0, basis_[index]}}, basis_[index]);
  return length;
}

}  // namespace surfheat
