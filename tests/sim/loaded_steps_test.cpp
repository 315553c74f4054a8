// Explicit steps with loads: their coefficients, and the kernels that take them.

#include <algorithm>
#include <cmath>

#include "core/call_scope.hpp"
#include "mesh/shapes.hpp"
#include "sim/stepping/rkc_stages.hpp"
#include "tests/sim/runs.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/fields.hpp"

namespace surfheat {
namespace {

using namespace test;
using enum ConditionType;

struct Step {
  double end;
  double estimated_error;
};

/// One step of y' = f(t, y) from t = 0.
template <class Rate>
Step step_of(const RkcStages& method, double y, double h, const Rate& f) {
  double change = 0;
  double earlier = 0;
  double time = 0;
  double error = 0;
  for (std::size_t j = 0; j < method.stages.size(); time = h * method.times[j++]) {
    const LoadedStage& stage = method.stages[j];
    const double rate = f(time, y + change);
    error += h * stage.error_weight * rate;
    earlier = std::exchange(change, stage.last * change + stage.before_last * earlier +
                                        h * (stage.rate * rate + stage.start_rate * f(0, y)));
  }
  return {y + change, error + method.change_error_weight * change +
                          h * method.end_error_weight * f(h, y + change)};
}

TEST(RkcStages, DampAllThatTheyReachAndStayWithinTheStep) {
  for (const int order : {3, 4}) {
    for (const double stiffness : {0.0, 8.0, 12.0, 50.0, 1e3, 2.8e5}) {
      const RkcStages method(order, stiffness);
      const double reach = RkcStages::reach(order, count_of(method.stages));
      EXPECT_GE(reach, stiffness);
      EXPECT_GT(std::ranges::min(method.times), 0);
      EXPECT_EQ(std::ranges::max(method.times), 1);
      for (int i = 0; i <= 2000; ++i) {
        const double z = 0.5 * std::pow(2 * reach, i / 2000.0);
        ASSERT_LT(std::abs(step_of(method, 1, z, [](double /*t*/, double y) { return -y; }).end),
                  0.75)
            << order << ' ' << stiffness << ' ' << z;
      }
      EXPECT_NEAR(step_of(method, 0, 1, [](double /*t*/, double /*y*/) { return 1.0; }).end, 1,
                  1e-12);
    }
  }
}

TEST(RkcStages, AreOfThirdOrderOnANonlinearProblem) {
  for (const double stiffness : {30.0, 1e3}) {
    const RkcStages method(3, stiffness);
    // y = 1 / (2 - t - t^2).
    const auto error = [&](double h) {
      return step_of(method, 0.5, h, [](double t, double y) { return (1 + 2 * t) * y * y; }).end -
             1 / (2 - h - h * h);
    };
    EXPECT_NEAR(std::log2(error(0.02) / error(0.01)), 4, 0.2);
  }
}

TEST(RkcStages, EstimateTheErrorOfADrivenModeWithAnyCountOfStages) {
  for (const int order : {3, 4}) {
    // With fewer stages, the first one's own error shows too, and the estimate overstates that.
    for (int count = 7; count < 60; ++count) {
      const RkcStages method(order, RkcStages::reach(order, count - 0.5));
      // Prothero and Robinson's problem, whose solution is exp(t) whatever the decay rate.
      for (const double decay : {0.0, 4.0}) {
        constexpr double h = 0.1;
        const Step step = step_of(method, 1, h, [&](double t, double y) {
          return decay * (std::exp(t) - y) + std::exp(t);
        });
        EXPECT_NEAR(step.estimated_error / (step.end - std::exp(h)), 1, 0.4)
            << order << ' ' << count << ' ' << decay;
      }
    }
  }
}

/// Every kind of term, on 9,801 vertices, most of which a beam leaves alone at first.
Problem welding(const Value& conductivity) {
  Problem problem = diffusion_of(20, {0, 0.05, 0.4});
  problem.temperature_unit = TemperatureUnit::celsius;
  problem.material = Material::wall(conductivity, 7800, 500, 0.001);
  problem.regions = {{"clamp", region::BoundaryWhere{formula("x < 1e-9 && y < 0.01")}},
                     {"pad", region::Where{formula("x < 0.012 && y < 0.012")}},
                     {"far", region::Where{formula("x > 0.035")}}};
  problem.conditions = {
      {"clamp", fixed, "clamp", formula("20 + 300 * t^2 * y / 0.01")},
      {"beam", flux, "all",
       formula("1e7 * exp(-((x - 0.004 - 0.02 * t)^2 + (y - 0.005)^2) / 4e-6)")},
      {"air", convection, "all", 10, 20, 2},
      {"jet", convection, "pad", Table{{20, 500}, {100, 900}, {}, {}, Variable::temperature},
       formula("20 + sin(t) * x")},
      {"sky", radiation, "all", 0.6, 20, 2},
      {"late", flux, "far", formula("1e5 * max(t - 0.2, 0)^2")}};
  return problem;
}

const Surface sheet = in_metres(make_rectangle(0.04, 0.04, 98, 98));

const std::vector<Value> conductivities{30,
                                        Table{{20, 800}, {50, 26}, {}, {}, Variable::temperature},
                                        formula("(20 + 0.02 * T) * (1 + x) * (1 + t)")};

void expect_alike(const Outcome& run, const Outcome& other, double share) {
  const double span = std::ranges::max(other.frames.back()) - 20;
  EXPECT_LT(max_difference(run.frames.back(), other.frames.back()), share * span);
  for (std::size_t i = 0; i < other.totals.energy.size(); ++i) {
    EXPECT_NEAR(run.totals.energy[i], other.totals.energy[i], share * other.totals.energy[1]) << i;
  }
}

TEST(LoadedSteps, InPatchesEqualThoseByRows) {
  for (const Value& conductivity : conductivities) {
    // So slack a tolerance that some steps take several passes.
    const Outcome patched = simulate(sheet, welding(conductivity), {.tolerance = 0.1});
    const Outcome plain =
        simulate(sheet, welding(conductivity), {.kernel = StepKernel::plain, .tolerance = 0.1});
    EXPECT_EQ(patched.plan.kernel, "patches");
    EXPECT_EQ(plain.plan.kernel, "plain");
    expect_alike(patched, plain, 1e-10);
    EXPECT_LT(patched.totals.energy_balance_error, 1e-12);
  }
}

TEST(LoadedSteps, LoseNothingWhereRowsRest) {
  // A load that may grow keeps every row awake.
  Problem awake = welding(30);
  awake.conditions.push_back({"nothing", rate, "all", formula("1e-200 * T")});
  Problem resting = welding(30);
  awake.conditions[3].value = resting.conditions[3].value = 100;
  awake.conditions[2].value = resting.conditions[2].value = 0;
  awake.conditions[4].value = resting.conditions[4].value = 0;
  const Outcome run = simulate(sheet, resting);
  expect_alike(simulate(sheet, awake), run, 1e-9);
  EXPECT_NEAR(run.totals.energy[5] / (1e5 * std::pow(0.2, 3) / 3 * 0.04 * 0.04 * 12 / 98), 1, 0.05);
  EXPECT_LT(run.totals.energy_balance_error, 1e-12);
}

TEST(LoadedSteps, AreTheSameOnAnyNumberOfThreads) {
  const auto run_with = [](int threads) {
    const CallScope scope(threads);
    return simulate(sheet, welding(conductivities[1]), {.tolerance = 1e-2});
  };
  const Outcome serial = run_with(1);
  const Outcome parallel = run_with(5);
  EXPECT_EQ(parallel.frames, serial.frames);
  EXPECT_EQ(parallel.totals.energy, serial.totals.energy);
}

TEST(LoadedSteps, MeetTheToleranceInFloat32) {
  const Outcome exact = simulate(sheet, welding(conductivities[1]), {.tolerance = 1e-6});
  expect_alike(simulate(sheet, welding(conductivities[1]), {.precision = Precision::float32}),
               exact, 1e-4);
}

using LoadedStepsOnGpu = OnGpu;

TEST_F(LoadedStepsOnGpu, EqualTheCpus) {
  std::vector<Problem> problems{welding(conductivities[0]), welding(conductivities[1]),
                                welding(conductivities[2]), welding(formula("20 + 0.5 * x * T"))};
  problems.back().material.layers.push_back({.region = "far", .conduction = conductivities[1]});
  for (const Problem& problem : problems) {
    const Outcome cpu = simulate(sheet, problem, {.tolerance = 1e-2});
    const Outcome fused = simulate(sheet, problem, {.tolerance = 1e-2}, gpu());
    EXPECT_EQ(fused.plan.kernel, "fused");
    // The slopes, which set the steps, are differences over 1e-7 of T.
    expect_alike(fused, cpu, 1e-8);
    EXPECT_LT(fused.totals.energy_balance_error, 1e-12);
    expect_alike(
        simulate(sheet, problem, {.kernel = StepKernel::texture, .tolerance = 1e-2}, gpu()), cpu,
        1e-8);
    expect_alike(
        simulate(sheet, problem, {.precision = Precision::float32, .tolerance = 1e-2}, gpu()), cpu,
        1e-2);
  }
}

}  // namespace
}  // namespace surfheat
