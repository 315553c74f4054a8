#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "bench/csr_matrix.hpp"
#include "bench/jobs/best_steps.hpp"
#include "bench/jobs/job_run.hpp"
#include "bench/rows.hpp"
#include "mesh/repair/intrinsic_delaunay.hpp"
#include "sim/assembly/conduction.hpp"
#include "sim/assembly/triangulator.hpp"

namespace surfheat::bench {
namespace {

/// surfheat's own, by unknown and in mm^2/s: its weights are from the Delaunay triangulation in
/// the fibres' metric, and its areas from the plain one.
CotangentOperator fibre_operator(const Domain& domain, const Material& material) {
  const TriangleMesh& mesh = domain.mesh();
  const TriangleMaterials materials = assign_materials(domain, material);
  const ConstrainedEdges borders(domain, material, materials);
  const std::vector<std::array<double, 3>> lengths = isotropic_lengths(mesh, materials);
  FlipRules rules{.lengths = lengths, .is_border = std::cref(borders)};
  Triangulator triangulator(domain, {});
  CotangentOperator fibres{
      assemble_conductances(*triangulator.cells(Triangulator::Use::conduction, rules, borders),
                            materials, BoolArray(mesh.points.size()))};
  rules.lengths = {};
  const auto cells = triangulator.cells(Triangulator::Use::loads, rules, borders);
  fibres.area = cells->lumped([](Index /*triangle*/) { return 1e-6; }, true).to_vector();
  return fibres;
}

ScriptedJob scripted(const Job& job, const JobRun& run) {
  const TriangleMesh& mesh = run.domain.surface().mesh;
  ScriptedJob script{
      job.model, job.model == Model::mitchell_schaeffer
                     ? as_csr(fibre_operator(run.domain, run.problem.species.front().material), {},
                              run.unknown_order)
                     : as_csr(delaunay_operator(mesh), {}, run.order)};
  for (double& value : script.matrix.values) {
    value *= diffusivities_of(job.model).of_matrix;
  }
  for (int axis = 0; axis < 3; ++axis) {
    for (const Index vertex : run.order.vertex_of_row) {
      script.places.push_back(mesh.points[vertex][axis]);
    }
  }
  script.start = run.start;
  return script;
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

Timing simulate(const JobRun& run, const Device& device, Frames& frames) {
  std::vector<std::vector<double>> kept;
  Timing timing = run.simulate(device, run.field_names(), kept);
  std::ranges::move(kept, frames.begin());
  return timing;
}

/// A pattern magnifies errors, and a wave forgives them. So as the baseline is given its best step,
/// surfheat is given the loosest tolerance that meets the error. The default's figures stay beside.
void match_error(JobRun& run, const Device& device, const ExactFrames& exact, Timing& timing,
                 Frames& frames) {
  const Figures by_default{{"default seconds", timing.seconds},
                           {"default error", exact.error_of(frames)}};
  for (const double tolerance : {1e-3, 5e-4, 2e-4, 1e-4, 5e-5, 2e-5, 1e-5, 5e-6}) {
    run.settings.tolerance = tolerance;
    timing = simulate(run, device, frames);
    if (exact.error_of(frames) <= job_tolerance) {
      break;
    }
  }
  timing.figures.emplace_back("tolerance", run.settings.tolerance);
  timing.figures.insert(timing.figures.end(), by_default.begin(), by_default.end());
}

/// `result` has surfheat's time on each device, in the order of `frames`.
void add_baselines(const Job& job, JobRun& run, Workbench& bench, bool has_targets,
                   std::vector<Frames>& frames, Result& result) {
  const Device& device = *bench.devices.front();
  const ScriptedJob script = scripted(job, run);
  const std::unique_ptr<FixedStepper> stepper = stepper_on(device, script);
  const Diffusivities diffusivities = diffusivities_of(job.model);
  const BestSteps best = find_best_steps(script, run.problem.time.frame_times.back(),
                                         diffusivities.greatest / diffusivities.of_matrix,
                                         diffusivities.load_decay, *stepper);
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (has_species(job.model)) {
      match_error(run, *bench.devices[i], best.exact, result.timings[i], frames[i]);
      run.settings.tolerance = SolverSettings().tolerance;
    }
    result.checks.push_back(Bound::at_most("error of " + result.timings[i].implementation,
                                           best.exact.error_of(frames[i]), job_tolerance));
  }
  const double seconds = result.timings.front().seconds;
  for (const MethodSteps& each : best.methods) {
    const Figures ways = stepper->seconds_for(each.steps);
    const double to_beat = std::ranges::min(ways, {}, &Figures::value_type::second).second;
    result.timings.push_back(
        {each.method + " " + device.kind(),
         to_beat,
         ways.size() > 1 ? ways : Figures(),
         {{"steps", each.steps.count}, {"stages", each.work()}, {"error", each.error}}});
    result.timings.front().figures.emplace_back(
        &each == &best.methods.front() ? "speed-up" : "over " + each.method, to_beat / seconds);
    if (has_targets && job.speed_up > 0) {
      result.targets.push_back(
          Bound::at_least("speed-up over " + each.method, to_beat / seconds, job.speed_up));
    }
  }
}

Result compare(const Job& job, double vertices, Workbench& bench) {
  const Specimen specimen = surface_for(job, vertices, bench.surfaces);
  JobRun run(job, specimen.surface);
  Result result{job.name, specimen.name, specimen.surface.mesh.vertex_count()};
  std::vector<Frames> frames;
  for (const auto& device : bench.devices) {
    const Timing& timing =
        result.timings.emplace_back(simulate(run, *device, frames.emplace_back()));
    fmt::print(stderr, "    {}: {} took {:.3g} s\n", job.name, timing.implementation,
               timing.seconds);
  }
  const Device& first = *bench.devices.front();
  const double seconds = result.timings.front().seconds;
  const bool has_targets = first.kind() == "cuda" && vertices == 0;
  if (has_targets && job.seconds > 0) {
    result.targets.push_back(Bound::at_most("seconds of stepping", seconds, job.seconds));
  }
  if (!job.plain.empty()) {
    Frames unchecked;
    Timing plain = simulate(JobRun(job_named(job.plain), specimen.surface), first, unchecked);
    plain.implementation += ", " + job.plain;
    result.timings.push_back(plain);
    if (has_targets) {
      result.targets.push_back(
          Bound::at_most("time over that of " + job.plain, seconds / plain.seconds, 3));
    }
  }
  if (!bench.options.alone) {
    add_baselines(job, run, bench, has_targets, frames, result);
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
      if (bench.devices.front()->kind() != "cuda" && vertices == 0 && !options.alone &&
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
