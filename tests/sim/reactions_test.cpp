// Loads that rise with T: fronts, seeds and several steady states.

#include <algorithm>
#include <cmath>
#include <functional>

#include "mesh/shapes.hpp"
#include "tests/sim/runs.hpp"
#include "tests/support/devices.hpp"

namespace surfheat {
namespace {

using namespace test;
using enum ConditionType;
using Values = std::vector<double>;

Problem reacting(const std::string& initial, const std::string& law, Values times) {
  Problem problem = diffusion_of(formula(initial), std::move(times));
  problem.conditions = {{"reaction", rate, "all", formula(law)}};
  return problem;
}

/// On a tube of rings, linear elements are the three-point difference along it.
Surface tube_through(const Values& places) {
  TriangleMesh mesh;
  for (Index ring = 0; ring < count_of(places); ++ring) {
    mesh.points.insert(mesh.points.end(),
                       {{places[ring], 0, 0}, {places[ring], 1, 0}, {places[ring], 0, 1}});
    for (Index k = 0; k < 3 && ring > 0; ++k) {
      const Index own = 3 * ring + k;
      const Index next = 3 * ring + (k + 1) % 3;
      mesh.triangles.push_back({own - 3, own, next});
      mesh.triangles.push_back({own - 3, next, next - 3});
    }
  }
  return in_metres(std::move(mesh));
}

/// By the classical Runge-Kutta method, whose steps here err by under 1e-8.
Values fisher_front(const Values& places, double end, int steps) {
  const auto slope = [&](const Values& u) {
    Values rates(u.size());
    for (std::size_t i = 0; i < u.size(); ++i) {
      const std::size_t left = std::max<std::size_t>(i, 1) - 1;
      const std::size_t right = std::min(i + 1, u.size() - 1);
      const auto flow_from = [&](std::size_t j) {
        return j == i ? 0 : (u[j] - u[i]) / std::abs(places[j] - places[i]);
      };
      rates[i] = 2 * (flow_from(left) + flow_from(right)) / (places[right] - places[left]) +
                 u[i] * (1 - u[i]);
    }
    return rates;
  };
  const auto plus = [](Values u, double factor, const Values& other) {
    std::ranges::transform(u, other, u.begin(), [&](double a, double b) { return a + factor * b; });
    return u;
  };
  Values u(places.size());
  std::ranges::transform(places, u.begin(), [](double x) { return x < 9.9 ? 1 : 0; });
  const double h = end / steps;
  for (int step = 0; step < steps; ++step) {
    const Values first = slope(u);
    const Values second = slope(plus(u, h / 2, first));
    const Values third = slope(plus(u, h / 2, second));
    u = plus(plus(plus(plus(u, h / 6, first), h / 3, second), h / 3, third), h / 6,
             slope(plus(u, h, third)));
  }
  return u;
}

class Reactions : public OnEachPath {
 protected:
  Outcome run(const Surface& surface, const Problem& problem, Method method = Method::automatic,
              double tolerance = 1e-4) const {
    return simulate(surface, problem,
                    {.kernel = kernel(), .method = method, .tolerance = tolerance}, device());
  }

