#include "analysis/fit/intervals.hpp"

#include <Eigen/Dense>
#include <algorithm>
#include <cmath>
#include <numeric>

namespace surfheat::fitting {
namespace {

// Of the factor by which the other unknowns widen an interval. Above the first, a wide interval is
// their doing. Above the second, what tells them apart is no more than the derivatives' error.
constexpr double blamed_inflation = 7;
constexpr double hopeless_inflation = 100;

Interval around(const Unknown& unknown, double value, double reach) {
  const double factor = std::exp(reach / value);
  return {std::max(unknown.low, unknown.spans_decades() ? value / factor : value - reach),
          std::min(unknown.high, unknown.spans_decades() ? value * factor : value + reach)};
}

}  // namespace

// The series is 26.7.5 of Abramowitz and Stegun.
double student_t(double freedom) {
  if (freedom < 3) {
    return freedom < 2 ? 12.706 : 4.303;
  }
  const double x = 1 / freedom;
  return 1.959964 + x * (2.372272 + x * (2.822499 + x * (2.555850 + x * 1.589534)));
}

double serial_correlation(std::span<const double> residuals) {
  const auto sum_with = [&](std::size_t lag) {
    const std::span<const double> later = residuals.subspan(lag);
    return std::inner_product(later.begin(), later.end(), residuals.begin(), 0.0);
  };
  const double correlation = sum_with(1) / sum_with(0);
  return correlation > 2.5 / std::sqrt(static_cast<double>(residuals.size())) ? correlation : 0;
}

std::vector<Interval> intervals_of(const std::vector<Unknown>& unknowns, const Minimum& minimum,
                                   double variance) {
  const Eigen::Index count = std::ssize(unknowns);
  Eigen::MatrixXd columns(minimum.residuals.size(), count);
  Eigen::VectorXd sizes(count);
  for (Eigen::Index j = 0; j < count; ++j) {
    const auto slope = Eigen::VectorXd::Map(minimum.slopes[j].data(), columns.rows());
    sizes[j] = slope.norm();
    columns.col(j) = slope.normalized();
  }
  const Eigen::MatrixXd identity = Eigen::MatrixXd::Identity(count, count);
  const Eigen::MatrixXd inverse =
      Eigen::MatrixXd(columns.transpose() * columns + 1e-12 * identity).ldlt().solve(identity);
  const Eigen::ArrayXd inflation = inverse.diagonal().cwiseSqrt();
  const double spread =
      student_t(static_cast<double>(columns.rows() - count)) * std::sqrt(variance);
  const auto reach = [&](Eigen::Index j) {
    return sizes[j] > 0 && inflation[j] < hopeless_inflation ? spread * inflation[j] / sizes[j]
                                                             : HUGE_VAL;
  };
  const auto is_wide = [&](Eigen::Index j) { return reach(j) > std::abs(minimum.values[j]) / 2; };

  std::vector<Interval> intervals;
  for (Eigen::Index j = 0; j < count; ++j) {
    Interval& interval = intervals.emplace_back(around(unknowns[j], minimum.values[j], reach(j)));
    Eigen::VectorXd shared = inverse.col(j).cwiseAbs();
    shared[j] = 0;
    Eigen::Index rival = j;
    if (shared.maxCoeff(&rival) > 0 && inflation[j] > blamed_inflation && is_wide(j) &&
        (is_wide(rival) || inflation[j] >= hopeless_inflation)) {
      interval.rival = rival;
    }
  }
  return intervals;
}

}  // namespace surfheat::fitting
