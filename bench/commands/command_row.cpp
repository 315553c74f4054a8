#include <fmt/core.h>

#include <cmath>
#include <cstring>

#include "bench/commands/process.hpp"
#include "bench/commands/surfheat_run.hpp"
#include "bench/rows.hpp"
#include "io/image/image_file.hpp"
#include "io/text/files.hpp"
#include "kernels/loaded_octree.hpp"
#include "mesh/mask/phantoms.hpp"
#include "mesh/octree_builder.hpp"

namespace surfheat::bench {
namespace {

constexpr int command_cores = 2;
constexpr int command_rounds = 3;
/// As in scripted_route.py. It is smooth, so that two meshes sample it alike.
constexpr const char* initial_formula = "sin(x / 10) * cos(y / 13) + sin(z / 16)";

/// What the script saves for each of its vertices.
struct Sample {
  Vec3 point;
  double initial;
  double last;
};

std::vector<Sample> read_samples(const std::filesystem::path& file) {
  const std::string bytes = read_bytes(file);
  std::vector<Sample> samples(bytes.size() / sizeof(Sample));
  std::memcpy(samples.data(), bytes.data(), samples.size() * sizeof(Sample));
  return samples;
}

/// The root mean square difference between the two final fields, over that between the script's
/// final and initial ones.
double disagreement(const std::vector<Sample>& samples, const Surface& frame) {
  std::vector<Vec3> points(samples.size());
  std::ranges::transform(samples, points.begin(), &Sample::point);
  const RawVector<SurfacePoint> nearest =
      open_cpu()->load(build_octree(frame.mesh))->nearest_points(points);
  const std::vector<double>& field = frame.point_arrays.front().values;
  double differences = 0;
  double changes = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const auto [a, b, c] = frame.mesh.triangles[nearest[i].triangle];
    const double ours = dot(nearest[i].weights, {field[a], field[b], field[c]});
    differences += std::pow(ours - samples[i].last, 2);
    changes += std::pow(samples[i].last - samples[i].initial, 2);
  }
  return std::sqrt(differences / changes);
}

Command script_with(const std::vector<std::string>& arguments, const Options& options,
                    const ScratchFolder& folder) {
  Command command{.words = {options.python, beside_this_program("scripted_route.py")},
                  .log = folder / "script.log",
                  .cores = command_cores};
  command.words.insert(command.words.end(), arguments.begin(), arguments.end());
  return command;
}

Result compare_on(const std::filesystem::path& mask, const Options& options,
                  const ScratchFolder& folder) {
  const RunSettings settings{.mask = mask,
                             .threshold = options.threshold,
                             .largest_part = true,
                             .initial = initial_formula,
                             .cores = command_cores};
  std::vector<std::string> arguments{std::filesystem::absolute(mask),
                                     fmt::format("--duration={}", run_duration),
                                     "--report=" + (folder / "script.json").string()};
  if (options.threshold) {
    arguments.push_back(fmt::format("--threshold={}", *options.threshold));
  }
  Command script = script_with(arguments, options, folder);

  std::vector<Timing> theirs;
  std::vector<Timing> ours;
  for (int round = 0; round < command_rounds; ++round) {
    const double seconds = run_process(script).seconds;
    theirs.push_back({"scripted route", seconds, read_phases(folder / "script.json", seconds)});
    ours.push_back(run_surfheat(settings, folder).timing);
  }
  // The timed runs of the script write no field.
  script.words.push_back("--save=" + (folder / "script.bin").string());
  run_process(script);
  const std::vector<Sample> samples = read_samples(folder / "script.bin");
  const Surface frame = last_frame(folder);

  std::vector timings{median_of(theirs), median_of(ours)};
  timings[0].figures.emplace_back("vertices", samples.size());
  return {.work = "two cores, 100 mm^2",
          .surface = mask.filename(),
          .vertices = frame.mesh.vertex_count(),
          .timings = timings,
          .targets = {Bound::at_least("speed-up over the scripted route",
                                      timings[0].seconds / timings[1].seconds, 7)},
          // The script's smoothing takes a sixth of a brain's area, which alone gives 0.11. Half or
          // twice the duration would give over 0.3.
          .checks = {Bound::at_most("difference of the fields, over their change",
                                    disagreement(samples, frame), 0.15)}};
}

}  // namespace

void run_command_row(Workbench& bench) {
  const Options& options = bench.options;
  const ScratchFolder folder(options.scratch);
  if (const std::string reason =
          why_peer_cannot_run(script_with({"--help"}, options, folder), options.backend,
                              "--python names one with bench/requirements.txt");
      !reason.empty()) {
    bench.report.add({.skipped = reason});
  } else if (!options.mask.empty()) {
    bench.report.add(compare_on(options.mask, options, folder));
  } else {
    for (const double vertices : bench.surfaces.sizes({2.5e5})) {
      const std::filesystem::path mask = folder / "gyroid.nii.gz";
      write_image(mask, make_gyroid_phantom(gyroid_size(vertices, options.period), options.period));
      bench.report.add(compare_on(mask, options, folder));
    }
  }
}

}  // namespace surfheat::bench
