// Materials and conditions, against closed forms, on each back end.

#include <cmath>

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

constexpr double sigma = 5.670374419e-8;

/// A strip from x = 0 to 1, 0.1 wide and 0.01 thick, with its ends as regions "left" and "right".
Problem strip_problem(Conduction conductivity, std::vector<Condition> conditions) {
  return {.temperature_unit = TemperatureUnit::kelvin,
          .material = Material::wall(std::move(conductivity), 1000, 10, 0.01),
          .regions = {{"left", region::BoundaryWhere{formula("x < 1e-9")}},
                      {"right", region::BoundaryWhere{formula("x > 1 - 1e-9")}},
                      {"half", region::Where{formula("x > 0.5")}}},
          .conditions = std::move(conditions),
          .time = {.frame_times = {0}, .steady = true}};
}

template <class Function>
Values along_x(const Surface& surface, const Function& function) {
  Values values;
  for (const Vec3& point : surface.mesh.points) {
    values.push_back(function(point.x));
  }
  return values;
}

class Conditions : public OnEachPath {
 protected:
  Outcome solve(const Problem& problem, SolverSettings settings = {}) const {
    settings.kernel = kernel();
    return simulate(strip, problem, settings, device());
  }

  const Surface strip = in_metres(make_rectangle(1, 0.1, 40, 4));
};
INSTANTIATE_ON_EACH_PATH(Conditions);

TEST_P(Conditions, TwoMaterialsAndAFilmAreResistancesInSeries) {
  Problem problem =
      strip_problem(2.0, {{"hot", fixed, "left", 400}, {"air", convection, "right", 5, 300}});
  problem.material.layers.push_back({.region = "half", .conduction = 50.0, .thickness = 0.02});
  const double first = 0.5 / (2 * 0.1 * 0.01);
  const double second = 0.5 / (50 * 0.1 * 0.02);
  const double watts = 100 / (first + second + 1 / (5 * 0.1 * 0.02));
  const Values expected = along_x(strip, [&](double x) {
    return 400 - watts * (first * std::min(2 * x, 1.0) + second * std::max(2 * x - 1, 0.0));
  });

  const Outcome run = solve(problem);
  EXPECT_LT(max_difference(run.frames[0], expected), 1e-7);
  EXPECT_NEAR(run.column("power:hot")[0] / watts, 1, 1e-8);
  EXPECT_NEAR(run.column("power:air")[0] / watts, -1, 1e-8);
  EXPECT_NEAR(run.column("mean:half")[0], 400 - watts * (first + second / 2), 1e-7);
  EXPECT_NEAR(run.last_flux[3 * 50] / (watts / (0.1 * 0.01)), 1, 1e-7);
  EXPECT_LT(run.totals.energy_balance_error, 1e-10);
  // Two roundings of float32 at this span.
  const Outcome single = solve(problem, {.precision = Precision::float32});
  EXPECT_LT(max_difference(single.frames[0], expected), 100 * 2.4e-7);
}

TEST_P(Conditions, ConductivityThatFollowsTMeetsKirchhoffsTransform) {
  // With k = T / 100, T^2 is linear in x.
  const Values expected =
      along_x(strip, [](double x) { return std::sqrt(std::lerp(100.0 * 100, 1000.0 * 1000, x)); });
  for (const Value& conductivity :
       {Value(formula("T / 100")), Value(formula("T / 100 + 0 * (x + nz)")),
        Value(Table{{0, 300, 2000}, {0, 3, 20}, {}, {}, Variable::temperature})}) {
    const Outcome run = solve(
        strip_problem(conductivity, {{"cold", fixed, "left", 100}, {"hot", fixed, "right", 1000}}));
    EXPECT_LT(max_difference(run.frames[0], expected), 900 * 1e-6);
    EXPECT_NEAR(run.column("power:hot")[0], (1e6 - 1e4) / 200 * 1e-3, 1e-5);
  }
}

TEST_P(Conditions, AJumpInATableOfTCarriesItsExactFlow) {
  const Table jump{{0, 50}, {1, 100}, Interpolation::step, {}, Variable::temperature};
  const Outcome run =
      solve(strip_problem(Value(jump), {{"cold", fixed, "left", 0}, {"hot", fixed, "right", 100}}));
  EXPECT_NEAR(run.column("power:hot")[0], (50 + 5000) * 1e-3, 1e-4);
}

