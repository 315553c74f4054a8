// Species, enthalpy and controls by each method and on each processor. tests/app has their closed
// forms.

#include "tests/sim/models.hpp"

#include <algorithm>

#include "tests/sim/runs.hpp"
#include "tests/support/devices.hpp"

namespace surfheat {
namespace {

using namespace test;

/// All the fields are of about size 1. Powers are left out, since they magnify a field's error.
void expect_same_history(const Outcome& run, const Outcome& reference, double tolerance) {
  for (const std::string& name : reference.columns) {
    const std::vector<double> found = run.column(name);
    const std::vector<double> expected = reference.column(name);
    for (std::size_t i = 0; i < found.size() && name.find("power:") == std::string::npos; ++i) {
      EXPECT_NEAR(found[i], expected[i], tolerance * std::max(1.0, std::abs(expected[i]))) << name;
    }
  }
}

TEST(Models, EachMethodMeetsTheToleranceOfAFarCloserRun) {
  const Surface surface = rough_sphere(2, 7);
  for (const auto& [name, problem] : model_problems()) {
    SCOPED_TRACE(name);
    const Outcome close = simulate(surface, problem, {.method = Method::rkc, .tolerance = 1e-7});
    for (const Method method : {Method::rkc, Method::implicit}) {
      const Outcome run = simulate(surface, problem, {.method = method});
      // The spans are up to 3, and a thermostat hands each reading's error on to the next.
      expect_same_history(run, close, problem.controls.empty() ? 3e-4 : 3e-3);
      EXPECT_LT(run.totals.energy_balance_error, 1e-4);
    }
  }
}

using ModelsOnGpu = OnGpu;

// A step that one processor only just accepts, the other may repeat, so they agree to the
// tolerance.
TEST_F(ModelsOnGpu, AgreeWithTheCpu) {
  const Surface surface = rough_sphere(3, 7);
  for (auto [name, problem] : model_problems()) {
    SCOPED_TRACE(name);
    for (const Method method : {Method::rkc, Method::implicit}) {
      const SolverSettings settings{.method = method};
      // On so small a mesh, the many solves of species only wait for the GPU.
      if (method == Method::implicit && !problem.species.empty()) {
        problem.time.frame_times = {0, 0.002};
      }
      const Outcome on_cpu = simulate(surface, problem, settings);
      const Outcome run = simulate(surface, problem, settings, gpu());
      expect_same_history(run, on_cpu, 1e-4);
      for (const auto& [field, values] : on_cpu.last_peaks) {
        const auto agree = [](double a, double b) {
          return std::isnan(a) ? std::isnan(b) : std::abs(a - b) < 1e-3;
        };
        EXPECT_TRUE(field == "peak_time" ||
                    std::ranges::equal(values, run.last_peaks.at(field), agree))
            << field;
      }
    }
  }
}

}  // namespace
}  // namespace surfheat