  const Surface square = in_metres(make_rectangle(1, 1, 2, 2));
};
INSTANTIATE_TEST_SUITE_P(, Reactions,
                         testing::Values(StepPath{"Cpu"},
                                         StepPath{"Gpu", true, StepKernel::automatic}),
                         testing::PrintToStringParamName());

TEST_P(Reactions, AFrontKeepsItsPaceAndNothingIgnitesAheadOfIt) {
  // The short rings at the start make the implicit solves use their coarse levels.
  Values places{0, 0.05, 0.1, 0.2, 0.5};
  while (places.back() < 160) {
    places.push_back(std::floor(places.back()) + 1);
  }
  const Values exact = fisher_front(places, 40, 40'000);
  Problem problem = reacting("0", "T * (1 - T)", {0, 40});
  VertexValues start;
  for (const Vec3& point : tube_through(places).mesh.points) {
    start.values.push_back(point.x < 9.9 ? 1 : 0);
  }
  problem.initial = {{start}};
  for (const auto& [method, tolerance] : {std::pair{Method::automatic, 1e-2},
                                          {Method::automatic, 1e-4},
                                          {Method::rkc, 1e-6},
                                          {Method::implicit, 1e-2}}) {
    const Values found = run(tube_through(places), problem, method, tolerance).frames[1];
    double error = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
      error = std::max(error, std::abs(found[i] - exact[i / 3]));
    }
    EXPECT_LT(error, tolerance) << name_of(method);
    EXPECT_GT(error, tolerance / 100) << name_of(method);
    EXPECT_LT(std::abs(found.back()), 1e-20) << name_of(method);
  }
}

TEST_P(Reactions, AFieldThatDwindlesGrowsBackOnTime) {
  // The odds T / (1 - T) fall by 20 e-folds, and are back where they began at t = 40.
  const Problem problem = reacting("0.5", "T * (1 - T) * (t - 20) / 10", {0, 40});
  for (const Method method : {Method::rkc, Method::implicit}) {
    EXPECT_NEAR(run(square, problem, method, 1e-3).column("mean")[1], 0.5, 0.5e-3)
        << name_of(method);
  }
}

TEST_P(Reactions, ALawThatEndsAtTheFieldsOwnBoundIsNotUpsetByTheSolversError) {
  Problem problem = reacting("x < 0.2", "-T^1.5", {0, 0.01, 0.1});
  for (const Method method : {Method::rkc, Method::implicit}) {
    const Outcome found = run(in_metres(make_rectangle(1, 0.1, 60, 2)), problem, method);
    EXPECT_GT(std::ranges::min(found.column("min")), -1e-4) << name_of(method);
    EXPECT_LT(std::ranges::max(found.column("max")), 1 + 1e-4) << name_of(method);
  }
}

TEST_P(Reactions, TheSteadyStateIsTheOneThatARunWouldReach) {
  const auto steady = [&](const std::string& initial, const std::string& law) {
    Problem problem = reacting(initial, law, {0});
    problem.time.steady = true;
    return run(square, problem).column("mean")[0];
  };
  EXPECT_NEAR(steady("1e-9", "T * (1 - T)"), 1, 1e-6);
  EXPECT_EQ(steady("0", "T * (1 - T)"), 0);
  EXPECT_NEAR(steady("0.29", "T * (1 - T) * (T - 0.3)"), 0, 1e-6);
  EXPECT_NEAR(steady("0.31", "T * (1 - T) * (T - 0.3)"), 1, 1e-6);
  // The first of many, though Newton's step from there is long.
  EXPECT_NEAR(steady("1.6", "sin(T)"), std::acos(-1), 1e-6);
}

TEST_P(Reactions, ABoilingCurveGivesTheBranchThatTheFirstGuessLeadsTo) {
  // Both nucleate boiling and film boiling can carry off 100 kW/m^2.
  const Table curve{
      {20, 100, 130, 300, 900}, {500, 1000, 30000, 300, 400}, {}, {}, Variable::temperature};
  const auto root = [](double slope, double knot, double film) {
    const double b = film - slope * (knot - 20);
    return 20 + (std::sqrt(b * b + 4e5 * slope) - b) / (2 * slope);
  };
  for (const auto& [guess, expected] : {std::pair{20.0, root(29000.0 / 30, 100, 1000)},
                                        {280.0, root(29000.0 / 30, 100, 1000)},
                                        {800.0, root(100.0 / 600, 300, 300)}}) {
    Problem problem = diffusion_of(guess, {0});
    problem.time.steady = true;
    problem.material = Material::wall(15.0, 7900, 500, 0.001);
    problem.conditions = {{"water", convection, "all", curve, 20}, {"heater", flux, "all", 1e5}};
    EXPECT_NEAR(run(square, problem).column("mean")[0], expected, 1e-4) << guess;
  }
}

}  // namespace
}  // namespace surfheat
