// The routes that hand the back end whole lists of stages, against those that go stage by stage.

#include <algorithm>
#include <cmath>

#include "tests/sim/runs.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/fields.hpp"

namespace surfheat {
namespace {

using namespace test;
using enum ConditionType;
using Values = std::vector<double>;

/// A wall of unit diffusivity, on which the temperatures span about 2.
Problem wall_with(const Value& oven, const Value& heater, const Value& ambient) {
  Problem problem = diffusion_of(formula("300 + (x > 0.8)"), {0, 0.0105, 0.4, 1});
  problem.material = Material::wall(1.0, 1, 1, 1);
  problem.regions = {{"cap", region::Where{formula("z > 0.7")}},
                     {"base", region::Where{formula("z < -0.7")}}};
  problem.conditions = {
      {"oven", fixed, "base", oven},
      {"heater", power, "cap", heater},
      {"air", convection, "all", Table{{0, 0.3}, {0.5, 3}, Interpolation::step}, ambient}};
  return problem;
}

Problem with_steps() {
  return wall_with(299.0, Table{{0, 0.1}, {9, 1}, Interpolation::step, 0.45}, 300.5);
}

Problem with_ramps() {
  return wall_with(Table{{0, 0.2, 0.7}, {300, 299, 301}}, Table{{0.1, 0.6}, {0, 9}},
                   Table{{0, 1}, {301, 300}});
}

/// The same problem, with a formula of t that hides how simple it is.
Problem disguised(Problem problem) {
  problem.conditions.push_back({"nothing", rate, "cap", formula("0 * sin(t)")});
  return problem;
}

/// Temperatures and joules are both of order one.
void expect_same(const Outcome& run, const Outcome& expected, double limit) {
  for (std::size_t frame = 0; frame < expected.frames.size(); ++frame) {
    EXPECT_LT(max_difference(run.frames[frame], expected.frames[frame]), limit) << frame;
  }
  for (std::size_t i = 0; i < run.totals.energy.size(); ++i) {
    EXPECT_NEAR(run.totals.energy[i], expected.totals.energy[i], 10 * limit) << i;
  }
}

class LinearSteps : public OnEachPath {
 protected:
  Outcome run(const Problem& problem, Method method, double tolerance,
              Precision precision = Precision::float64) const {
    return simulate(sphere, problem, {{}, kernel(), precision, method, tolerance}, device());
  }

  const Surface sphere = rough_sphere(2, 1);
};
INSTANTIATE_ON_EACH_PATH(LinearSteps);

TEST_P(LinearSteps, EulerListsEqualSingleStepsToRounding) {
  Problem problem = with_steps();
  // Over a thousand steps between two breakpoints, and a short one before some.
  problem.time.step = 3.1e-4;
  const Outcome single = simulate(sphere, disguised(problem), {.method = Method::euler});
  const Outcome listed = run(problem, Method::euler, 1e-4);
  EXPECT_EQ(listed.totals.counts.steps, single.totals.counts.steps);
  expect_same(listed, single, 1e-12);
  EXPECT_LT(listed.totals.energy_balance_error, 1e-13);

  // A few thousand roundings of 6e-8 add up at random.
  const Outcome rounded = run(problem, Method::euler, 1e-4, Precision::float32);
  expect_same(rounded, single, 1e-5);
  EXPECT_LT(rounded.totals.energy_balance_error, 1e-5);
}

TEST_P(LinearSteps, ChebyshevMeetsTheToleranceWithStepsAndRamps) {
  for (const Problem& problem : {with_steps(), with_ramps()}) {
    const Outcome exact =
        simulate(sphere, disguised(problem), {.method = Method::rkc, .tolerance = 1e-7});
    for (const double tolerance : {1e-2, 1e-6}) {
      const Outcome found = run(problem, Method::automatic, tolerance);
      EXPECT_EQ(found.totals.method, Method::chebyshev);
      EXPECT_LT(found.totals.counts.steps, 10);
      expect_same(found, exact, tolerance);
      EXPECT_LT(found.totals.energy_balance_error, 1e-13);
    }
    expect_same(run(problem, Method::chebyshev, 1e-5, Precision::float32), exact, 1e-5);
    Problem cut = problem;
    cut.time.max_step = 0.03;
    expect_same(run(cut, Method::chebyshev, 1e-6), exact, 1e-6);
  }
}

TEST_P(LinearSteps, RampsFromAUniformFieldFollowTheirExactSolutions) {
  Problem problem = wall_with(0.0, 0.0, 0.0);
  problem.initial = {{0}};
  // dT/dt = 2 (t - T).
  problem.conditions = {{"air", convection, "all", 2, Table{{0, 1}, {0, 1}}}};
  EXPECT_NEAR(run(problem, Method::chebyshev, 1e-9).column("mean")[3], (1 + std::exp(-2)) / 2,
              1e-9);

  // All the heat that comes in goes out again, within one step.
  problem.conditions = {{"swing", rate, "all", Table{{0, 1}, {1, -1}}}};
  problem.time.frame_times = {0, 1};
  const Outcome swing = run(problem, Method::chebyshev, 1e-9);
  EXPECT_LT(max_difference(swing.frames[1], Values(162, 0)), 1e-13);
  EXPECT_LT(swing.totals.energy_balance_error, 1e-13);
}

TEST(LinearStepChoice, ARampInTheSlopeIsNotTakenAsExact) {
  Problem problem = with_ramps();
  problem.conditions[2].value = Table{{0, 1}, {0.5, 3}};
  const Surface sphere = rough_sphere(1, 1);
  EXPECT_EQ(simulate(sphere, problem).plan.method, Method::rkc);
  problem = with_ramps();
  problem.material = Material::wall(Value(Table{{0, 1}, {1, 2}}), 1, 1, 1);
  EXPECT_EQ(simulate(sphere, problem).plan.method, Method::rkc);
}

}  // namespace
}  // namespace surfheat
