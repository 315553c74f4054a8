#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/cpu/rate_bounds.hpp"
#include "mesh/packing.hpp"
#include "mesh/repair/intrinsic_delaunay.hpp"
#include "sim/stepping/chebyshev_series.hpp"
#include "tests/sim/runs.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/fields.hpp"
#include "tests/support/messages.hpp"

namespace surfheat {
namespace {

using namespace test;
using Values = std::vector<double>;

/// u + h A u, at unit diffusivity.
Values euler_step(const CotangentOperator& cotangent, const Values& u, double step) {
  Values next = u;
  for (Index i = 0; i < count_of(u); ++i) {
    for (const auto& [j, weight] : cotangent.neighbours[i]) {
      next[i] += step * weight * (u[j] - u[i]) / cotangent.area[i];
    }
  }
  return next;
}

/// exp(t A) u by another road than the solver's: a Poisson-weighted mean of Euler steps.
Values exact_in_time(const CotangentOperator& cotangent, Values u, double time) {
  const double rate = std::ranges::max(vertex_stiffness(cotangent));
  const long double mean = rate * time;
  const int terms = static_cast<int>(mean + 10 * std::sqrt(mean)) + 30;
  Values sum(u.size());
  for (int k = 0; k < terms; ++k) {
    const auto weight =
        static_cast<double>(std::exp(k * std::log(mean) - mean - std::lgamma(k + 1.0L)));
    std::ranges::transform(sum, u, sum.begin(), [&](double a, double b) { return a + weight * b; });
    u = euler_step(cotangent, u, 1 / rate);
  }
  return sum;
}

double sum_at(const Values& series, double angle) {
  double sum = -series[0] / 2;
  for (std::size_t k = 0; k < series.size(); ++k) {
    sum += series[k] * std::cos(static_cast<double>(k) * angle);
  }
  return sum;
}

double phi_1(double s) {
  return s == 0 ? 1 : std::expm1(s) / s;
}

double phi_2(double s) {
  return s > -1e-2 ? 0.5 + s / 6 * (1 + s / 4 * (1 + s / 5 * (1 + s / 6))) : (phi_1(s) - 1) / s;
}

TEST(ChebyshevSeries, MeetTheirErrorBoundsWithFewTerms) {
  for (const double z : {1e-12, 1e-3, 1.0, 37.0, 1e4, 1e7}) {
    for (const double error : {1e-3, 1e-12}) {
      const Values first = phi_series(1, z, error);
      const Values second = phi_series(2, z, error);
      const Values quotient = exponential_quotient_series(z, error);
      EXPECT_LT(std::max({first.size(), second.size(), quotient.size()}),
                std::sqrt(2 * z * std::log(1 / error)) + 12);
      for (const double angle : {0.0, 1e-4, 1e-2, 0.3, 2.0, 3.14159}) {
        SCOPED_TRACE(testing::Message() << z << ' ' << angle);
        const double s = -2 * z * std::pow(std::sin(angle / 2), 2);
        EXPECT_NEAR(sum_at(first, angle), phi_1(s), error + 1e-13);
        EXPECT_NEAR(sum_at(second, angle), phi_2(s), error + 1e-13);
        // The sum's rounding is multiplied by s.
        EXPECT_NEAR(1 + s * sum_at(quotient, angle), std::exp(s), error + 1e-13 * (1 - s));
      }
    }
  }
}

TEST(FastestRateBound, LiesJustAboveTheTopEigenvalue) {
  const CotangentOperator cotangent = delaunay_operator(rough_sphere(3, 1).mesh);
  Values u = random_values(cotangent.area.size(), 2);
  double top = 0;
  for (int iteration = 0; iteration < 2000; ++iteration) {
    const Values stepped = euler_step(cotangent, u, 1);
    std::ranges::transform(u, stepped, u.begin(), std::minus<>{});
    top = std::ranges::max(u);
    std::ranges::transform(u, u.begin(), [&](double value) { return value / top; });
  }
  const double bound = spectral_radius_bound(pack(
      cotangent.neighbours, cotangent.area, cotangent.area, RowOrder(all_indices(count_of(u)))));
  EXPECT_GT(bound, top);
  // On an even mesh of triangles, the top eigenvalue of |A| is 4/3 of A's.
  EXPECT_LT(bound, 1.4 * top);
}

class Stepping : public OnEachPath {
 protected:
  /// The greatest error in any frame, as a share of the initial range.
  double time_error(const Value& initial, SolverSettings settings) const {
    settings.kernel = kernel();
    const Values times{0, 1e-4, 3e-3, 0.1, 1};
    const Outcome run = simulate(sphere, diffusion_of(initial, times), settings, device());
    const auto [lowest, highest] = std::ranges::minmax(run.frames[0]);
    double error = 0;
    for (std::size_t frame = 1; frame < times.size(); ++frame) {
      const Values exact = exact_in_time(cotangent, run.frames[0], times[frame]);
      error = std::max(error, max_difference(run.frames[frame], exact) / (highest - lowest));
    }
    return error;
  }

