// Peaks and thresholds on each processor. tests/app/peaks_test.py has the exact solutions.

#include <algorithm>
#include <cmath>

#include "core/call_scope.hpp"
#include "kernels/peaks/cubic.hpp"
#include "tests/sim/runs.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/fields.hpp"

namespace surfheat {
namespace {

using namespace test;
using enum ConditionType;
using Values = std::vector<double>;

TEST(Cubic, FindsTheHumpAndTheCrossingOfAKnownPolynomial) {
  const HermiteCubic odd{0, 0, 1, -2};  // s - s^3
  EXPECT_NEAR(odd.top().share, 1 / std::sqrt(3), 1e-15);
  EXPECT_NEAR(odd.top().value, 2 / std::sqrt(27), 1e-15);
  EXPECT_NEAR(odd.crossing(0.375, odd.top().share), 0.5, 1e-11);

  const HermiteCubic late{0, 1, 0, -1};  // 4 s^2 - 3 s^3
  EXPECT_NEAR(late.top().share, 8.0 / 9, 1e-15);
  EXPECT_NEAR(late.top().value, 256.0 / 243, 1e-15);
}

TEST(Cubic, DoesNotOvershootAPlateauThatStartsToFall) {
  const HermiteCubic fall{1, 0, 1e-12, -8};  // The ends of 1 - s^8, with noise in one rate.
  EXPECT_GT(fall(0.5), 1.4);
  EXPECT_LE(fall.top().value, 1 + 1e-12);
}

/// A hot spot, and between the frames a pulse of heat and a jump of a fixed cap. The span is 1.5.
Problem pulsed() {
  Problem problem = diffusion_of(formula("x > 0.8"), {0, 1});
  problem.regions = {{"cap", region::Where{formula("z > 0.7")}},
                     {"base", region::Where{formula("z < -0.7")}}};
  problem.conditions = {
      {"cold", fixed, "base", Table{{0, 0.3, 0.4}, {0, -0.5, 0.25}, Interpolation::step}},
      {"pulse", rate, "cap", Table{{0, 0.6, 0.62}, {0, 30, 0}, Interpolation::step}}};
  problem.follows_peaks = true;
  problem.thresholds = {{"warm", 0.25}, {"cold", -0.1, true}};
  return problem;
}

/// With NaN, for never, as -1.
Values arrivals(const Outcome& run, const std::string& name) {
  Values times = run.last_peaks.at(name);
  std::ranges::replace_if(times, [](double time) { return std::isnan(time); }, -1);
  return times;
}

/// The highest of each vertex in any frame.
Values highest_frame(const Outcome& run) {
  Values highest = run.frames.front();
  for (const Values& frame : run.frames) {
    std::ranges::transform(highest, frame, highest.begin(), std::ranges::max);
  }
  return highest;
}

TEST(PeakTracking, GoesOnWhenOneMethodHandsOverToAnother) {
  // At 0.5 s, a film that no explicit method can afford pulls the cap up, for a moment.
  Problem problem = diffusion_of(formula("x > 0.8"), {0, 1});
  problem.material = Material::wall(1.0, 1, 1, 1);
  problem.regions = {{"cap", region::Where{formula("z > 0.7")}}};
  const Table film{{0, 0.5}, {0, 1e11}, Interpolation::step};
  const Table bath{{0, 0.6}, {1, 0}, Interpolation::step};
  problem.conditions = {{"bath", convection, "cap", film, bath}};
  const Surface sphere = rough_sphere(2, 1);

  Problem watched = problem;
  watched.time.frame_times = {0};
  for (const double breakpoint : {0.0, 0.5, 0.6}) {
    for (int frame = 150; frame >= 0; --frame) {
      watched.time.frame_times.push_back(breakpoint +
                                         (breakpoint == 0.5 ? 0.1 : 0.4) * std::pow(0.96, frame));
    }
  }
  const Values expected = highest_frame(simulate(sphere, watched, {.method = Method::implicit}));

  problem.follows_peaks = true;
  for (const Method first : {Method::chebyshev, Method::rkc}) {
    if (first == Method::rkc) {
      problem.conditions.push_back({"nonlinear", rate, "cap", formula("T > 9")});
    }
    const Outcome run = simulate(sphere, problem);
    EXPECT_EQ(run.plan.method, first);
    EXPECT_EQ(run.totals.method, Method::implicit);
    EXPECT_LT(max_difference(run.last_peaks.at("peak_temperature"), expected), 1e-3);
  }
}

TEST(PeakTracking, IsTheSameOnAnyNumberOfThreads) {
  const auto run_on = [](int threads) {
    const CallScope count(threads);
    Problem problem = pulsed();
    problem.time.frame_times = {0, 1e-3};
    return simulate(rough_sphere(6, 1), problem, {.tolerance = 1e-2});
  };
  const Outcome one = run_on(1);
  const Outcome seven = run_on(7);
  EXPECT_EQ(one.last_peaks.at("peak_temperature"), seven.last_peaks.at("peak_temperature"));
  EXPECT_EQ(one.last_peaks.at("peak_time"), seven.last_peaks.at("peak_time"));
  EXPECT_EQ(arrivals(one, "warm"), arrivals(seven, "warm"));
}

using PeaksOnEachPath = OnEachPath;
INSTANTIATE_ON_EACH_PATH(PeaksOnEachPath);

TEST_P(PeaksOnEachPath, EqualThoseOfAFineRunOnTheCpu) {
  const Surface sphere = rough_sphere(2, 1);
  const Outcome exact =
      simulate(sphere, pulsed(), {.method = Method::chebyshev, .tolerance = 1e-8});
  for (const Method method : {Method::chebyshev, Method::rkc, Method::implicit, Method::euler}) {
    for (const Precision precision : {Precision::float64, Precision::float32}) {
      SCOPED_TRACE(std::string(name_of(method)) + " " + std::string(name_of(precision)));
      Problem problem = pulsed();
      if (method == Method::euler) {
        problem.time.step = 2e-5;
      }
      const Outcome run =
          simulate(sphere, problem, {{}, kernel(), precision, method, 1e-4}, device());
      EXPECT_LT(max_difference(run.last_peaks.at("peak_temperature"),
                               exact.last_peaks.at("peak_temperature")),
                1.5e-3);
      // Fields change by 0.1 a second or more as they cross.
      EXPECT_LT(max_difference(arrivals(run, "warm"), arrivals(exact, "warm")), 0.015);
      EXPECT_LT(max_difference(arrivals(run, "cold"), arrivals(exact, "cold")), 0.015);
      // The cap is held at the very level, from its breakpoint on.
      EXPECT_GT(std::ranges::count(arrivals(run, "warm"), 0.4), 10);
      EXPECT_GT(std::ranges::count(run.last_peaks.at("peak_time"), 0.62), 10);
    }
  }
}

}  // namespace
}  // namespace surfheat
