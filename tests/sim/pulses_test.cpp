// Formulas of t lose nothing, with no max_step.

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "mesh/shapes.hpp"
#include "tests/sim/runs.hpp"
#include "tests/support/messages.hpp"

namespace surfheat {
namespace {

using namespace test;
using enum ConditionType;
using std::numbers::pi;

const double root_pi = std::sqrt(pi);

/// A steel plate of 39.25 J/K at 20 C, for an hour.
Problem plate_under(ConditionType type, const std::string& load, double end = 3600) {
  Problem problem = diffusion_of(20, {0, end / 2, end});
  problem.temperature_unit = TemperatureUnit::celsius;
  problem.material = Material::wall(15.0, 7850, 500, 0.001);
  problem.conditions = {{"load", type, "all", keyed(formula(load), "load")}};
  return problem;
}

const Surface plate = in_metres(make_rectangle(0.1, 0.1, 4, 4));

TEST(Pulses, DeliverTheirJoulesHoweverShortOrSmooth) {
  const std::vector<std::pair<std::string, double>> pulses{
      {"t > 100 && t < 101 ? 1000 : 0", 1000},
      {"mod(t, 60) < 0.5 ? 100 : 0", 3000},
      {"1e9 * (abs(t - 777.7) < 5e-7)", 1000},
      {"max(0, 1000 - 1e5 * abs(t - 2000))", 10},
      {"1e6 * exp(-((t - 1234.5) / 1e-4)^2)", 100 * root_pi},
      {"1e10 * exp(-((mod(t, 1200) - 1000) / 1e-8)^2)", 300 * root_pi},
      {"1e3 * exp(-((mod(t, 600) - 300) / 0.01)^2)", 60 * root_pi},
      {"1e4 / (1 + ((t - 3000) / 1e-3)^2)", 10 * (std::atan(6e5) + std::atan(3e6))},
      {"1e4 / cosh((t - 50) / 1e-2)^2", 200},
      {"0.1 + 500 * tanh(100 * (t - 900)) - 500 * tanh(100 * (t - 900.5))", 860},
      {"1e3 / (1 + exp(-50 * (t - 10))) / (1 + exp(50 * (t - 12)))", 2000},
      {"100 * sin(pi * t / 3600)^100000", 100 * 3600 / pi * std::sqrt(2 * pi / 100000.5)},
      {"0.1 + 0.1 * sin(t / 600) + 50 * exp(-(t - 2500)^2)", 420 - 60 * std::cos(6) + 50 * root_pi},
      {"t < 2 ? 100 * sin(50 * pi * t)^2 : 0", 100}};
  for (const auto& [power, joules] : pulses) {
    for (const Method method : {Method::automatic, Method::rkc, Method::implicit}) {
      const Outcome run =
          simulate(plate, plate_under(ConditionType::power, power), {.method = method});
      EXPECT_NEAR(run.totals.energy[0] / joules, 1, 1e-4) << power << ", " << name_of(method);
      EXPECT_NEAR(run.column("mean")[2], 20 + joules / 39.25, 1e-4 * joules / 39.25) << power;
      EXPECT_LT(run.totals.counts.steps, 10'000) << power;
    }
  }
}

TEST(Pulses, ThatTheClockCannotResolveAreRefused) {
  for (const char* pulse :
       {"1e15 * exp(-((t - 3000) / 1e-15)^2)", "1e10 * exp(-((t - 3000) / 1e-10)^2)",
        "1e10 * (abs(t - 3000) < 1e-10)"}) {
    EXPECT_TRUE(refuses([&] { simulate(plate, plate_under(power, pulse)); },
                        {"load: ", "the pulse at t = 3000 s"}));
  }
  // An edge or a pole as sharp loses nothing.
  EXPECT_NEAR(simulate(plate, plate_under(power, "1 + tanh(1e13 * (t - 3000))")).totals.energy[0],
              1200, 0.12);
  EXPECT_NEAR(
      simulate(plate, plate_under(power, "t > 3500 ? 1 / sqrt(t - 3500) : 0")).totals.energy[0], 20,
      2e-3);
}

TEST(Pulses, ThatAreFaintBesideTheSpanStillHaveTheirOwnJoules) {
  Problem problem = plate_under(power, "exp(-((t - 500) / 3)^2)");
  problem.initial = {{formula("20 + 1e4 * x")}};
  EXPECT_NEAR(simulate(plate, problem).totals.energy[0] / (3 * root_pi), 1, 1e-4);
}

TEST(Pulses, ThatOnlySwitchOrRampTakeExactSteps) {
  const Outcome run =
      simulate(plate, plate_under(power, "mod(t, 1200) < 600 ? min(t / 100, 1) : 0"));
  EXPECT_EQ(run.totals.method, Method::chebyshev);
  EXPECT_NEAR(run.totals.energy[0], 1750, 1e-9);
}

// It is on the plate for a twentieth of a second, and is far narrower than the mesh.
TEST(Pulses, OfABeamThatOnlyCrossesThePartAreNotMissed) {
  for (const auto& [flux, watts] : std::vector<std::pair<std::string, double>>{
           {"1e6 * exp(-((x - 2 * (t - 1000))^2 + (y - 0.05)^2) / 0.002^2)", 4 * pi},
           {"abs(x - 2 * (t - 1000)) < 0.004 && abs(y - 0.05) < 0.004 ? 1e6 : 0", 64}}) {
    for (const Method method : {Method::automatic, Method::implicit}) {
      const Outcome run =
          simulate(plate, plate_under(ConditionType::flux, flux), {.method = method});
      EXPECT_NEAR(run.totals.energy[0] / (watts / 20), 1, 1e-4) << flux << ", " << name_of(method);
    }
  }
}

TEST(SwitchingOn, WorksAtEveryHourFromAUniformTemperature) {
  for (int hour = 0; hour < 24; ++hour) {
    Problem problem = plate_under(power, fmt::format("t > {} ? 5 : 0", 3600 * hour), 86400);
    problem.conditions.push_back({"air", convection, "all", formula("10 + 0 * T"), 20});
    for (const Method method : {Method::automatic, Method::implicit}) {
      const double rise = -50 * std::expm1(-3600 * (24 - hour) / 392.5);
      EXPECT_NEAR(simulate(plate, problem, {.method = method}).column("mean")[2], 20 + rise,
                  1e-4 * 50)
          << hour;
    }
  }
}

TEST(SwitchingOn, AFrameOnTheSwitchShowsWhatFollowsIt) {
  for (const char* load : {"t > 1800 ? 7 : 0", "t >= 1800 ? 7 : 0"}) {
    EXPECT_NEAR(simulate(plate, plate_under(power, load)).column("power:load")[1], 7, 1e-12)
        << load;
  }
}

TEST(Pulses, TooManyForAnyRunAreRefusedAtOnce) {
  for (const char* load : {"mod(t, 1e-6) < 5e-7", "sin(1e6 * t)"}) {
    EXPECT_TRUE(
        refuses([&] { simulate(plate, plate_under(power, load)); }, {"load: ", "use its mean"}));
  }
}

}  // namespace
}  // namespace surfheat
