#include "sim/stepping/rkc_stages.hpp"

#include <Eigen/Dense>
#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace surfheat {
namespace {

/// The coefficients r_j of R(z) = sum of r_j T_j(1 + slope z), which has exp's value and
/// derivatives at 0 up to the order.
Eigen::VectorXd stability_polynomial(int order, int degree, double slope) {
  Eigen::MatrixXd derivatives(order + 1, degree + 1);
  for (int j = 0; j <= degree; ++j) {
    derivatives(0, j) = 1;
    for (int k = 0; k < order; ++k) {
      derivatives(k + 1, j) = derivatives(k, j) * (j * j - k * k) / (2 * k + 1) * slope;
    }
  }
  Eigen::MatrixXd weighted = derivatives.transpose();
  weighted.row(0) /= 2;  // T_0 has twice the others' norm.
  const Eigen::LLT<Eigen::MatrixXd> normal_equations(derivatives.lazyProduct(weighted));
  Eigen::VectorXd coefficients = Eigen::VectorXd::Zero(degree + 1);
  // Later rounds restore the digits that the normal equations lose.
  for (int round = 0; round < 3; ++round) {
    const Eigen::VectorXd misfit = 1 - derivatives.lazyProduct(coefficients).array();
    coefficients += weighted.lazyProduct(normal_equations.solve(misfit));
  }
  return coefficients;
}

/// The reach is `per_square` times the stages squared, less `offset`. Fewer stages than `fewest`
/// have no pair that can serve as probes.
struct Reach {
  double per_square;
  double offset;
  double fewest;
};

Reach reach_of(int order) {
  return order == 3 ? Reach{0.4, 1.1, 5} : Reach{0.29, 1.4, 7};
}

}  // namespace

double RkcStages::reach(int order, double count) {
  return reach_of(order).per_square * count * count - reach_of(order).offset;
}

double RkcStages::count_for(int order, double stiffness) {
  const auto [per_square, offset, fewest] = reach_of(order);
  return std::max(fewest, std::ceil(std::sqrt((stiffness + offset) / per_square)));
}

// With x = 1 + slope z, a step adds phi(z) f, where phi = (R - 1) / z = sum of q_k T_k(x).
// Clenshaw:
//   b_k = q_k + 2 x b_(k+1) - b_(k+2),   and phi = q_0 + x b_1 - b_2.
// A stage is s_k b_k(z) f. It is of second order at time s_k b_k(0) if that is 2 b_k'(0) / b_k(0).
RkcStages::RkcStages(int linear_order, double stiffness) : order(linear_order) {
  const auto count = static_cast<int>(count_for(order, stiffness));
  const double slope = 2 / reach(order, count);
  const Eigen::VectorXd r = stability_polynomial(order, count, slope);
  std::vector<double> q(count + 2);
  std::vector<double> value(count + 2);
  std::vector<double> time(count + 2);
  double tail = 0;
  double value_rise = 0;
  double derivative = 0;
  double derivative_rise = 0;
  // All three recurrences have a second difference on the left, so they are sums of sums.
  for (int k = count - 1; k >= 0; --k) {
    tail += 2 * slope * r[k + 1];
    q[k] = q[k + 1] + tail;
    derivative += derivative_rise += 2 * slope * value[k + 1];
    value[k] = value[k + 1] + (value_rise += q[k]);
    time[k] = 2 * derivative / value[k];
  }
  q[0] /= 2;
  // The first stage is Euler's, so it is made too short for its error to matter.
  time[count - 1] = time[count - 2] / 50;
  time[0] = value[0] = 1;

  const auto scale = [&](int k) { return time[k] / value[k]; };
  for (int k = count - 1; k >= 0; --k) {
    const double last = k + 1 < count ? (k > 0 ? 2 : 1) * scale(k) / scale(k + 1) : 0;
    stages.push_back({last, k + 2 < count ? -scale(k) / scale(k + 2) : 0, last * slope,
                      scale(k) * q[k] - last * slope});
    times.push_back(time[k]);
  }
  // The weights of the rates in the whole step, by the recurrence run backwards.
  double weight = 1;
  double earlier_weight = 0;
  double sum = 0;
  for (std::size_t j = stages.size(); j-- > 1;) {
    LoadedStage& stage = stages[j];
    sum += stage.weight = weight * stage.rate;
    earlier_weight =
        stage.before_last * std::exchange(weight, stage.last * weight + earlier_weight);
  }
  stages[0].weight = 1 - sum;
  find_error_weights();
}

// The error has two leading terms. One is that of the step as a rule of quadrature, and goes with
// y(4). The other comes from the stages' own errors, and goes with J y(3). A source of t alone
// shows only the first, and a driven field mostly the second. With two probes, the estimate can be
// right in both.
void RkcStages::find_error_weights() {
  // These are indexed as the rates: f_0 is the start's, and the last is the end's.
  const std::size_t count = stages.size();
  std::vector<double> time{0};
  time.insert(time.end(), times.begin(), times.end());
  std::vector<double> stage_error(count + 1);
  double integral = 0;
  double earlier_integral = 0;
  double of_cubic = 0;
  double of_stage_errors = 0;
  for (std::size_t j = 0; j < count; ++j) {
    const LoadedStage& stage = stages[j];
    earlier_integral =
        std::exchange(integral, stage.last * integral + stage.before_last * earlier_integral +
                                    stage.rate * time[j] * time[j]);
    stage_error[j + 1] = integral - std::pow(time[j + 1], 3) / 3;
    of_cubic += stage.weight * std::pow(time[j], 3);
    of_stage_errors += stage.weight * stage_error[j];
  }

  // Of all pairs, those near these times keep the estimate closest for modes that decay within the
  // step.
  const auto first_past = [&](double limit) -> std::size_t {
    return std::find_if(time.begin(), time.end() - 2, [&](double t) { return t > limit; }) -
           time.begin();
  };
  const std::array<std::size_t, 4> used{0, first_past(0.43) - 1, first_past(order == 3 ? 1 : 0.55),
                                        count};
  Eigen::Matrix<double, 5, 5> terms;
  terms.col(0) << 1, 1.0 / 2, 1.0 / 3, of_cubic, of_stage_errors;
  for (int i = 0; i < 4; ++i) {
    const double t = time[used[i]];
    terms.col(i + 1) << 1, t, t * t, t * t * t, stage_error[used[i]];
  }
  const Eigen::Vector<double, 5> weights =
      terms.inverse() * Eigen::Vector<double, 5>(0, 0, 0, of_cubic - 1.0 / 4, of_stage_errors);
  change_error_weight = weights[0];
  for (int i = 0; i < 3; ++i) {
    stages[used[i]].error_weight = weights[i + 1];
  }
  end_error_weight = weights[4];
}

}  // namespace surfheat
