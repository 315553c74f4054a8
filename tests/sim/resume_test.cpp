// A run that is restored to a saved state must end as the unbroken run did, to the bit.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "tests/sim/models.hpp"
#include "tests/sim/runs.hpp"
#include "tests/support/messages.hpp"

namespace surfheat {
namespace {

using namespace test;
using enum ConditionType;
using Values = std::vector<double>;

/// Keeps the last state, and of the others every `stride`th.
struct Saver : Outcome {
  bool wants_state(bool is_last) override {
    return is_last || (stride > 0 && offers++ % stride == 0);
  }
  void on_state(SavedState&& state) override { states.push_back(std::move(state)); }

  int stride = 0;
  int offers = 0;
  std::vector<SavedState> states;
};

Saver run_from(const SavedState* state, const Surface& surface, const Problem& problem,
               const SolverSettings& settings, int stride = 0) {
  RecordedNotices notices;
  PhaseClock clock;
  const auto device = open_cpu();
  const Domain domain(surface, problem, std::nullopt, notices);
  Simulation simulation(domain, problem, settings, *device, notices, clock);
  if (state != nullptr) {
    simulation.restore(*state);
  }
  Saver run;
  run.stride = stride;
  simulation.run(run);
  run.plan = simulation.plan();
  run.totals = simulation.totals();
  return run;
}

bool same_bits(const Values& a, const Values& b) {
  return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
}

/// Resumes from a few states, spread over the run, and returns the unbroken run. The last state
/// holds the peaks, the energies and the counts.
Saver expect_same_ends(const Problem& problem, const SolverSettings& settings, int stride = 1) {
  const Surface surface = rough_sphere(2, 7);
  Saver whole = run_from(nullptr, surface, problem, settings, stride);
  const std::size_t count = whole.states.size();
  EXPECT_GT(count, 2 * problem.time.frame_times.size()) << "there is no pause between frames";
  for (const std::size_t i : {count / 7, count / 3, count / 2, 4 * count / 5, count - 1}) {
    const Saver rest = run_from(&whole.states[i], surface, problem, settings);
    EXPECT_TRUE(
        std::equal(rest.frames.rbegin(), rest.frames.rend(), whole.frames.rbegin(), same_bits))
        << i;
    EXPECT_TRUE(
        std::equal(rest.history.rbegin(), rest.history.rend(), whole.history.rbegin(), same_bits))
        << i;
    EXPECT_EQ(rest.totals.misfit, whole.totals.misfit);
    EXPECT_EQ(rest.totals.energy, whole.totals.energy);
    EXPECT_EQ(rest.totals.method, whole.totals.method);
    if (i + 1 < count) {
      for (const auto& [name, values] : whole.states.back()) {
        EXPECT_TRUE(same_bits(rest.states.back().at(name), values)) << name << ", from " << i;
      }
    }
  }
  return whole;
}

Problem plain() {
  Problem problem = diffusion_of(formula("x > 0.8"), {0, 0.5, 1});
  problem.time.max_step = 0.05;
  return problem;
}

Problem pulsed(bool follows_peaks) {
  Problem problem = plain();
  problem.regions = {{"cap", region::Where{formula("z > 0.7")}},
                     {"base", region::Where{formula("z < -0.7")}}};
  problem.conditions = {
      {"cold", fixed, "base", Table{{0, 0.3, 0.4}, {0, -0.5, 0.25}, Interpolation::step}},
      {"pulse", rate, "cap", Table{{0, 0.6, 0.62}, {0, 30, 0}, Interpolation::step}}};
  problem.measured = {{"mean:cap", {0.1, 0.5, 0.77}, {0, 0.1, 0.2}}};
  problem.follows_peaks = follows_peaks;
  if (follows_peaks) {
    problem.thresholds = {{"warm", 0.25}, {"cold", -0.1, true}};
  }
  return problem;
}

TEST(Resuming, GivesTheSameBitsWithEveryMethod) {
  for (const Method method : {Method::chebyshev, Method::rkc, Method::implicit, Method::euler}) {
    for (const Precision precision : {Precision::float64, Precision::float32}) {
      for (Problem problem : {plain(), pulsed(false), pulsed(true)}) {
        SCOPED_TRACE(testing::Message() << name_of(method) << ' ' << name_of(precision) << ' '
                                        << problem.conditions.size() << problem.follows_peaks);
        if (method == Method::euler) {
          problem.time.step = 4e-5;
        }
        expect_same_ends(problem, {.precision = precision, .method = method, .tolerance = 1e-2});
      }
    }
  }
}

TEST(Resuming, GivesTheSameBitsWithFormulasOfTimeAndTemperature) {
  Problem problem = pulsed(true);
  problem.material = Material::diffusive(formula("1 + T^2"));
  problem.conditions.push_back({"decay", rate, "all", formula("-T * (2 + sin(9 * t))")});
  expect_same_ends(problem, {.method = Method::rkc, .tolerance = 1e-2});
  problem.time.step = 5e-4;
  expect_same_ends(problem, {.method = Method::euler}, 20);
}

TEST(Resuming, GivesTheSameBitsWhereTheMultigridRemembersOlderConductances) {
  Problem problem = pulsed(false);
  problem.material = Material::diffusive(formula("3000 * exp(T)"));
  problem.time.max_step = 8e-4;
  expect_same_ends(problem, {.method = Method::implicit});
}

TEST(Resuming, GivesTheSameBitsAcrossAHandOver) {
  Problem problem = pulsed(false);
  problem.material = Material::diffusive(Table{{0, 0.45}, {1, 1e9}, Interpolation::step});
  Saver whole = expect_same_ends(problem, {.tolerance = 1e-2});
  EXPECT_EQ(whole.plan.method, Method::chebyshev);
  EXPECT_EQ(whole.totals.method, Method::implicit);

  problem.conditions.push_back({"decay", rate, "all", formula("-T")});
  whole = expect_same_ends(problem, {.tolerance = 1e-2}, 1);
  EXPECT_EQ(whole.plan.method, Method::rkc);
  EXPECT_EQ(whole.totals.method, Method::implicit);
}

TEST(Resuming, KeepsTheFirstMethodWhereALaterEndWouldChooseAnother) {
  const Surface surface = rough_sphere(2, 7);
  Problem problem = diffusion_of(formula("x"), {0, 1e5});
  const Saver first = run_from(nullptr, surface, problem, {.tolerance = 1e-2});
  for (int frame = 1; frame <= 200; ++frame) {
    problem.time.frame_times.push_back(1e5 + frame);
  }
  EXPECT_EQ(first.plan.method, Method::implicit);
  EXPECT_EQ(simulate(surface, problem, {.tolerance = 1e-2}).plan.method, Method::chebyshev);
  const Saver rest = run_from(&first.states.back(), surface, problem, {.tolerance = 1e-2});
  EXPECT_EQ(rest.plan.method, Method::implicit);
  EXPECT_EQ(rest.frames.front(), first.frames.back());
}

TEST(Resuming, RefusesTheStateOfAnotherMesh) {
  const Saver first = run_from(nullptr, rough_sphere(2, 7), plain(), {});
  EXPECT_TRUE(refuses([&] { run_from(&first.states.back(), rough_sphere(2, 8), plain(), {}); },
                      {"another mesh"}));
}

TEST(Resuming, KeepsSpeciesEnthalpyAndControls) {
  for (const auto& [name, problem] : model_problems()) {
    SCOPED_TRACE(name);
    expect_same_ends(problem, {.method = Method::rkc, .tolerance = 1e-3});
    // Where a conductivity varies, implicit steps seldom pause. Across a gate, they are many.
    if (!problem.material.has_enthalpy() && name != "gated") {
      expect_same_ends(problem, {.method = Method::implicit, .tolerance = 1e-3});
    }
  }
}

}  // namespace
}  // namespace surfheat