TEST_P(Conditions, APeakOrAJumpInAFormulaOfTCarriesItsExactFlow) {
  // The integral of k from 0 to 100. The last term keeps a formula from being a product.
  for (const auto& [text, integral] : std::vector<std::pair<std::string, double>>{
           {"1 + 100 * exp(-((T - 53) / 0.5)^2)", 100 + 50 * std::sqrt(std::acos(-1))},
           {"(T < 37 ? 100 : 1)", 3763},
           {"1 + 50 * (abs(T - 60) < 0.01)", 101}}) {
    for (const char* rest : {"", " + 0 * y"}) {
      const Outcome run = solve(strip_problem(
          Value(formula(text + rest)), {{"cold", fixed, "left", 0}, {"hot", fixed, "right", 100}}));
      EXPECT_NEAR(run.column("power:hot")[0] / (integral * 1e-3), 1, 1e-5) << text << rest;
    }
  }
}

TEST_P(Conditions, AFactorOfPlaceInAConductivityOfTIsAResistanceInSeries) {
  const Outcome run =
      solve(strip_problem(Value(formula("(x < 0.5 ? 1 : 4) * (1 + T / 50)")),
                          {{"cold", fixed, "left", 0}, {"hot", fixed, "right", 100}}));
  EXPECT_NEAR(run.column("power:hot")[0], 200 * 1e-3 / (0.5 + 0.5 / 4), 1e-6);
}

TEST_P(Conditions, SaturatingUptakeStaysAboveItsPoleAtAnyScale) {
  // Supply meets uptake at T = K.
  for (const char* law : {"1 - 2 * T / (0.01 + T)", "1e-7 - 2e-7 * T / (1e-9 + T)"}) {
    const double half_rate_at = law[1] == 'e' ? 1e-9 : 0.01;
    Problem problem = strip_problem(1.0, {{"uptake", rate, "all", formula(law)}});
    EXPECT_NEAR(solve(problem).column("mean")[0] / half_rate_at, 1, 1e-6);
    problem.initial = {{1000 * half_rate_at}};
    EXPECT_NEAR(solve(problem).column("mean")[0] / half_rate_at, 1, 1e-6);
  }
}

TEST_P(Conditions, HeatingThatNearlyOutgrowsItsCoolingSettles) {
  const Outcome run = solve(strip_problem(
      1.0, {{"joule", flux, "all", formula("1 + 0.97 * T")}, {"air", convection, "all", 1, 0}}));
  EXPECT_NEAR(run.column("mean")[0], 100.0 / 3, 1e-5);
}

TEST_P(Conditions, AVaryingMaterialBesideAConstantOneKeepsItsBorder) {
  Problem problem = strip_problem(1.0, {{"cold", fixed, "left", 0}, {"hot", fixed, "right", 300}});
  problem.material.layers.push_back({.region = "half", .conduction = Value(formula("T / 400"))});
  // Equal flows: T_middle = (300^2 - T_middle^2) / 800.
  EXPECT_NEAR(solve(problem).column("min:half")[0], 100, 1e-4);
}

TEST_P(Conditions, SunlightAndRadiationFindTheirBalanceFromFarAway) {
  for (const double sunlight : {1.0, 1361.0, 1e7}) {
    const Outcome run = solve(strip_problem(
        1.0, {{"sun", flux, "all", sunlight}, {"space", radiation, "all", 0.8, 0, 2}}));
    EXPECT_NEAR(run.column("mean")[0] / std::pow(sunlight / (1.6 * sigma), 0.25), 1, 1e-7);
  }
}

TEST_P(Conditions, AFilmCoefficientThatVanishesAtTheFirstGuessStillConverges) {
  const Outcome run =
      solve(strip_problem(1.0, {{"heater", power, "all", 3.2},
                                {"air", convection, "all", formula("max(T - 300, 0)^0.25"), 300}}));
  EXPECT_NEAR(run.column("mean")[0], 316, 1e-5);
  const Condition air{"air", convection, "all", formula("abs(T - 300)^0.25"), 300};
  EXPECT_EQ(solve(strip_problem(1.0, {air})).column("mean")[0], 300);
}

TEST_P(Conditions, APulseShorterThanAnyStepDeliversItsJoules) {
  Problem problem = strip_problem(
      1.0,
      {{"pulse", power, "half", Table{{0, 3.3, 3.3001}, {0, 5e4, 0}, Interpolation::step, 10.0}}});
  problem.initial = {{300}};
  problem.time = {.frame_times = {0, 100}};
  for (const Method method : {Method::chebyshev, Method::rkc, Method::implicit, Method::euler}) {
    const Outcome run = solve(problem, {.method = method, .tolerance = 1e-2});
    // The strip holds 10 J/K. The pulse's length is a difference of times, good to 1e-10.
    EXPECT_NEAR(run.column("mean")[1], 300 + 10 * 5.0 / 10, 1e-8) << name_of(method);
    EXPECT_NEAR(run.totals.energy[0], 50, 1e-7) << name_of(method);
  }
}

