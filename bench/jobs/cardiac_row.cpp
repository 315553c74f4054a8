#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "bench/commands/process.hpp"
#include "bench/commands/scratch_folder.hpp"
#include "bench/jobs/job_run.hpp"
#include "bench/rows.hpp"
#include "io/text/files.hpp"
#include "sim/assembly/materials.hpp"

namespace surfheat::bench {
namespace {

/// In ms, by row. Where the wave has not come by the end, it is the end.
using Activation = std::vector<double>;

constexpr double activation_level = 0.5;

void write_numbers(const std::filesystem::path& file, const std::vector<double>& numbers) {
  write_bytes(file,
              {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(double)});
}

std::vector<double> read_numbers(const std::filesystem::path& file) {
  const std::string bytes = read_bytes(file);
  std::vector<double> numbers(bytes.size() / sizeof(double));
  std::memcpy(numbers.data(), bytes.data(), numbers.size() * sizeof(double));
  return numbers;
}

/// In the octree's order, so that the peer's products read memory as well as ours do.
void write_problem(const JobRun& run, const ScratchFolder& folder) {
  const TriangleMesh& mesh = run.domain.mesh();
  std::vector<double> points;
  for (const Index unknown : run.unknown_order.vertex_of_row) {
    const Vec3& point = mesh.points[unknown];
    points.insert(points.end(), {point.x, point.y, point.z});
  }
  const TriangleMaterials materials =
      assign_materials(run.domain, run.problem.species.front().material);
  std::vector<double> triangles;
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    for (const Index unknown : mesh.triangles[triangle]) {
      triangles.push_back(run.unknown_order.row_of_vertex[unknown]);
    }
    const Vec3 fibre = normalized(materials.stretch[triangle]);
    triangles.insert(triangles.end(), {fibre.x, fibre.y, fibre.z});
  }
  write_numbers(folder / "points", points);
  write_numbers(folder / "triangles", triangles);
  write_numbers(folder / "start", run.start);
}

/// The root mean square, over the rows that either activates after the start, as a share of `end`.
double activation_gap(const Activation& one, const Activation& other, double end) {
  double sum = 0;
  double count = 0;
  for (std::size_t row = 0; row < one.size(); ++row) {
    if (std::max(one[row], other.at(row)) > 0 && std::min(one[row], other[row]) < end) {
      sum += std::pow(one[row] - other[row], 2);
      ++count;
    }
  }
  return std::sqrt(sum / count) / end;
}

Result compare_waves(double vertices, Workbench& bench, const ScratchFolder& folder) {
  const Job& job = job_named("heart_wave");
  const Specimen specimen = surface_for(job, vertices, bench.surfaces);
  const Device& device = *bench.devices.front();
  JobRun run(job, specimen.surface);
  const double end = 1e3 * run.problem.time.frame_times.back();
  const std::string field = "v.time_to:0.5";
  run.problem.species.front().follows_peaks = true;
  run.problem.species.front().thresholds = {{field, activation_level}};
  const auto activate = [&](double tolerance, Activation& times) {
    std::vector<std::vector<double>> frames;
    run.settings.tolerance = tolerance;
    Timing timing = run.simulate(device, {field}, frames);
    timing.implementation += fmt::format(", tolerance {:g}", tolerance);
    fmt::print(stderr, "    {} took {:.3g} s\n", timing.implementation, timing.seconds);
    times = frames.back();
    for (double& time : times) {
      time = std::isfinite(time) ? 1e3 * time : end;
    }
    return timing;
  };
  Activation exact;
  const Timing by_default = activate(run.settings.tolerance, exact);

  write_problem(run, folder);
  run_process({.words = {bench.options.python, beside_this_program("cardiac_peer.py"),
                         device.kind(), fmt::format("{}", end), folder / ""},
               .log = folder / "peer.log"});
  const auto peer = nlohmann::json::parse(read_bytes(folder / "peer.json"));
  const Activation theirs = read_numbers(folder / "activation");
  // Its method is of first order, so its error is its distance from a run with twice the step.
  const double their_error =
      activation_gap(theirs, read_numbers(folder / "coarse_activation"), end);
  const double to_beat = peer.at("seconds");
  fmt::print(stderr, "    TorchCor took {:.3g} s\n", to_beat);

  Result result{job.name, specimen.name, specimen.surface.mesh.vertex_count()};
  result.timings = {{"TorchCor " + device.kind(),
                     to_beat,
                     {},
                     {{"steps", peer.at("steps")}, {"error", their_error}}},
                    by_default};
  result.timings.back().figures.emplace_back("speed-up", to_beat / by_default.seconds);
  double least = by_default.seconds;
  double gap = activation_gap(exact, theirs, end);
  for (const double tolerance : {1e-3, 1e-2, 1e-1}) {
    Activation times;
    Timing timing = activate(tolerance, times);
    const double error = activation_gap(times, exact, end);
    timing.figures.insert(timing.figures.end(),
                          {{"speed-up", to_beat / timing.seconds}, {"error", error}});
    result.timings.push_back(timing);
    if (error <= their_error && timing.seconds < least) {
      least = timing.seconds;
      gap = std::max(gap, activation_gap(times, theirs, end));
    }
  }
  result.checks = {Bound::at_most("difference of the activation times", gap, 0.02)};
  if (device.kind() == "cuda" && vertices == 0) {
    result.targets = {Bound::at_least("speed-up at equal error", to_beat / least, 20)};
  }
  return result;
}

}  // namespace

void run_cardiac_row(Workbench& bench) {
  const Options& options = bench.options;
  if (bench.devices.front()->kind() != "cuda" && options.vertices.empty()) {
    bench.report.add({.skipped = "without a GPU, TorchCor takes too long; give --vertices"});
    return;
  }
  const ScratchFolder folder(options.scratch);
  try {
    run_process(
        {.words = {options.python, "-c", "import importlib.metadata as m; m.version('torchcor')"},
         .log = folder / "peer.log"});
  } catch (const std::runtime_error& error) {
    bench.report.add(
        {.skipped = fmt::format("{}; --python names one with TorchCor", error.what())});
    return;
  }
  for (const double vertices : options.vertices.empty() ? std::vector{0.0} : options.vertices) {
    bench.report.add(compare_waves(vertices, bench, folder));
  }
}

}  // namespace surfheat::bench
