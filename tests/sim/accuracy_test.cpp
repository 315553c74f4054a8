// The time error of the adaptive methods, and the choice among all methods.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "mesh/shapes.hpp"
#include "tests/sim/runs.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/fields.hpp"
#include "tests/support/messages.hpp"

namespace surfheat {
namespace {

using namespace test;
using enum ConditionType;
using Values = std::vector<double>;

/// The greatest difference in any frame, as a share of the span up to that frame.
double relative_error(const Outcome& run, const Outcome& exact, Extremes span = {}) {
  double error = 0;
  for (std::size_t frame = 0; frame < exact.frames.size(); ++frame) {
    span.include(std::ranges::min(exact.frames[frame]));
    span.include(std::ranges::max(exact.frames[frame]));
    if (frame > 0) {
      error = std::max(error, max_difference(run.frames[frame], exact.frames[frame]) /
                                  (span.highest - span.lowest));
    }
  }
  return error;
}

Problem on_sphere(Value initial, std::vector<Condition> conditions, Values times) {
  Problem problem = diffusion_of(std::move(initial), std::move(times));
  problem.regions = {{"cap", region::Where{formula("z > 0.7")}},
                     {"base", region::Where{formula("z < -0.7")}}};
  problem.conditions = std::move(conditions);
  return problem;
}

/// A hot spot beside a cold cap, and a source that is switched on and off.
Problem switched() {
  return on_sphere(formula("x > 0.8"),
                   {{"cold", fixed, "base", -0.5},
                    {"duty", rate, "cap", Table{{0, 0.1}, {9, 0}, Interpolation::step, 0.4}}},
                   {0, 0.01, 0.5, 1});
}

/// Conduction that follows T, a moving source, a swinging fixed cap and a reaction. The source
/// names T, so that it is taken at the vertices and has no breakpoints, as the extrapolation needs.
Problem nonlinear() {
  Problem problem = on_sphere(
      0.0,
      {{"swing", fixed, "base", formula("sin(6 * t)")},
       {"laser", rate, "all",
        formula("20 * exp(-8 * ((x - cos(4 * t))^2 + (y - sin(4 * t))^2 + z^2) + 0 * T)")},
       {"react", rate, "all", formula("-T^3")}},
      {0, 0.3, 1});
  problem.material = Material::diffusive(Value(formula("0.3 + 0.2 * T^2")));
  return problem;
}

class Accuracy : public OnEachPath {
 protected:
  Outcome run(const Problem& problem, Method method, double tolerance,
              Precision precision = Precision::float64) const {
    return simulate(sphere, problem, {{}, kernel(), precision, method, tolerance}, device());
  }

