// Radiation between faces: what set-ups share, and that a GPU agrees. tests/app has the closed
// forms.

#include <algorithm>

#include "mesh/shapes.hpp"
#include "sim/adaptation/working_mesh.hpp"
#include "sim/radiation/scene.hpp"
#include "sim/setup_memory.hpp"
#include "tests/sim/runs.hpp"
#include "tests/support/devices.hpp"

namespace surfheat {
namespace {

/// A sixty-fourth of the usual rays.
constexpr double few_rays = 0.08;

/// Two plates that face each other, askew.
Surface facing_plates() {
  TriangleMesh mesh = make_rectangle(1, 1, 6, 6);
  const TriangleMesh other = mesh;
  for (const Vec3& point : other.points) {
    mesh.points.push_back({0.3 + 0.6 * point.x, point.y, 0.2 + 0.3 * point.x});
  }
  for (const auto& [a, b, c] : other.triangles) {
    mesh.triangles.push_back(
        {a + other.vertex_count(), b + other.vertex_count(), c + other.vertex_count()});
  }
  return test::in_metres(std::move(mesh));
}

Problem sunlit_problem(const Value& emissivity, bool is_steady) {
  const Value turning = is_steady ? Value(0.4) : Value(test::formula("0.4 - t/100"));
  return {.temperature_unit = TemperatureUnit::kelvin,
          .material = Material::wall(20.0, 2700.0, 900.0, 1e-3),
          .initial = {{test::formula("300 + 200*z")}},
          .conditions = {{.name = "glow",
                          .type = ConditionType::radiation,
                          .value = emissivity,
                          .ambient = 100.0,
                          .sides = 2},
                         {.name = "sun",
                          .type = ConditionType::sunlight,
                          .value = 0.6,
                          .sun = Sun{1000.0, {turning, 0.2, 1.0}},
                          .takes_any_side = true}},
          .time = {.frame_times = is_steady ? std::vector{0.0} : std::vector{0.0, 30.0},
                   .steady = is_steady}};
}

TEST(Scene, CastsItsRaysOnceForAllEmissivitiesAndMeshes) {
  Surface surface = facing_plates();
  SetupMemory memory;
  const std::unique_ptr<Device> cpu = open_cpu();
  const auto rays_after = [&](double emissivity, double edge) {
    Notices unheard;
    PhaseClock clock;
    const Problem problem = sunlit_problem(emissivity, true);
    WorkingMesh mesh(surface, problem, std::nullopt, 0.01, unheard, &memory);
    mesh.refine(std::vector(surface.mesh.points.size(), edge));
    const Simulation simulation(mesh.domain(), problem, {}, *cpu, unheard, clock,
                                {.sight = {mesh.scene(), cpu.get(), {few_rays}}});
    return memory.scene->rays_cast();
  };
  const std::int64_t first = rays_after(0.3, HUGE_VAL);
  const std::shared_ptr<Scene> scene = memory.scene;
  EXPECT_GT(first, 0);
  EXPECT_EQ(rays_after(0.9, 0.1), first);
  EXPECT_EQ(memory.scene, scene);
}

class RadiationOnGpu : public test::OnGpu {
 protected:
  static std::vector<double> last_frame(const Problem& problem, const SolverSettings& settings,
                                        const Device& device) {
    const Surface surface = facing_plates();
    Notices unheard;
    PhaseClock clock;
    const Domain domain(surface, problem, std::nullopt, unheard);
    Simulation simulation(domain, problem, settings, device, unheard, clock,
                          {.sight = {.effort = {few_rays}}});
    test::Outcome outcome;
    simulation.run(outcome);
    return outcome.frames.back();
  }

  void expect_agreement(const Problem& problem, const SolverSettings& settings,
                        double kelvins) const {
    const std::vector<double> wanted = last_frame(problem, settings, *open_cpu());
    const std::vector<double> found = last_frame(problem, settings, gpu());
    ASSERT_GT(std::ranges::max(wanted) - std::ranges::min(wanted), 10);
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      ASSERT_NEAR(found[i], wanted[i], kelvins) << i;
    }
  }
};

TEST_F(RadiationOnGpu, SettlesAsOnTheCpu) {
  expect_agreement(sunlit_problem(0.05, true), {}, 1e-6);
}

TEST_F(RadiationOnGpu, StepsAsOnTheCpu) {
  const Problem problem = sunlit_problem(test::formula("0.2 + T/1000"), false);
  expect_agreement(problem, {.method = Method::rkc, .tolerance = 1e-3}, 1e-6);
  expect_agreement(problem, {.method = Method::implicit, .tolerance = 1e-3}, 1e-4);
  expect_agreement(
      problem, {.precision = Precision::float32, .method = Method::rkc, .tolerance = 1e-3}, 1e-2);
}

}  // namespace
}  // namespace surfheat
