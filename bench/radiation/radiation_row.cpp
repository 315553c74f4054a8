#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <fstream>

#include "bench/commands/process.hpp"
#include "bench/commands/surfheat_run.hpp"
#include "bench/radiation/bowl.hpp"
#include "bench/rows.hpp"
#include "io/mesh/mesh_file.hpp"
#include "io/text/files.hpp"

namespace surfheat::bench {
namespace {

constexpr double sun_height = 15 * std::numbers::pi / 180;
/// Ingersoll, Svitek and Murray, "Stability of Polar Frosts in Spherical Bowl-Shaped Craters",
/// 1992.
constexpr double shadow_kelvin = 148.857;

void write_bowl(double vertices, const ScratchFolder& folder) {
  Notices unheard;
  write_mesh(folder / "bowl.ply", Surface{make_bowl(vertices)}, {}, unheard);
  std::ofstream(folder / "run.toml") << fmt::format(R"(temperature_unit = "K"
geometry = {{ file = "bowl.ply", unit = "m" }}
material = {{ conductivity = 1e-6, density = 1000, specific_heat = 1000, thickness = 1e-3 }}
conditions = [
  {{ type = "radiation", region = "all", side = "front", emissivity = 0.99, ambient = 0 }},
  {{ type = "sunlight", region = "all", side = "front", absorptivity = 0.7, flux = 1000, direction = [{}, 0, {}] }},
]
time.steady = true
output.preview = false
)",
                                                    std::cos(sun_height), std::sin(sun_height));
}

/// The root mean square, where a ray towards the sun meets the bowl well below its rim.
double error_in_shadow(const Surface& frame) {
  const Vec3 sun{std::cos(sun_height), 0, std::sin(sun_height)};
  const std::vector<double>& kelvins = find_array(frame.point_arrays, "temperature")->values;
  double squares = 0;
  double count = 0;
  for (std::size_t i = 0; const Vec3& point : frame.mesh.points) {
    const double error = kelvins[i++] - shadow_kelvin;
    if (point.z - 2 * dot(point, sun) * sun.z < -std::cos(bowl_angle) - 0.02) {
      squares += error * error;
      ++count;
    }
  }
  return std::sqrt(squares / count);
}

Result time_bowl(const Device& device, const ScratchFolder& folder) {
  const RunCost cost = run_written_config({.backend = device.kind()}, folder);
  Result result{.work = "sunlit bowl, " + device.kind(),
                .surface = "bowl",
                .vertices = cost.vertices,
                .timings = {cost.timing},
                .checks = {Bound::at_most("error in the shadow, K",
                                          error_in_shadow(last_frame(folder)), 0.5)}};
  result.timings[0].figures.insert(
      result.timings[0].figures.end(),
      {{"host GB", cost.peak_host_bytes / 1e9}, {"GPU GB", cost.peak_gpu_bytes / 1e9}});
  if (device.kind() == "cuda") {
    result.targets = {Bound::at_most("seconds", cost.timing.seconds, 5),
                      Bound::at_most("GB on the host and the GPU",
                                     (cost.peak_host_bytes + cost.peak_gpu_bytes) / 1e9, 10)};
  }
  return result;
}

/// The script writes the mesh and run.toml, runs CalculiX, and has the true temperature of each
/// vertex.
Result compare_cavity(const Command& peer, const ScratchFolder& folder) {
  run_process(peer);
  const auto theirs = nlohmann::json::parse(read_bytes(folder / "peer.json"));
  const RunCost ours = run_written_config({.cores = peer.cores}, folder);
  const Surface frame = last_frame(folder);
  const std::vector<double> exact = theirs.at("exact");
  const std::vector<double>& kelvins = find_array(frame.point_arrays, "temperature")->values;
  double error = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    error = std::max(error, std::abs(kelvins[i] - exact[i]));
  }
  std::vector<Timing> timings{
      {"CalculiX", theirs.at("seconds"), {}, {{"greatest error, K", theirs.at("error")}}},
      ours.timing};
  timings[1].figures.emplace_back("greatest error, K", error);
  return {.work = "cavity with conduction, two cores",
          .surface = "sphere",
          .vertices = ours.vertices,
          .timings = timings,
          .targets = {Bound::at_least("speed-up over CalculiX",
                                      timings[0].seconds / timings[1].seconds, 10),
                      Bound::at_most("error over that of CalculiX",
                                     error / theirs.at("error").get<double>(), 1)},
          .checks = {Bound::at_most("error over the span", error / theirs.at("span").get<double>(),
                                    0.01)}};
}

}  // namespace

void run_bowl_row(Workbench& bench) {
  const ScratchFolder folder(bench.options.scratch);
  for (const double vertices : bench.surfaces.sizes({5e5})) {
    write_bowl(vertices, folder);
    for (const std::unique_ptr<Device>& device : bench.devices) {
      bench.report.add(time_bowl(*device, folder));
    }
  }
}

void run_cavity_row(Workbench& bench) {
  const Options& options = bench.options;
  const ScratchFolder folder(options.scratch);
  const auto peer = [&](const std::string& halvings) {
    return Command{
        .words = {options.python, beside_this_program("cavity_peer.py"), halvings, folder / ""},
        .log = folder / "peer.log",
        .cores = 2};
  };
  const std::string reason = why_peer_cannot_run(
      peer("1"), options.backend, "it needs ccx on PATH, and --python names one with NumPy");
  bench.report.add(reason.empty() ? compare_cavity(peer("4"), folder) : Result{.skipped = reason});
}

}  // namespace surfheat::bench