  const Surface sphere = rough_sphere(2, 1);
};
INSTANTIATE_TEST_SUITE_P(, Accuracy,
                         testing::Values(StepPath{"Cpu"}, StepPath{"Gpu", true, StepKernel::plain}),
                         testing::PrintToStringParamName());

TEST_P(Accuracy, EveryMethodMeetsTheToleranceOnASwitchedLinearProblem) {
  const Outcome exact =
      simulate(sphere, switched(), {.method = Method::chebyshev, .tolerance = 1e-12});
  for (const Method method : {Method::chebyshev, Method::rkc, Method::implicit}) {
    for (const double tolerance : {1e-3, 1e-6}) {
      EXPECT_LT(relative_error(run(switched(), method, tolerance), exact), tolerance)
          << name_of(method);
    }
    EXPECT_LT(relative_error(run(switched(), method, 1e-4, Precision::float32), exact), 1e-4)
        << name_of(method);
  }
  EXPECT_LT(relative_error(run(switched(), Method::euler, 1e-2), exact), 1e-2);
}

TEST_P(Accuracy, BothAdaptiveMethodsMeetTheToleranceOnANonlinearProblem) {
  // Richardson's extrapolation of plain Euler steps, which share no code with either.
  const auto euler = [&](double step) {
    Problem problem = nonlinear();
    problem.time.step = step;
    return simulate(sphere, problem, {.method = Method::euler});
  };
  const Outcome coarse = euler(1e-3);
  const Outcome middle = euler(5e-4);
  Outcome exact = euler(2.5e-4);
  for (std::size_t frame = 0; frame < exact.frames.size(); ++frame) {
    for (std::size_t i = 0; double& value : exact.frames[frame]) {
      value = (8 * value - 6 * middle.frames[frame][i] + coarse.frames[frame][i]) / 3;
      ++i;
    }
  }
  for (const Method method : {Method::rkc, Method::implicit}) {
    for (const double tolerance : {1e-2, 1e-4, 1e-6}) {
      const Outcome found = run(nonlinear(), method, tolerance);
      EXPECT_LT(relative_error(found, exact), tolerance) << name_of(method);
      EXPECT_GT(relative_error(found, exact), tolerance / 100) << name_of(method);
      EXPECT_LT(found.totals.energy_balance_error, tolerance) << name_of(method);
    }
  }
}

TEST_P(Accuracy, RkcIsOfThirdOrderAndImplicitOfFourth) {
  // Uniform, so that the mesh adds no error.
  Problem problem = on_sphere(1.0, {{"decay", rate, "all", formula("-(1 + cos(t)) * T")}}, {0, 1});
  problem.material = Material::diffusive(1e-3);
  for (const auto& [method, order] : {std::pair{Method::rkc, 3}, {Method::implicit, 4}}) {
    Values errors;
    for (const double step : {0.05, 0.025}) {
      problem.time.max_step = step;
      errors.push_back(run(problem, method, 0.5).column("mean")[1] - std::exp(-1 - std::sin(1)));
    }
    EXPECT_NEAR(std::log2(errors[0] / errors[1]), order, 0.1) << name_of(method);
  }
}

TEST(MethodChoice, FollowsTheEstimatedCost) {
  const Surface sphere = rough_sphere(2, 1);
  EXPECT_EQ(simulate(sphere, switched()).totals.method, Method::chebyshev);
  EXPECT_EQ(simulate(sphere, nonlinear()).totals.method, Method::rkc);
  const Outcome ages = simulate(sphere, on_sphere(formula("z"), {}, {0, 1e12}));
  EXPECT_EQ(ages.totals.method, Method::implicit);
  EXPECT_LT(ages.totals.counts.steps, 1000);
  EXPECT_LT(ages.column("max")[1] - ages.column("min")[1], 2e-4);
  EXPECT_TRUE(refuses([&] { simulate(sphere, nonlinear(), {.method = Method::chebyshev}); },
                      {"solver.method", "linear"}));
  EXPECT_TRUE(refuses([&] { simulate(sphere, nonlinear(), {.method = Method::euler}); },
                      {"solver.method", "time.step"}));
}

TEST(MethodChoice, OneSliverDoesNotSetThePace) {
  Surface plate = in_metres(make_rectangle(1, 1, 10, 10));
  const Problem problem = diffusion_of(formula("x < 0.25"), {0, 0.05, 0.1});
  const Outcome plain = simulate(plate, problem);
  plate.mesh.points.insert(plate.mesh.points.end(), {{-1e-9, 0, 0}, {0, -1e-9, 0}});
  plate.mesh.triangles.push_back({0, 121, 122});
  const Outcome run = simulate(plate, problem);
  EXPECT_EQ(run.totals.method, Method::implicit);
  EXPECT_LT(run.totals.counts.steps, 1000);
  EXPECT_LT(max_difference(std::span(run.frames[2]).first(121), plain.frames[2]), 2e-4);
  EXPECT_NEAR(run.column("energy")[2] / run.column("energy")[0], 1, 1e-11);
}

TEST(MethodChoice, KnowsThatAFanHasNoPatches) {
  constexpr Index spokes = 30'000;
  TriangleMesh fan{.points = {{0, 0, 0}}};
  for (Index i = 0; i < spokes; ++i) {
    const double angle = 2 * std::numbers::pi * i / spokes;
    fan.points.push_back({std::cos(angle), std::sin(angle), 0});
    fan.triangles.push_back({0, i + 1, (i + 1) % spokes + 1});
  }
  const Surface surface = in_metres(std::move(fan));
  const auto method_for = [&](double end) {
    const Problem problem = diffusion_of(formula("x > 0.2"), {0, end});
    RecordedNotices notices;
    PhaseClock clock;
    const Domain domain(surface, problem, std::nullopt, notices);
    return Simulation(domain, problem, {}, *open_cpu(), notices, clock).plan().method;
  };
  // About 1,000 stages, and 10,000, against implicit steps that are worth 5,000.
  EXPECT_EQ(method_for(7e-4), Method::chebyshev);
  EXPECT_EQ(method_for(7e-2), Method::implicit);
}

TEST(MethodChoice, GivesWayToImplicitStepsWhenTheProblemTurnsStiff) {
  Problem problem =
      on_sphere(formula("z"), {{"quench", rate, "all", formula("-1e12 * (t > 0.5) * T")}}, {0, 1});
  problem.time.max_step = 1e-3;
  const Outcome run = simulate(rough_sphere(1, 1), problem);
  EXPECT_EQ(run.plan.method, Method::rkc);
  EXPECT_EQ(run.totals.method, Method::implicit);
  EXPECT_LT(max_difference(run.frames[1], Values(42, 0)), 2e-4);

  problem = on_sphere(formula("z"), {}, {0, 1});
  problem.material = Material::diffusive(Value(Table{{0, 0.5}, {1e-3, 1e12}, Interpolation::step}));
  const Outcome stepped = simulate(rough_sphere(1, 1), problem);
  EXPECT_EQ(stepped.plan.method, Method::chebyshev);
  EXPECT_EQ(stepped.totals.method, Method::implicit);
  EXPECT_LT(stepped.column("max")[1] - stepped.column("min")[1], 2e-4);
}

TEST(AdaptiveSteps, CrossAJumpInAFormulaAndStopAtARunaway) {
  const Surface sphere = rough_sphere(0, 1);
  for (const Method method : {Method::rkc, Method::implicit}) {
    const Problem jump =
        on_sphere(0.0, {{"on", rate, "all", formula("t > 0.3337 ? 2 : 0")}}, {0, 1});
    EXPECT_NEAR(simulate(sphere, jump, {.method = method}).column("mean")[1], 2 * 0.6663, 1e-4);
    // T = 1 / (1 - t).
    const Problem runaway = on_sphere(1.0, {{"burn", rate, "all", formula("T^2")}}, {0, 2});
    EXPECT_THROW(simulate(sphere, runaway, {.method = method, .tolerance = 1e-2}),
                 std::runtime_error);
  }
}

TEST(AdaptiveSteps, DoNotDwellOnTheFaintTailOfAPulse) {
  Problem problem =
      on_sphere(0.0, {{"flash", rate, "all", formula("exp(-((t - 0.5) / 0.01)^2)")}}, {0, 1});
  const Outcome run = simulate(rough_sphere(0, 1), problem);
  EXPECT_NEAR(run.column("mean")[1] / (0.01 * std::sqrt(std::numbers::pi)), 1, 1e-4);
  EXPECT_LT(run.totals.counts.steps, 200);
}

TEST(AdaptiveSteps, DoNotCountOnALossThatEnds) {
  for (const Value& loss :
       {Value(Table{{0, 1}, {1, 0}, Interpolation::step}), Value(formula("t < 1"))}) {
    Problem problem = on_sphere(1.0, {{"quench", convection, "all", loss, 0}}, {0, 1e4});
    problem.material = Material::wall(1.0, 1, 1, 1);
    const Outcome run = simulate(rough_sphere(0, 1), problem, {.method = Method::implicit});
    EXPECT_NEAR(run.column("mean")[1], std::exp(-1), 1e-4);
  }
}

TEST(AdaptiveSteps, CanBeInterruptedWithinAStepOfManyStages) {
  struct Impatient : Observer {
    void on_frame(const Frame& /*frame*/) override {}
    void on_progress(double /*time*/) override { throw std::runtime_error("stop"); }
  };
  const Surface sphere = rough_sphere(2, 1);
  const Problem problem = on_sphere(0.0, {{"on", rate, "all", formula("1 + t")}}, {0, 1e4});
  RecordedNotices notices;
  PhaseClock clock;
  const Domain domain(sphere, problem, std::nullopt, notices);
  Simulation simulation(domain, problem, {.method = Method::rkc}, *open_cpu(), notices, clock);
  Impatient observer;
  EXPECT_THROW(simulation.run(observer), std::runtime_error);
  EXPECT_EQ(simulation.totals().counts.steps + simulation.totals().counts.rejected_steps, 0);
}

TEST(Float32, WarnsWhenManyStepsMayOutweighTheTolerance) {
  Problem problem = on_sphere(formula("z"), {}, {0, 10});
  const SolverSettings settings{.precision = Precision::float32};
  EXPECT_EQ(simulate(rough_sphere(0, 1), problem, settings).warnings, "");
  problem.time.max_step = 2e-3;
  EXPECT_TRUE(mentions(simulate(rough_sphere(0, 1), problem, settings).warnings,
                       {"5000 steps", "float64"}));
}

TEST(AdaptiveSteps, GiveUpOnAThermostatThatSwitchesWithoutEnd) {
  const Problem problem = on_sphere(
      0.0, {{"heater", rate, "cap", formula("T < 1 ? 50 : 0")}, {"cold", fixed, "base", 0}},
      {0, 10});
  try {
    simulate(rough_sphere(1, 1), problem);
    FAIL() << "the run went on";
  } catch (const std::runtime_error& error) {
    EXPECT_TRUE(mentions(error.what(), {"cannot get past", "tanh"}));
  }
}

TEST(MeasuredCurves, AreComparedAtTheirOwnTimes) {
  Problem problem = on_sphere(0.0, {{"steady", rate, "all", 2}}, {0, 1});
  problem.measured = {{"mean:cap", {0, 0.25, 0.25, 0.7, 1}, {0, 0.5 + 3, 0.5, 1.4 - 4, 2}}};
  const Outcome run = simulate(rough_sphere(2, 1), problem);
  EXPECT_EQ(run.frames.size(), 2);
  EXPECT_NEAR(run.totals.misfit.value(), std::sqrt(25.0 / 5), 1e-12);
  problem.measured[0].column = "mean:cup";
  EXPECT_TRUE(refuses([&] { simulate(rough_sphere(2, 1), problem); },
                      {"measured.column", "Did you mean \"mean:cap\""}));
}

}  // namespace
}  // namespace surfheat