TEST_P(Conditions, AMicrosecondCountsInAYear) {
  Problem problem = strip_problem(
      1.0, {{"flash", power, "all", Table{{0, 1e-6}, {1e7, 0}, Interpolation::step}}});
  problem.initial = {{300}};
  problem.time = {.frame_times = {0, 3.2e7}};
  EXPECT_NEAR(solve(problem).column("mean")[1], 301, 1e-9);
}

TEST_P(Conditions, TheEnergyBalanceClosesForEveryMethod) {
  for (const Interpolation interpolation : {Interpolation::step, Interpolation::linear}) {
    Problem problem = strip_problem(
        50.0,
        {{"oven", fixed, "left", Table{{0, 7, 20}, {350, 500, 320}, interpolation}},
         {"air", convection, "half", Table{{0, 13}, {5, 40}, interpolation}, formula("290 + x"), 2},
         {"edge", flux, "right", -2000},
         {"glow", rate, "all", formula("y")}});
    problem.initial = {{formula("300 + 20 * x")}};
    problem.time = {.frame_times = {0, 10, 30}};
    for (const Method method : {Method::automatic, Method::rkc, Method::implicit}) {
      const Outcome run = solve(problem, {.method = method, .tolerance = 1e-2});
      const Values& joules = run.totals.energy;
      EXPECT_NEAR(joules[2], -2000 * 1e-3 * 30, 1e-10);
      EXPECT_NEAR(joules[3], 10 * 0.05 * 30, 1e-10);
      const double gained = run.column("energy")[2] - run.column("energy")[0];
      EXPECT_NEAR((joules[0] + joules[1] + joules[2] + joules[3]) / gained, 1, 1e-9);
      EXPECT_LT(run.totals.energy_balance_error, 1e-9) << name_of(method);
    }
  }
}

TEST_P(Conditions, AFixedRampsPowerIncludesWhatItsOwnVerticesStore) {
  Problem problem = strip_problem(1.0, {{"ramp", fixed, "all", formula("300 + 2 * t")}});
  problem.initial = {{0}};
  problem.time = {.frame_times = {0, 1, 2}, .max_step = 1};
  EXPECT_LT(max_difference(solve(problem).column("power:ramp"), Values(3, 10 * 2)), 1e-5);
}

TEST(Loads, PowerIsExactAndEvenOnARoughMesh) {
  const Surface sphere = rough_sphere(2, 4);
  Problem problem = strip_problem(1.0, {{"east", flux, "half", 700}, {"west", flux, "rest", 700}});
  problem.regions = {{"half", region::Where{formula("x > 0.3")}}, {"rest", {}, {"half"}}};
  problem.initial = {{0}};
  problem.time = {.frame_times = {0, 1}};
  EXPECT_LT(max_difference(simulate(sphere, problem).frames[1], Values(162, 7)), 1e-12);

  problem.conditions = {{"chip", power, "half", 3}};
  const Outcome run = simulate(sphere, problem);
  EXPECT_NEAR(run.column("power:chip")[1], 3, 1e-14);
  EXPECT_NEAR(run.column("energy")[1], 3, 1e-12);
}

TEST(Loads, TheLaterOfTwoFixedValuesWinsAndOverridesTheInitialField) {
  Problem problem = strip_problem(1.0, {{"a", fixed, "half", 1}, {"b", fixed, "right", 2}});
  problem.initial = {{5}, {7, "left"}};
  problem.time = {.frame_times = {0, 1}};
  const Values start = simulate(in_metres(make_rectangle(1, 1, 3, 1)), problem).frames[0];
  EXPECT_LT(max_difference(start, Values{7, 5, 1, 2, 7, 5, 1, 2}), 1e-15);
}

TEST(Materials, AnObtuseInterfaceStaysSharp) {
  // The shared edge is far from Delaunay: a flip would mix the two.
  const Surface kite =
      in_metres({{{0, 0, 0}, {4, 0, 0}, {2, 0.5, 0}, {2, -1, 0}}, {{0, 1, 2}, {1, 0, 3}}});
  Problem problem = strip_problem(1.0, {});
  problem.regions = {{"top", region::Where{formula("y > 0")}}};
  problem.material.layers.push_back({.region = "top", .density = 3000});
  problem.initial = {{1}};
  problem.time = {.frame_times = {0, 1e6}};
  const Outcome run = simulate(kite, problem);
  EXPECT_NEAR(run.column("energy")[0], 300 * 1 + 100 * 2, 1e-10);
}