  const Surface sphere = rough_sphere(3, 1);
  const CotangentOperator cotangent = delaunay_operator(sphere.mesh);
  const std::vector<Value> initial_fields{formula("z"), formula("310 + (z > 0.97)"),
                                          VertexValues{random_values(642, 3)}};
};
INSTANTIATE_ON_EACH_PATH(Stepping);

TEST_P(Stepping, TheDefaultMethodMeetsTheToleranceAtEveryVertexAndFrame) {
  for (const Value& initial : initial_fields) {
    for (const double tolerance : {1e-2, 1e-4, 1e-7, 1e-10}) {
      EXPECT_LT(time_error(initial, {.tolerance = tolerance}), tolerance);
    }
    for (const double tolerance : {1e-4, 1e-6}) {
      EXPECT_LT(time_error(initial, {.precision = Precision::float32, .tolerance = tolerance}),
                tolerance);
    }
  }
}

TEST_P(Stepping, EulerWithoutAStepMeetsTheTolerance) {
  for (const Value& initial : initial_fields) {
    EXPECT_LT(time_error(initial, {.method = Method::euler, .tolerance = 1e-2}), 1e-2);
  }
}

TEST_P(Stepping, EulerTakesTheGivenStepAndLandsOnEachFrame) {
  Problem problem = diffusion_of(initial_fields[2], {0, 0.001, 0.00125});
  problem.time.step = 1e-4;
  const Outcome run =
      simulate(sphere, problem, {.kernel = kernel(), .method = Method::euler}, device());
  Values expected = run.frames[0];
  for (int step = 0; step < 12; ++step) {
    expected = euler_step(cotangent, expected, 1e-4);
  }
  EXPECT_EQ(run.totals.counts.steps, 13);
  EXPECT_LT(max_difference(run.frames[2], euler_step(cotangent, expected, 5e-5)), 1e-14);
}

TEST_P(Stepping, InsulatedRunsKeepTheirHeat) {
  for (const Value& initial : {Value{formula("z > 0.97")}, initial_fields[2]}) {
    for (const auto& [method, end] : {std::pair{Method::chebyshev, 100.0}, {Method::euler, 0.5}}) {
      for (const auto& [precision, limit] :
           {std::pair{Precision::float64, 1e-11}, {Precision::float32, 1e-5}}) {
        const Outcome run = simulate(
            sphere, diffusion_of(initial, {0, end}),
            {.kernel = kernel(), .precision = precision, .method = method, .tolerance = 1e-3},
            device());
        const auto heat = [&](const Values& frame) {
          return std::inner_product(frame.begin(), frame.end(), cotangent.area.begin(), 0.0);
        };
        EXPECT_NEAR(heat(run.frames[1]) / heat(run.frames[0]), 1, limit);
        EXPECT_LT(run.totals.energy_balance_error, limit);
      }
    }
  }
}

TEST(EulerSteps, AreRefusedWhenUnstableWithOneThatWorks) {
  const Surface sphere = rough_sphere(3, 1);
  Problem problem = diffusion_of(VertexValues{random_values(642, 3)}, {0, 3});
  problem.time.step = 0.1;
  const auto run = [&] { return simulate(sphere, problem, {.method = Method::euler}); };
  try {
    run();
    FAIL() << "the step was accepted";
  } catch (const BadInput& error) {
    const std::string message = error.what();
    ASSERT_TRUE(mentions(message, {"time.step", "unstable", "use "}));
    problem.time.step = std::stod(message.substr(message.find("use ") + 4));
  }
  const Outcome stable = run();
  EXPECT_LT(stable.column("max")[1] - stable.column("min")[1], 1e-3);
}

TEST(ChebyshevSteps, CostTheSquareRootOfTheDurationAndRespectMaxStep) {
  const Surface sphere = rough_sphere(3, 1);
  const Outcome brief = simulate(sphere, diffusion_of(formula("z"), {0, 0.1}));
  Problem longer = diffusion_of(formula("z"), {0, 10});
  EXPECT_LT(simulate(sphere, longer).totals.counts.stages, 15 * brief.totals.counts.stages);
  longer.time.max_step = 0.25;
  EXPECT_EQ(simulate(sphere, longer).totals.counts.steps, 40);
}

TEST(ChebyshevSteps, KeepFloat32WithinTheToleranceOverAVeryLongStep) {
  const Surface sphere = rough_sphere(5, 1);
  const Problem problem = diffusion_of(formula("310 + z + (x > 0.9)"), {0, 2});
  const Outcome exact = simulate(sphere, problem, {.tolerance = 1e-10});
  for (const double tolerance : {1e-4, 1e-5}) {
    const Outcome run =
        simulate(sphere, problem, {.precision = Precision::float32, .tolerance = tolerance});
    EXPECT_LT(max_difference(run.frames[1], exact.frames[1]), 2 * tolerance) << "the span is 2";
  }
}

}  // namespace
}  // namespace surfheat
