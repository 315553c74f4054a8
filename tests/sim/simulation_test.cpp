#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "core/call_scope.hpp"
#include "mesh/mask/extraction.hpp"
#include "mesh/mask/phantoms.hpp"
#include "mesh/measures.hpp"
#include "mesh/shapes.hpp"
#include "tests/sim/runs.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/fields.hpp"
#include "tests/support/messages.hpp"
#include "tests/support/solids.hpp"

namespace surfheat {
namespace {

using namespace test;
using Values = std::vector<double>;

double weighted_product(const Values& weights, const Values& a, const Values& b) {
  double sum = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    sum += weights[i] * a[i] * b[i];
  }
  return sum;
}

Surface surface_of(const Image& image) {
  Notices quiet;
  Surface surface = extract_surface(select_voxels(image, {}, quiet), {});
  surface.unit = image.unit;
  return surface;
}

class Diffusing : public OnEachPath {};
INSTANTIATE_ON_EACH_PATH(Diffusing);

TEST_P(Diffusing, ErrorAgainstSphericalHarmonicsFallsAtSecondOrder) {
  constexpr double time = 0.05;
  for (const auto& [degree, harmonic] :
       {std::pair{1, "z"}, {2, "x * y"}, {3, "z * (5 * z^2 - 3)"}}) {
    Values errors;
    for (const int subdivisions : {3, 4, 5}) {
      const Outcome run =
          simulate(in_metres(make_sphere(subdivisions)), diffusion_of(formula(harmonic), {0, time}),
                   {.kernel = kernel(), .tolerance = 1e-10}, device());
      const double decay = std::exp(-degree * (degree + 1) * time);
      Values error(run.frames[0].size());
      std::ranges::transform(run.frames[0], run.frames[1], error.begin(),
                             [&](double first, double last) { return last - decay * first; });
      errors.push_back(std::sqrt(weighted_product(run.vertex_area, error, error)));
    }
    EXPECT_NEAR(std::log2(errors[0] / errors[1]), 2, 0.15) << harmonic;
    EXPECT_NEAR(std::log2(errors[1] / errors[2]), 2, 0.15) << harmonic;
  }
}

TEST_P(Diffusing, HeightOnAnObliqueLeftHandedBallMaskDecaysAtTwoDOverRSquared) {
  const Vec3 i_axis = Vec3{2, 2, 1} / 3;
  const Vec3 j_axis = Vec3{-2, 1, 2} / 3;
  const ImageGrid grid{{48, 48, 48}, {-30, 12, 100}, {i_axis, j_axis, -cross(i_axis, j_axis)}};
  const Vec3 centre = grid.position({23.3, 23.6, 24.1});
  const Surface ball = surface_of(test::make_ball_phantom(grid, centre, 20));
  EXPECT_LT(norm(test::enclosed_volume(ball.mesh).centroid - centre), 0.05);

  Problem problem = diffusion_of(formula("z - " + std::to_string(centre.z)), {0, 1000});
  problem.material = Material::diffusive(1.4e-7);
  const Outcome run = simulate(ball, problem, {.kernel = kernel()}, device());
  const double left = weighted_product(run.vertex_area, run.frames[0], run.frames[1]) /
                      weighted_product(run.vertex_area, run.frames[0], run.frames[0]);
  EXPECT_NEAR(-std::log(left) / 1000 / (2 * 1.4e-7 / (0.02 * 0.02)), 1, 0.005);
}

TEST_P(Diffusing, ProbesInterpolateAtTheNearestSurfacePoint) {
  Problem problem = diffusion_of(formula("3 * x - y"), {0, 50});
  problem.probes = {{"above", {0.337, 0.621, 0.1}}, {"beside", {5, 0.43, 0}, 10.0}};
  const Outcome run =
      simulate(in_metres(make_rectangle(2, 1, 20, 10)), problem, {.kernel = kernel()}, device());
  EXPECT_NEAR(run.column("probe:above")[0], 3 * 0.337 - 0.621, 1e-14);
  EXPECT_NEAR(run.column("probe:beside")[0], 3 * 2 - 0.43, 1e-14);
  EXPECT_NEAR(run.column("probe:above")[1], 2.5, 7e-4) << "the mean, to 1e-4 of the span";
}

using GpuSimulation = OnGpu;

TEST_F(GpuSimulation, AgreesWithTheCpuOnTheOrganPhantom) {
  const Surface organ = surface_of(make_organ_phantom());
  Problem problem = diffusion_of(formula("37 + (z > 20)"), {0, 10, 100});
  problem.material = Material::diffusive(1e-6);
  const Outcome on_cpu = simulate(organ, problem);
  const Outcome on_gpu = simulate(organ, problem, {}, gpu());
  EXPECT_LT(max_difference(on_gpu.frames[2], on_cpu.frames[2]), 1e-10);
  EXPECT_LT(max_difference(on_gpu.history[2], on_cpu.history[2]), 1e-10);
}

TEST(Simulation, GivesTheSameAnswerOnAnyNumberOfThreads) {
  const auto run_with = [](int threads) {
    const CallScope scope(threads);
    return simulate(rough_sphere(5, 1), diffusion_of(formula("x > 0.3"), {0, 0.01}));
  };
  const Outcome serial = run_with(1);
  const Outcome threaded = run_with(5);
  EXPECT_EQ(max_difference(threaded.frames[1], serial.frames[1]), 0);
  EXPECT_EQ(threaded.history, serial.history);
}

TEST(Simulation, AnswersInTheUsersVertexOrderWithNanAtUnusedVertices) {
  const Surface plain = rough_sphere(3, 1);
  const Index count = plain.mesh.vertex_count();
  std::vector<Index> place(count + 1);
  std::iota(place.begin(), place.end(), 0);
  std::ranges::shuffle(place, std::mt19937(1));
  Surface shuffled = plain;
  shuffled.mesh.points.assign(count + 1, {7, 7, 7});
  for (Index vertex = 0; vertex < count; ++vertex) {
    shuffled.mesh.points[place[vertex]] = plain.mesh.points[vertex];
  }
  for (Triangle& triangle : shuffled.mesh.triangles) {
    triangle = {place[triangle[0]], place[triangle[1]], place[triangle[2]]};
  }

  const Problem problem = diffusion_of(formula("x + 2 * y * z"), {0, 0.1});
  const Outcome expected = simulate(plain, problem, {.tolerance = 1e-12});
  const Outcome run = simulate(shuffled, problem, {.tolerance = 1e-12});
  for (Index vertex = 0; vertex < count; ++vertex) {
    const Vec3& point = plain.mesh.points[vertex];
    ASSERT_NEAR(run.frames[0][place[vertex]], point.x + 2 * point.y * point.z, 1e-15);
    ASSERT_NEAR(run.frames[1][place[vertex]], expected.frames[1][vertex], 1e-11);
  }
  EXPECT_TRUE(std::isnan(run.frames[1][place[count]]));
  EXPECT_EQ(run.vertex_area[place[count]], 0);
}

TEST(Simulation, AWallInMillimetresHasItsSiCapacityMassAndDecayRate) {
  Surface strip{.mesh = make_rectangle(100, 4, 200, 8), .unit = LengthUnit::mm};
  Problem problem = diffusion_of(formula("20 + cos(pi * x / 100)"), {0, 60});
  problem.material = Material::wall(50.0, 8000, 500, 0.002);
  const Outcome run = simulate(strip, problem);

  EXPECT_NEAR(run.plan.area, 400, 1e-10);
  EXPECT_NEAR(run.plan.thickness.value().lowest, 2, 1e-14);
  EXPECT_NEAR(run.plan.mass.value(), 8000 * 0.002 * 4e-4, 1e-15);
  const double capacity = 8000 * 500 * 0.002 * 4e-4;
  EXPECT_NEAR(std::reduce(run.heat_capacity.begin(), run.heat_capacity.end()), capacity, 1e-12);
  EXPECT_NEAR(run.column("energy")[1], 20 * capacity, 1e-9);
  EXPECT_NEAR(run.column("mean")[1], 20, 1e-9);
  const double rate = 50.0 / (8000 * 500) * std::pow(std::numbers::pi / 0.1, 2);
  EXPECT_NEAR(run.column("max")[1] - 20, std::exp(-rate * 60), 2e-4);
}

TEST(Simulation, Float32HoldsQuantitiesOfAnyMagnitude) {
  const Surface sphere = rough_sphere(2, 1);
  const Outcome unit = simulate(sphere, diffusion_of(formula("z"), {0, 0.3}));
  for (const auto& [text, scale] : {std::pair{"1e-60 * z", 1e-60}, {"1e60 * z", 1e60}}) {
    const Outcome run =
        simulate(sphere, diffusion_of(formula(text), {0, 0.3}), {.precision = Precision::float32});
    EXPECT_NEAR(run.column("max")[1] / scale, unit.column("max")[1], 2e-4);
  }
}

TEST(Simulation, AUniformFieldStaysExactlyAsItIs) {
  const Outcome run = simulate(rough_sphere(2, 1), diffusion_of(Expression(36.6), {0, 1}));
  EXPECT_EQ(run.frames[1], Values(162, 36.6));
  EXPECT_EQ(run.totals.energy_balance_error, 0);
}

TEST(Simulation, RefusesWhatDoesNotFitTheGeometry) {
  Surface plate = in_metres(make_rectangle(1, 1, 10, 10));
  plate.point_arrays = {{"thickness", Values(121)}, {"normals", Values(363), 3}};
  const auto starting_from = [&](const Value& initial) {
    return [&plate, initial] { simulate(plate, diffusion_of(initial, {0, 1})); };
  };
  EXPECT_TRUE(refuses(starting_from(formula("log(x - 0.5)")), {"initial.temperature", "NaN at"}));
  EXPECT_TRUE(refuses(starting_from(ArrayName{"thicknes"}), {"Did you mean \"thickness\""}));
  EXPECT_TRUE(refuses(starting_from(ArrayName{"normals"}), {"normals", "has 3"}));
  EXPECT_TRUE(refuses(starting_from(VertexValues{{1, 2}}), {"2 values", "121 vertices"}));

  Problem problem = diffusion_of(Expression(0), {0, 1});
  problem.probes = {{"on", {0.5, 0.5, 0}}, {"off", {-0.5, -0.5, 0}}};
  EXPECT_TRUE(
      refuses([&] { simulate(plate, problem); }, {"probes.1.point", "off", "0.7071", "RAS"}));
}

}  // namespace
}  // namespace surfheat
