#include <fmt/core.h>

#include <cmath>

#include "bench/commands/known_decay.hpp"
#include "bench/commands/surfheat_run.hpp"
#include "bench/rows.hpp"
#include "io/image/image_file.hpp"

namespace surfheat::bench {
namespace {

/// Lets the count's estimate be a little high.
constexpr double margin = 1.02;

/// Runs on generated masks, on the first device.
class ScaleRuns {
 public:
  explicit ScaleRuns(const Workbench& bench)
      : folder_(bench.options.scratch),
        settings_{.mask = folder_ / "mask.nii.gz",
                  .initial = decay_formula(),
                  .backend = bench.devices.front()->kind()} {
    // So small that its memory is that of the program, its threads and its context.
    write_image(settings_.mask, decay_mask(26, 24));
    empty_ = run_surfheat(settings_, folder_);
  }

  bool on_gpu() const { return settings_.backend == "cuda"; }

  /// The median of `rounds` runs, with its checks and its targets for memory.
  Result measure(int size, double period, int frames, int rounds) {
    write_image(settings_.mask, decay_mask(size, period));
    settings_.frames = frames;
    std::vector<RunCost> runs(rounds);
    std::ranges::generate(runs, [&] { return run_surfheat(settings_, folder_); });
    std::ranges::sort(runs, {}, [](const RunCost& run) { return run.timing.seconds; });
    RunCost& run = runs[rounds / 2];
    run.timing.figures.emplace_back("host MB", run.peak_host_bytes / 1e6);
    run.timing.figures.emplace_back("empty host MB", empty_.peak_host_bytes / 1e6);
    const double image_bytes = std::pow(size, 3);
    std::vector targets{Bound::at_most(
        "host bytes a vertex",
        (run.peak_host_bytes - empty_.peak_host_bytes - image_bytes) / run.vertices, 800)};
    if (on_gpu()) {
      run.timing.figures.emplace_back("GPU MB", run.peak_gpu_bytes / 1e6);
      run.timing.figures.emplace_back("empty GPU MB", empty_.peak_gpu_bytes / 1e6);
      targets.push_back(Bound::at_most(
          "GPU bytes a vertex", (run.peak_gpu_bytes - empty_.peak_gpu_bytes) / run.vertices, 400));
    }
    return {.work = fmt::format("{}, {} frame{}", settings_.backend, frames, frames > 1 ? "s" : ""),
            .surface = fmt::format("{}^3 gyroid of period {:g}", size, period),
            .vertices = run.vertices,
            .timings = {run.timing},
            .targets = targets,
            .checks = check_decay(first_frame(folder_), last_frame(folder_), run_duration)};
  }

 private:
  ScratchFolder folder_;
  RunSettings settings_;
  RunCost empty_;
};

int size_for(double vertices, double period) {
  int size = 32;
  while (decay_mask_vertices(size, period) < margin * vertices) {
    ++size;
  }
  return size;
}

bool skips_masks(Workbench& bench) {
  if (!bench.options.mask.empty()) {
    bench.report.add({.skipped = "this row makes its own masks; run it without --mask"});
  }
  return !bench.options.mask.empty();
}

}  // namespace

void run_frames_row(Workbench& bench) {
  constexpr int full_size = 512;
  constexpr double full_vertices = 4e6;
  if (skips_masks(bench)) {
    return;
  }
  ScaleRuns runs(bench);
  for (const double vertices : bench.surfaces.sizes({full_vertices})) {
    // Other counts keep the shape, on a finer or a coarser grid.
    const int size =
        std::max(32, static_cast<int>(full_size * std::sqrt(vertices / full_vertices)));
    double period = size;
    while (decay_mask_vertices(size, period) < margin * vertices) {
      --period;
    }
    Result result = runs.measure(size, period, 20, 3);
    if (runs.on_gpu() && size == full_size) {
      result.targets.push_back(Bound::at_most("seconds", result.timings.front().seconds, 1));
    }
    bench.report.add(result);
  }
}

void run_scale_row(Workbench& bench) {
  if (skips_masks(bench)) {
    return;
  }
  ScaleRuns runs(bench);
  std::optional<double> last_pace;
  for (const double vertices : bench.surfaces.sizes({4e5, 4e6})) {
    const double period = bench.options.period;
    Result result = runs.measure(size_for(vertices, period), period, 1, 1);
    Timing& timing = result.timings.front();
    const double pace = 1e6 * timing.seconds / result.vertices;
    timing.figures.emplace_back("seconds a million vertices", pace);
    if (last_pace) {
      // Linear growth gives one. The rest allows for a mesh that no longer fits the caches.
      result.targets.push_back(
          Bound::at_most("time a vertex, over the last size's", pace / *last_pace, 1.25));
    }
    if (runs.on_gpu() && vertices == 4e7) {
      result.targets.push_back(Bound::at_most("seconds", timing.seconds, 6));
    }
    last_pace = pace;
    bench.report.add(result);
  }
}

}  // namespace surfheat::bench
