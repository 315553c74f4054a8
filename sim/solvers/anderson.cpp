#include "sim/solvers/anderson.hpp"

#include <Eigen/Eigenvalues>
#include <utility>

namespace surfheat {
namespace {

constexpr std::size_t passes_kept = 6;
/// The share of the remaining change that a step takes.
constexpr double damping = 0.5;

/// Least squares from the normal equations, without the directions that rounding decides.
Eigen::VectorXd solve_normal_equations(const Eigen::MatrixXd& products,
                                       const Eigen::VectorXd& right) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> modes(products);
  const Eigen::ArrayXd values = modes.eigenvalues();
  const Eigen::ArrayXd parts = modes.eigenvectors().transpose() * right;
  return modes.eigenvectors() *
         (values > 1e-14 * values.maxCoeff()).select(parts / values, 0).matrix();
}

}  // namespace

void AndersonMixer::mix(const Field& field, Field& change) {
  if (last_.field) {
    backend_.combine({{1, field}, {-1, last_.field}}, last_.field);
    backend_.combine({{1, change}, {-1, last_.change}}, last_.change);
    secants_.push_back(std::move(last_));
  }
  if (secants_.size() > passes_kept) {
    last_ = std::move(secants_.front());
    secants_.pop_front();
  } else {
    last_ = {backend_.make_field(), backend_.make_field()};
  }
  backend_.combine({{1, field}}, last_.field);
  backend_.combine({{1, change}}, last_.change);

  const Index count = count_of(secants_);
  Eigen::MatrixXd products(count, count);
  Eigen::VectorXd right(count);
  for (Index i = 0; i < count; ++i) {
    right(i) = backend_.dot(secants_[i].change, change);
    for (Index j = 0; j <= i; ++j) {
      products(i, j) = products(j, i) = backend_.dot(secants_[i].change, secants_[j].change);
    }
  }
  const Eigen::VectorXd weights = count > 0 ? solve_normal_equations(products, right) : right;
  backend_.combine({{damping, change}}, change);
  for (Index i = 0; i < count; ++i) {
    backend_.combine({{1, change},
                      {-weights(i), secants_[i].field},
                      {-damping * weights(i), secants_[i].change}},
                     change);
  }
}

}  // namespace surfheat