TEST(Materials, ABorderInsideAFormulaOfTStaysSharp) {
  // The edges along x = 0.5 face obtuse angles, so a flip would cross the border.
  Surface plate = in_metres(make_rectangle(1, 1, 10, 2));
  for (Vec3& point : plate.mesh.points) {
    point.y += point.y == 0.5 && std::lround(10 * point.x) % 2 == 0 ? 0.2 : 0;
  }
  const Outcome run =
      simulate(plate, strip_problem(Value(formula("(x < 0.5 ? 1 : 1000) + 0 * T")),
                                    {{"cold", fixed, "left", 0}, {"hot", fixed, "right", 100}}));
  EXPECT_NEAR(run.column("power:hot")[0], 100 * 0.01 / (0.5 + 0.5 / 1000), 1e-6);
}

TEST(Materials, ASmoothPropertyLeavesTheFlipsFree) {
  Problem problem = diffusion_of(formula("x > 0"), {0, 0.1});
  problem.material = Material::diffusive(Value(formula("2 + x")));
  EXPECT_EQ(simulate(rough_sphere(3, 1), problem).warnings, "");
}

TEST(Loads, WattsThroughAGoodConductorAreRightNearASteadyState) {
  Problem problem =
      strip_problem(1e8, {{"hot", fixed, "left", 400}, {"air", convection, "all", 5, 300}});
  problem.initial = {{300}};
  problem.time = {.frame_times = {0, 0.01}};
  const Outcome run =
      simulate(in_metres(make_rectangle(1, 1, 10, 10)), problem, {.method = Method::chebyshev});
  EXPECT_NEAR(run.column("power:hot")[1], 500, 0.5);
}

TEST(SteadyStates, APartThatNothingHoldsIsNamed) {
  Surface two = in_metres(make_rectangle(1, 1, 2, 2));
  two.mesh.points.insert(two.mesh.points.end(), {{5, 6, 7}, {6, 6, 7}, {5, 8, 7}});
  two.mesh.triangles.push_back({9, 10, 11});
  Problem problem = strip_problem(1.0, {{"hot", fixed, "left", 400}, {"sun", flux, "all", 1}});
  EXPECT_TRUE(refuses([&] { simulate(two, problem); },
                      {"time.steady", "part 2 of 2", "(5, 6, 7)", "nothing fixes its level"}));
  problem.conditions = {{"still", convection, "all", 0, 300}, {"mirror", radiation, "all", 0, 300}};
  EXPECT_TRUE(refuses([&] { simulate(two, problem); }, {"part 1 of 2", "1 more"}));
}

TEST(SteadyStates, FailureToConvergeIsAnErrorAndNoResult) {
  const Surface plate = in_metres(make_rectangle(1, 1, 2, 2));
  for (const std::vector<Condition>& conditions : std::vector<std::vector<Condition>>{
           {{"growth", rate, "all", formula("1 + atan(T)^2")}},
           {{"sink", flux, "all", -1e4}, {"walls", radiation, "all", 1, 300}}}) {
    EXPECT_THROW(simulate(plate, strip_problem(1.0, conditions)), std::runtime_error);
  }
}

TEST(Loads, ATemperatureBelowAbsoluteZeroIsWarnedOf) {
  const Problem problem =
      strip_problem(1.0, {{"sink", flux, "all", -400}, {"air", convection, "all", 1, 300}});
  const Outcome run = simulate(in_metres(make_rectangle(1, 1, 2, 2)), problem);
  EXPECT_NEAR(run.column("mean")[0], -100, 1e-9);
  EXPECT_TRUE(mentions(run.warnings, {"below absolute zero", "signs"}));
}

TEST(Loads, AValueOutOfRangeIsRefusedAtTheStartOrStopsTheRun) {
  const Surface plate = in_metres(make_rectangle(1, 1, 2, 2));
  Problem problem =
      strip_problem(1.0, {{"air", convection, "all", keyed(formula("t - 1"), "h"), 0}});
  problem.initial = {{300}};
  problem.time = {.frame_times = {0, 2}};
  EXPECT_TRUE(refuses([&] { simulate(plate, problem); }, {"h: ", "from 0 to", "it is -1"}));
  problem.conditions[0].value = keyed(formula("1 - t"), "h");
  try {
    simulate(plate, problem);
    FAIL() << "the run went on";
  } catch (const std::runtime_error& error) {
    EXPECT_TRUE(mentions(error.what(), {"cannot get past t = 1 s", "h: ", "from 0 to"}));
  }
  problem.conditions = {{"line", flux, "edge", 1}};
  problem.regions = {{"edge", region::Where{formula("x < 1e-9")}}};
  EXPECT_TRUE(refuses([&] { simulate(plate, problem); }, {"conditions.0.region", "(1, 1, 0)"}));
}

}  // namespace
}  // namespace surfheat
