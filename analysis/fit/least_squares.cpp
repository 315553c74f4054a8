#include "analysis/fit/least_squares.hpp"

#include <Eigen/Dense>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <unsupported/Eigen/LevenbergMarquardt>

namespace surfheat::fitting {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr int most_iterations = 80;
/// In variances of one residual: a gain this small moves no value by a tenth of its standard error.
constexpr double negligible_gain = 0.005;

VectorXd vector_of(const Numbers& numbers) {
  return VectorXd::Map(numbers.data(), std::ssize(numbers));
}

/// How large the unknown might be, where its value does not tell.
double likely_size(const Unknown& unknown) {
  const double range = unknown.high - unknown.low;
  const double size = std::max(std::abs(unknown.start), std::isfinite(range) ? range / 10 : 0);
  return size > 0 ? size : 1;
}

/// A one-sided difference, within the bounds. Zeros if the model fails on both sides.
Numbers slope_by(const LeastSquares& problem, const Minimum& at, std::size_t j) {
  const Unknown& unknown = problem.unknowns[j];
  const double value = at.values[j];
  const double range = unknown.high - unknown.low;
  const double greatest = unknown.nudge * std::min(likely_size(unknown), range);
  double step = value != 0 ? unknown.nudge * std::min(std::abs(value), range) : greatest;
  Numbers slope(at.residuals.size());
  for (int side = 0; side < 2 && range > 0;) {
    Numbers moved = at.values;
    moved[j] += side == 0 ? step : -step;
    const std::optional<Numbers> there = moved[j] >= unknown.low && moved[j] <= unknown.high
                                             ? problem.residuals(moved)
                                             : std::nullopt;
    if (!there) {
      ++side;
      continue;
    }
    const VectorXd change = vector_of(*there) - vector_of(at.residuals);
    VectorXd::Map(slope.data(), change.size()) = change / (moved[j] - value);
    // A value that is nearly zero is no measure of a step.
    if (change.norm() >= problem.resolution || step >= greatest / 2 || unknown.spans_decades()) {
      break;
    }
    step = std::min(30 * step, greatest);
  }
  return slope;
}

void find_slopes(const LeastSquares& problem, Minimum& at) {
  at.slopes.clear();
  for (std::size_t j = 0; j < at.values.size(); ++j) {
    at.slopes.push_back(slope_by(problem, at, j));
  }
}

std::vector<std::size_t> free_to_move(const LeastSquares& problem, const Minimum& at) {
  std::vector<std::size_t> free;
  for (std::size_t j = 0; j < at.values.size(); ++j) {
    const double gradient = vector_of(at.slopes[j]).dot(vector_of(at.residuals));
    const Unknown& unknown = problem.unknowns[j];
    if (gradient != 0 && at.values[j] != (gradient > 0 ? unknown.low : unknown.high)) {
      free.push_back(j);
    }
  }
  return free;
}

/// How far the sum of the squares of `residuals` would fall if the model were linear. It ignores
/// the combinations of unknowns whose effects cancel.
double promised_gain(const Minimum& at, const std::vector<std::size_t>& free,
                     const Numbers& residuals) {
  if (free.empty()) {
    return 0;
  }
  MatrixXd columns(at.residuals.size(), free.size());
  for (Eigen::Index k = 0; k < columns.cols(); ++k) {
    columns.col(k) = vector_of(at.slopes[free[k]]).normalized();
  }
  Eigen::ColPivHouseholderQR<MatrixXd> factors(columns);
  factors.setThreshold(0.005);
  const VectorXd parts = factors.matrixQ().adjoint() * vector_of(residuals);
  return parts.head(factors.rank()).squaredNorm();
}

/// The problem as the optimiser sees it: the free unknowns, as distances from where they were at
/// first, in which 1 is a large step. Beyond a bound it sees what is on the bound.
class FreeProblem : public Eigen::DenseFunctor<double> {
 public:
  FreeProblem(const LeastSquares& problem, const Minimum& at, std::vector<std::size_t> free)
      : DenseFunctor(static_cast<int>(free.size()), static_cast<int>(at.residuals.size())),
        problem_(problem),
        at_(at),
        free_(std::move(free)),
        origin_(at.values) {}

  const std::vector<std::size_t>& free() const { return free_; }

