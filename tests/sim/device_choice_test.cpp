#include "sim/device_choice.hpp"

#include <gtest/gtest.h>

#include "core/call_scope.hpp"
#include "kernels/bulk/lists.hpp"
#include "sim/assembly/formula_samples.hpp"
#include "sim/assembly/node_sums.hpp"
#include "tests/sim/runs.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/fields.hpp"

namespace surfheat::test {
namespace {

struct Notes final : Notices {
  void note(const std::string& message) override { text += message + "\n"; }

  std::string text;
};

/// Whether "auto" has tried a GPU, be there one or not.
bool wants_gpu(PendingDevice& device) {
  Notes notes;
  device.tell_choice(notes);
  return notes.text.find("would not end this job sooner") == std::string::npos;
}

TEST(DeviceChoice, AutoTriesAGpuOnlyForWorkThatItWouldEndSooner) {
  const CallScope scope(16);
  PendingDevice small(BackendChoice::automatic);
  small.expect(run_cost(2000, {20'000, true}));
  EXPECT_FALSE(wants_gpu(small));
  PendingDevice large(BackendChoice::automatic);
  large.expect(run_cost(4e6, {}));
  EXPECT_TRUE(wants_gpu(large));
  PendingDevice told(BackendChoice::cpu);
  told.expect(run_cost(4e6, {}));
  EXPECT_EQ(told.wait().kind(), "cpu");
  EXPECT_FALSE(told.give_up_gpu("it is full"));
}

TEST(DeviceChoice, ManyMiddlingRunsAddUpToAGpu) {
  if (has_started_gpu()) {
    GTEST_SKIP() << "an earlier test has paid for the start";
  }
  const WorkCost each{.on_cpu = 0.06, .on_gpu = 0.01};
  PendingDevice device(BackendChoice::automatic);
  device.expect(each);
  EXPECT_FALSE(wants_gpu(device));
  for (int run = 0; run < 10; ++run) {
    device.note_on_cpu(each);
  }
  device.expect(each);
  EXPECT_TRUE(wants_gpu(device));
}

/// Two materials, a fixed cap and a load on part of a sphere of 41,000 vertices.
Problem mixed_problem() {
  Problem problem = diffusion_of(formula("x + (y > 0.2)"), {0, 0.002});
  problem.regions = {{"cap", region::Where{formula("z > 0.8")}},
                     {"side", region::Where{formula("x > 0.5")}}};
  problem.material.layers.push_back({.region = "side", .conduction = Value(0.1)});
  problem.conditions = {{"cap", ConditionType::fixed, "cap", 2},
                        {"load", ConditionType::rate, "side", 30}};
  return problem;
}

void expect_samples_of_a_parabola(Processor processor) {
  const TriangleMesh mesh = rough_sphere(3, 1).mesh;
  const FormulaSamples samples = sample_formula(processor, PlacedMesh(processor, mesh).view(),
                                                formula("x * x - 2 * z").code());
  for (Index i = 0; i < mesh.vertex_count(); ++i) {
    ASSERT_NEAR(samples.at_vertices[i], std::pow(mesh.points[i].x, 2) - 2 * mesh.points[i].z,
                1e-15);
  }
  // The square of the mean, less the mean of the squares.
  for (Index i = 0; i < mesh.triangle_count(); ++i) {
    const auto [a, b, c] = mesh.corners(i);
    ASSERT_NEAR(samples.bulges[i],
                -(std::pow(a.x - b.x, 2) + std::pow(b.x - c.x, 2) + std::pow(c.x - a.x, 2)) / 9,
                1e-8);
  }
}

TEST(FormulaSamples, OfAParabolaSagByItsVariance) {
  expect_samples_of_a_parabola({});
}

/// Node i has i + 1 of area, and its row counts from the other end.
void expect_sums_of_a_series(Processor processor) {
  constexpr Index nodes = 10'000;
  const Mirrored<double> series = tabulate(nodes, [](Index i) { return i + 1.0; });
  const RowOrder order(tabulate(nodes, [](Index row) { return nodes - 1 - row; }));
  const auto up_to = [](double last) { return last * (last + 1) / 2; };
  EXPECT_EQ(sum_of(processor, series), up_to(nodes));
  EXPECT_EQ(extremes_of(processor, series).highest, nodes);
  EXPECT_EQ(heat_of(processor, series, series), up_to(nodes) * (2 * nodes + 1) / 3);
  const Mirrored<double> stored = stored_by_row(processor, series, order, StoredScale{1, 2});
  EXPECT_EQ(stored[0], (nodes - 1) / 2.0);
  // That leaves node i at i / 2, and so (i + 1) / 2 from this mean.
  EXPECT_EQ(heat_beside(processor, series, order, stored, -0.5),
            up_to(nodes) * (2 * nodes + 1) / 6);
  const Parts parts{3, tabulate(nodes, [](Index i) { return i < 9001 ? 2 : i % 2; })};
  EXPECT_NEAR(largest_share(processor, series, parts), up_to(9001) / up_to(nodes), 1e-14);
}

TEST(NodeSums, AreThoseOfASeries) {
  expect_sums_of_a_series({});
}

using AssemblyOnGpu = OnGpu;

TEST_F(AssemblyOnGpu, SumsASeriesAndRoundsAsTheCpuDoes) {
  expect_sums_of_a_series(gpu().processor());
  for (const Index count : {1, 33, 4096, 4097, 100'001}) {
    const Mirrored<double> values = random_values(count, 4);
    EXPECT_EQ(sum_of(gpu().processor(), values), sum_of(Processor{}, values)) << count;
  }
}

TEST_F(AssemblyOnGpu, SamplesAFormula) {
  expect_samples_of_a_parabola(gpu().processor());
}

TEST_F(AssemblyOnGpu, GivesTheCpusWeightsAndEstimates) {
  const Surface sphere = rough_sphere(6, 1);
  Problem steady = mixed_problem();
  steady.time = {.frame_times = {0}, .steady = true};
  // A spot between the vertices, and noise that is a map.
  const Problem spot =
      diffusion_of(formula("exp(-((x - 0.6)^2 + (y - 0.8)^2 + z^2) / 1e-4)"), {0, 0.002});
  Problem noise = spot;
  noise.initial = {{VertexValues{random_values(sphere.mesh.vertex_count(), 1)}}};
  for (const Problem& problem : {mixed_problem(), steady, spot, noise}) {
    const Outcome on_cpu = simulate(sphere, problem);
    const Outcome on_gpu = simulate(sphere, problem, {}, gpu());
    EXPECT_TRUE(on_gpu.vertex_area == on_cpu.vertex_area);
    EXPECT_TRUE(on_gpu.heat_capacity == on_cpu.heat_capacity);
    EXPECT_LT(max_difference(on_gpu.frames.back(), on_cpu.frames.back()), 1e-8);
    const double share = on_cpu.totals.mesh_error.share;
    EXPECT_NEAR(on_gpu.totals.mesh_error.share, share, 1e-4 * share);
  }
}

TEST_F(AssemblyOnGpu, IsLeftToTheHostWhereOnlyTheRunFits) {
  const Surface sphere = rough_sphere(8, 1);
  const Problem problem = diffusion_of(formula("z"), {0, 1e-5});
  const SolverSettings settings{.precision = Precision::float32};
  const Outcome roomy = simulate(sphere, problem, settings, gpu());

  constexpr std::size_t bytes_a_vertex = 230;
  const GpuBlock taken(*gpu().processor().gpu,
                       gpu().free_memory().value() - bytes_a_vertex * sphere.mesh.points.size());
  Notes notes;
  PhaseClock clock;
  const Domain domain(sphere, problem, std::nullopt, notes);
  Simulation simulation(domain, problem, settings, gpu(), notes, clock);
  Outcome cramped;
  simulation.run(cramped);
  EXPECT_NE(notes.text.find("so the host does it"), std::string::npos) << notes.text;
  EXPECT_TRUE(cramped.frames.back() == roomy.frames.back());
}

TEST_F(AssemblyOnGpu, IsLeftThereOnlyWhileTheRunHasRoom) {
  const Surface sphere = rough_sphere(8, 1);
  const Problem problem = diffusion_of(formula("z"), {0, 1e-5});
  const auto stays = [&] {
    Notes notes;
    PhaseClock clock;
    const Domain domain(sphere, problem, std::nullopt, notes);
    const AssembledProblem made = assemble_problem(domain, problem, {}, gpu(), notes, clock, {});
    EXPECT_EQ(notes.text, "");
    return made.fields.front().assembly.error_model.cells.is_on_gpu();
  };
  EXPECT_TRUE(stays());
  constexpr std::size_t bytes_a_vertex = 650;
  const GpuBlock taken(*gpu().processor().gpu,
                       gpu().free_memory().value() - bytes_a_vertex * sphere.mesh.points.size());
  EXPECT_FALSE(stays());
}

}  // namespace
}  // namespace surfheat::test
