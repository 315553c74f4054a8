// surfheat-bench: times the step kernels beside cuSPARSE, on a surface extracted from a mask.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cmath>

#include "bench/step_benchmark.hpp"
#include "io/image/image_file.hpp"
#include "kernels/parallel.hpp"
#include "mesh/mask/extraction.hpp"
#include "mesh/mask/phantoms.hpp"
#include "sim/device_choice.hpp"

namespace surfheat::bench {
namespace {

struct Options {
  double vertices = 4.2e6;
  std::string mask;
  std::optional<double> threshold;
  std::string backend = "auto";
};

struct PrintedNotices : Notices {
  void note(const std::string& message) override { fmt::print(stderr, "{}\n", message); }
  void warn(const std::string& message) override { note(message); }
};

Image gyroid_with(double vertices) {
  constexpr double period = 24;
  constexpr double vertices_per_voxel = 6.5 / period;
  return make_gyroid_phantom(static_cast<int>(std::ceil(std::cbrt(vertices / vertices_per_voxel))),
                             period);
}

void run(const Options& options) {
  PrintedNotices notices;
  const BackendChoice choice = options.backend == "cpu"    ? BackendChoice::cpu
                               : options.backend == "cuda" ? BackendChoice::cuda
                                                           : BackendChoice::automatic;
  const std::unique_ptr<Device> device = open_device(choice, notices);
  const Image image =
      options.mask.empty() ? gyroid_with(options.vertices) : read_image(options.mask, notices);
  const TriangleMesh mesh =
      extract_surface(select_voxels(image, {.threshold = options.threshold}, notices), {}).mesh;
  fmt::print("{}, {} threads; {}, {} vertices\n\n", device->name(), thread_count(),
             options.mask.empty() ? "gyroid" : options.mask, mesh.vertex_count());

  constexpr const char* row = "{:<10} {:<9} {:<27} {:>9} {:>13} {:>6} {:>8} {:>10}\n";
  fmt::print(row, "stage", "precision", "implementation", "us/stage", "G vertices/s", "GB/s",
             "speed-up", "difference");
  for (const StepTiming& timing : time_steps(mesh, *device)) {
    fmt::print(row, timing.stage, name_of(timing.precision), timing.implementation,
               fmt::format("{:.1f}", 1e6 * timing.seconds),
               fmt::format("{:.2f}", mesh.vertex_count() / timing.seconds / 1e9),
               timing.bytes > 0 ? fmt::format("{:.0f}", timing.bytes / timing.seconds / 1e9) : "",
               fmt::format("{:.2f}", timing.speedup), fmt::format("{:.0e}", timing.difference));
  }
}

int parse_and_run(int argc, char** argv) {
  Options options;
  CLI::App app("Times surfheat's step kernels; on a GPU, beside cuSPARSE.", "surfheat-bench");
  CLI::Option* mask = app.add_option("--mask", options.mask, "An image, in place of the gyroid");
  app.add_option("--threshold", options.threshold, "Its voxels at or above this")->needs(mask);
  app.add_option("--vertices", options.vertices, "The least size of the generated gyroid")
      ->capture_default_str()
      ->check(CLI::Range(1e3, 2e8))
      ->excludes(mask);
  app.add_option("--backend", options.backend)->check(CLI::IsMember({"auto", "cuda", "cpu"}));
  CLI11_PARSE(app, argc, argv);
  run(options);
  return 0;
}

}  // namespace
}  // namespace surfheat::bench

int main(int argc, char** argv) {
  try {
    return surfheat::bench::parse_and_run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