  Numbers values_at(const VectorXd& place) const {
    Numbers values = origin_;
    for (Eigen::Index k = 0; k < place.size(); ++k) {
      const std::size_t j = free_[k];
      const Unknown& unknown = problem_.unknowns[j];
      values[j] = std::clamp(unknown.spans_decades() ? origin_[j] * std::exp(place[k])
                                                     : origin_[j] + scale(j) * place[k],
                             unknown.low, unknown.high);
    }
    return values;
  }

  int operator()(const VectorXd& place, VectorXd& residuals) const {
    const std::optional<Numbers> found = problem_.residuals(values_at(place));
    // So much worse that the optimiser steps back.
    residuals = found ? vector_of(*found) : VectorXd(100 * vector_of(at_.residuals));
    return 0;
  }

  /// It is only asked at the last point that it has accepted.
  int df(const VectorXd& /*place*/, MatrixXd& jacobian) const {
    for (Eigen::Index k = 0; k < jacobian.cols(); ++k) {
      const std::size_t j = free_[k];
      jacobian.col(k) = vector_of(at_.slopes[j]) *
                        (problem_.unknowns[j].spans_decades() ? at_.values[j] : scale(j));
    }
    return 0;
  }

 private:
  double scale(std::size_t j) const {
    const Unknown& unknown = problem_.unknowns[j];
    const double size = unknown.low < 0 || origin_[j] == 0
                            ? std::max(std::abs(origin_[j]), likely_size(unknown))
                            : origin_[j];
    return std::min(size, unknown.high - unknown.low);
  }

  const LeastSquares& problem_;
  const Minimum& at_;
  std::vector<std::size_t> free_;
  Numbers origin_;
};

/// One run of the optimiser, which lasts while the same unknowns are free.
struct Descent {
  Descent(const LeastSquares& problem, const Minimum& at, const std::vector<std::size_t>& free)
      : view(problem, at, free), optimiser(view), place(VectorXd::Zero(std::ssize(free))) {
    optimiser.setExternalScaling(true);
    optimiser.diag() = VectorXd::Ones(place.size());
    optimiser.setFactor(1);
    optimiser.minimizeInit(place);
  }

  Numbers step() {
    constexpr int most_tries = 6;
    optimiser.setMaxfev(optimiser.nfev() + most_tries);
    optimiser.minimizeOneStep(place);
    return view.values_at(place);
  }

  FreeProblem view;
  Eigen::LevenbergMarquardt<FreeProblem> optimiser;
  VectorXd place;
};

}  // namespace

double squares_that_count(const Minimum& minimum, const Numbers& change) {
  std::vector<std::size_t> all(minimum.values.size());
  std::iota(all.begin(), all.end(), 0);
  return promised_gain(minimum, all, change);
}

Minimum minimize(const LeastSquares& problem) {
  Minimum at;
  for (const Unknown& unknown : problem.unknowns) {
    at.values.push_back(unknown.start);
  }
  at.residuals = problem.residuals(at.values).value();
  const auto freedom = static_cast<double>(at.residuals.size() - at.values.size());
  const double unresolved = problem.resolution * problem.resolution;
  find_slopes(problem, at);
  std::optional<Descent> descent;
  for (int iteration = 0, idle = 0;; ++iteration) {
    const std::vector<std::size_t> free = free_to_move(problem, at);
    const double squares = vector_of(at.residuals).squaredNorm();
    const double negligible = negligible_gain * squares / freedom + 1e-2 * unresolved;
    const double promised = promised_gain(at, free, at.residuals);
    // Within two standard errors, what is left may be the noise of the derivatives.
    at.is_converged = promised <= 4 * squares / freedom + 9 * unresolved;
    if (promised <= negligible || idle == 2 || iteration == most_iterations) {
      return at;
    }
    if (!descent || descent->view.free() != free) {
      descent.emplace(problem, at, free);
    }
    const Numbers next = descent->step();
    if (next == at.values) {
      ++idle;
      continue;
    }
    at.values = next;
    at.residuals = problem.residuals(next).value();
    idle = squares - vector_of(at.residuals).squaredNorm() > negligible ? 0 : idle + 1;
    problem.on_step(next);
    find_slopes(problem, at);
    if (std::ranges::any_of(free, [&](std::size_t j) {
          return next[j] == problem.unknowns[j].low || next[j] == problem.unknowns[j].high;
        })) {
      descent.reset();
    }
  }
}

}  // namespace surfheat::fitting
