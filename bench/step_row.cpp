#include <fmt/core.h>

#include <cmath>
#include <span>

#include "api/inputs/geometry.hpp"
#include "bench/rows.hpp"
#include "bench/step_benchmark.hpp"
#include "mesh/repair/clean_mesh.hpp"
#include "sim/model/solver_settings.hpp"

namespace surfheat::bench {
namespace {

/// Of the implementations whose names start so.
double least_seconds(std::span<const StepTiming> timings, const std::string& name) {
  double least = NAN;
  for (const StepTiming& timing : timings) {
    if (timing.implementation.starts_with(name)) {
      least = std::fmin(least, timing.seconds);
    }
  }
  return least;
}

/// `timings` are of one kind of stage, in one precision.
Result compare(std::span<const StepTiming> timings, const Specimen& specimen,
               const Device& device) {
  const bool on_gpu = device.kind() == "cuda";
  const std::string baseline = on_gpu ? "cuSPARSE CSR" : "Eigen";
  const double to_beat = least_seconds(timings, baseline);
  Result result{.work = fmt::format("{}, {}, {}", device.kind(), timings.front().stage,
                                    name_of(timings.front().precision)),
                .surface = specimen.name,
                .vertices = specimen.surface.mesh.vertex_count()};
  for (const StepTiming& timing : timings) {
    Figures figures{{"speed-up", to_beat / timing.seconds},
                    {"G vertices/s", result.vertices / timing.seconds / 1e9},
                    {"difference", timing.difference}};
    if (timing.bytes > 0) {
      figures.emplace_back("GB/s", timing.bytes / timing.seconds / 1e9);
    }
    if (timing.patches) {
      figures.emplace_back("patches", timing.patches->count);
      figures.emplace_back("stages a pass", timing.patches->depth);
      figures.emplace_back("overlap", timing.patches->overlap);
    }
    result.timings.push_back({timing.implementation, timing.seconds, {}, figures});
  }
  const double at_4m = timings.front().stage.ends_with("convection") ? 4.5 : 5;
  const double on_a_gpu = result.vertices >= 4'000'000 ? at_4m : 4;
  result.targets.push_back(Bound::at_least("speed-up over " + baseline,
                                           to_beat / least_seconds(timings, "surfheat"),
                                           on_gpu ? on_a_gpu : 2));
  return result;
}

void compare_stages_on(const Specimen& specimen, const Device& device, Report& report) {
  const std::vector<StepTiming> timings = time_steps(specimen.surface.mesh, device);
  for (auto first = timings.begin(); first != timings.end();) {
    const auto end = std::find_if(first, timings.end(), [&](const StepTiming& timing) {
      return timing.stage != first->stage || timing.precision != first->precision;
    });
    report.add(compare({first, end}, specimen, device));
    first = end;
  }
}

Specimen specimen_in(const std::filesystem::path& file) {
  Notices unheard;
  const Surface surface = read_geometry({.file = file}, unheard).surface;
  return {file.filename(), {.mesh = clean_mesh(surface, std::nullopt).own_mesh}};
}

}  // namespace

void run_step_row(Workbench& bench) {
  for (const auto& device : bench.devices) {
    if (!bench.options.mesh.empty()) {
      compare_stages_on(specimen_in(bench.options.mesh), *device, bench.report);
      continue;
    }
    for (const double vertices : bench.surfaces.sizes({3e4, 2.5e5, 4e6})) {
      compare_stages_on(bench.surfaces.with_at_least(vertices), *device, bench.report);
    }
  }
}

}  // namespace surfheat::bench
