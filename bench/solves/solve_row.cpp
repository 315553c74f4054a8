#include <cmath>
#include <random>

#include "bench/solves/bdf2.hpp"
#include "bench/solves/direct_route.hpp"
#include "bench/solves/operator_function.hpp"
#include "mesh/repair/intrinsic_delaunay.hpp"

namespace surfheat::bench {
namespace {

std::vector<double> random_field(Index size) {
  std::mt19937_64 random(size);
  std::uniform_real_distribution<double> uniform(0, 1);
  std::vector<double> field(size);
  std::ranges::generate(field, [&] { return uniform(random); });
  return field;
}

void compare_on(const Specimen& specimen, Workbench& bench) {
  const TriangleMesh& mesh = specimen.surface.mesh;
  const double duration = 100 * specimen.voxel_width * specimen.voxel_width;
  const std::vector<double> start = random_field(mesh.vertex_count());

  // Untimed: the exact field, and what any count of steps would give, without factorising for it.
  const CotangentOperator cotangent = delaunay_operator(mesh);
  const Reference exact{scale_modes(cotangent, start, duration,
                                    [&](double rate) { return std::exp(-rate * duration); }),
                        std::ranges::max(start) - std::ranges::min(start)};
  const Bdf2 bdf2 = fewest_steps(duration, solve_tolerance, [&](const Bdf2& trial) {
    return exact.error_of(
        scale_modes(cotangent, start, duration, [&](double rate) { return trial.gain(rate); }));
  });

  const DirectRoute route{
      .assemble =
          [&] { return system_matrix(delaunay_operator(mesh), 1, bdf2.stiffness_factor(), {}); },
      .solve = [&](Cholesky& factored) { return bdf2.run(factored, cotangent.area, start); }};
  std::vector<Solution> baselines = time_direct_route(route, bench.options);
  for (Solution& baseline : baselines) {
    baseline.timing.figures.emplace_back("BDF2 steps", bdf2.steps);
  }

  // As a file's or an array's values come to a run.
  Specimen with_start = specimen;
  with_start.surface.point_arrays.push_back({"start", start});
  const Problem problem{.material = unit_diffusivity(specimen),
                        .initial = {{ArrayName{"start"}}},
                        .time = {.frame_times = {0, duration}}};
  compare_with_surfheat(bench, "100 squared voxel widths", with_start, problem,
                        std::move(baselines), exact, {.cuda = 100, .cpu = 5});
}

}  // namespace

void run_solve_row(Workbench& bench) {
  for (const double vertices : bench.surfaces.sizes({1e6})) {
    compare_on(bench.surfaces.with_at_least(vertices), bench);
  }
}

}  // namespace surfheat::bench
