#include <algorithm>

#include "bench/csr_matrix.hpp"
#include "bench/jobs/best_steps.hpp"
#include "bench/jobs/job_list.hpp"
#include "bench/rows.hpp"
#include "mesh/repair/intrinsic_delaunay.hpp"
#include "sim/simulation.hpp"

namespace surfheat::bench {
namespace {

std::vector<double> start_of(const Job& job, const TriangleMesh& mesh) {
  const auto initial = std::get<Expression>(problem_of(job).initial.front().temperature.source);
  std::vector<double> start(mesh.points.size());
  std::ranges::transform(mesh.points, start.begin(),
                         [&](const Vec3& point) { return initial({.position = point}); });
  return start;
}

ScriptedJob scripted(const Job& job, const TriangleMesh& mesh, const RowOrder& order) {
  ScriptedJob script{job.model, as_csr(delaunay_operator(mesh), {}, order)};
  for (double& value : script.matrix.values) {
    value *= diffusivities_of(job.model).of_matrix;
  }
  for (int axis = 0; axis < 3; ++axis) {
    for (const Index vertex : order.vertex_of_row) {
      script.places.push_back(mesh.points[vertex][axis]);
    }
  }
  script.start = order.to_rows(start_of(job, mesh));
  return script;
}

struct KeptFrames final : Observer {
  void on_frame(const Frame& frame) override { frames.push_back(frame.temperature()); }

  std::vector<std::vector<double>> frames;
};

/// As `surfheat run` does, but with the start and the loads taken at the vertices, so that it
/// solves the baseline's very equations. Its time is that of the steps.
Timing simulate(const Job& job, const Surface& surface, const Device& device, const RowOrder& order,
                Frames& frames) {
  constexpr double join_nothing = -1;
  Problem problem = problem_of(job);
  problem.initial = {{VertexValues{start_of(job, surface.mesh)}}};
  Notices unheard;
  KeptFrames observer;
  PhaseClock clock;
  clock.enter("domain");
  const Domain domain(surface, problem, join_nothing, unheard);
  Simulation simulation(domain, problem, {.mesh_tolerance = HUGE_VAL}, device, unheard, clock);
  simulation.run(observer);
  for (int frame = 0; frame < job_frames; ++frame) {
    frames[frame] = order.to_rows(observer.frames.at(frame + 1));
  }
  const WorkCounts& counts = simulation.totals().counts;
  const PhaseClock::Seconds& phases = clock.seconds();
  return {"surfheat " + device.kind(),
          std::ranges::find(phases, "step", &PhaseClock::Seconds::value_type::first)->second,
          phases,
          {{"steps", static_cast<double>(counts.steps)},
           {"stages", static_cast<double>(counts.stages)},
           {"iterations", static_cast<double>(counts.iterations)}}};
}

std::unique_ptr<FixedStepper> stepper_on([[maybe_unused]] const Device& device,
                                         const ScriptedJob& job) {
#ifdef SURFHEAT_HAS_CUDA
  if (device.kind() == "cuda") {
    return cuda_stepper(job);
  }
#endif
  return cpu_stepper(job);
}

Result compare(const Job& job, double vertices, Workbench& bench) {
  const Specimen specimen = surface_for(job, vertices, bench.surfaces);
  const RowOrder order = octree_order(specimen.surface.mesh);
  const ScriptedJob script = scripted(job, specimen.surface.mesh, order);
  const Device& first = *bench.devices.front();
  const std::unique_ptr<FixedStepper> stepper = stepper_on(first, script);
  const Diffusivities diffusivities = diffusivities_of(job.model);
  const BestSteps best =
      find_best_steps(script, job.end, diffusivities.greatest / diffusivities.of_matrix, *stepper);
  const double to_beat = stepper->seconds_for(best.steps);

  Result result{job.name, specimen.name, specimen.surface.mesh.vertex_count()};
  const auto steps = static_cast<double>(best.steps.count);
  result.timings.push_back({best.method + " " + first.kind(),
                            to_beat,
                            {},
                            {{"steps", steps},
                             {"stages", steps * static_cast<double>(best.steps.stages.size())},
                             {"error", best.error}}});
  for (const auto& device : bench.devices) {
    const bool is_gpu = device->kind() == "cuda";
    Frames frames;
    std::vector<Timing> runs(is_gpu ? 3 : 1);
    std::ranges::generate(runs,
                          [&] { return simulate(job, specimen.surface, *device, order, frames); });
    Timing timing = median_of(runs);
    result.checks.push_back(Bound::at_most("error of " + timing.implementation,
                                           best.exact.error_of(frames), job_tolerance));
    if (device.get() == &first) {
      timing.figures.emplace(timing.figures.begin(), "speed-up", to_beat / timing.seconds);
    }
    if (is_gpu && vertices == 0 && job.speed_up > 0) {
      result.targets.push_back(
          Bound::at_least("speed-up over " + best.method, to_beat / timing.seconds, job.speed_up));
    }
    if (is_gpu && vertices == 0 && job.seconds > 0) {
      result.targets.push_back(Bound::at_most("seconds of stepping", timing.seconds, job.seconds));
    }
    result.timings.push_back(timing);
  }
  return result;
}

}  // namespace

void run_jobs_row(Workbench& bench) {
  const Options& options = bench.options;
  for (const double vertices : options.vertices.empty() ? std::vector{0.0} : options.vertices) {
    for (const Job& job : all_jobs()) {
      if (!options.jobs.empty() && std::ranges::count(options.jobs, job.name) == 0) {
        continue;
      }
      if (bench.devices.front()->kind() != "cuda" && vertices == 0 &&
          job.surface != JobSurface::small_sheet) {
        bench.report.add({.work = job.name,
                          .skipped = "without a GPU, its baseline takes hours; give --vertices"});
      } else {
        bench.report.add(compare(job, vertices, bench));
      }
    }
  }
}

}  // namespace surfheat::bench
