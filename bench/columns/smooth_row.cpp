#include <fmt/core.h>

#include <cmath>
#include <random>

#include "bench/commands/process.hpp"
#include "bench/commands/scratch_folder.hpp"
#include "bench/rows.hpp"
#include "io/mesh/columns/column_output.hpp"
#include "io/mesh/mesh_file.hpp"
#include "sim/smoothing/smoother.hpp"

namespace surfheat::bench {
namespace {

namespace fs = std::filesystem;

constexpr int smooth_cores = 2;
constexpr int smooth_rounds = 3;
constexpr unsigned degree = 30;
constexpr unsigned order = 15;

/// A spherical harmonic, and then noise, which is as hard to compress as a scan.
class MadeUpColumns final : public ColumnReader {
 public:
  MadeUpColumns(const TriangleMesh& sphere, int count) : points_(sphere.points) {
    set_layout("made up", {.rows = points_.size(), .names = std::vector<std::string>(count)});
  }

 private:
  static double harmonic(const Vec3& point) {
    return std::sph_legendre(degree, order, std::atan2(std::hypot(point.x, point.y), point.z)) *
           std::cos(order * std::atan2(point.y, point.x));
  }

  void read_values(std::size_t first, std::span<DataArray> columns) override {
    for (DataArray& column : columns) {
      std::mt19937 random(first);
      std::normal_distribution<double> noise;
      column.values.resize(points_.size());
      std::ranges::transform(points_, column.values.begin(), [&](const Vec3& point) {
        return first == 0 ? harmonic(point) : noise(random);
      });
      ++first;
    }
  }

  std::span<const Vec3> points_;
};

std::vector<double> first_column(const fs::path& file) {
  DataArray column;
  open_columns(file)->read(std::span(&column, 1));
  return column.values;
}

/// How far the harmonic's amplitude is from its exact decay, as a share of that.
double decay_error(const std::vector<double>& start, const fs::path& output, double exact) {
  const std::vector<double> end = first_column(output);
  const auto along_start = [&](const std::vector<double>& values) {
    return parallel_sum(start.size(), [&](std::size_t i) { return start[i] * values.at(i); });
  };
  return std::abs(along_start(end) / along_start(start) / exact - 1);
}

struct Width {
  double fwhm;
  /// At 40,962 vertices. The elements' own errors there are 0.3% and 1.7%.
  double allowed_error;
};

Result compare_at(const Width& width, const TriangleMesh& sphere, const ScratchFolder& folder) {
  const fs::path surface = folder / "sphere.surf.gii";
  const fs::path data = folder / "data.func.gii";
  const fs::path output = folder / "smooth.func.gii";
  const std::string fwhm = fmt::format("{}", width.fwhm);
  const std::vector<double> start = first_column(data);
  const double exact = std::exp(-time_of_fwhm(width.fwhm) * degree * (degree + 1) /
                                dot(sphere.points[0], sphere.points[0]));
  const auto time = [&](const std::string& name, const std::vector<std::string>& words) {
    const ProcessCost cost =
        run_process({.words = words, .log = folder / "log", .cores = smooth_cores});
    return Timing{name,
                  cost.seconds,
                  {},
                  {{"error of the decay", decay_error(start, output, exact)},
                   {"MB at most", cost.peak_bytes / 1e6}}};
  };

  std::vector<Timing> theirs;
  std::vector<Timing> ours;
  for (int round = 0; round < smooth_rounds; ++round) {
    theirs.push_back(time(
        "wb_command", {"wb_command", "-metric-smoothing", surface, data, fwhm, output, "-fwhm"}));
    fs::remove(output);
    ours.push_back(time("surfheat", {beside_this_program("surfheat"), "smooth", surface, data,
                                     output, "--fwhm", fwhm, "--backend", "cpu"}));
    fs::remove(output);
  }
  const std::vector timings{median_of(theirs), median_of(ours)};
  // The elements' error goes as the square of an edge.
  const double allowed_error = width.allowed_error * 40962 / sphere.vertex_count();
  return {.work = "two cores, FWHM " + fwhm,
          .surface = "sphere",
          .vertices = sphere.vertex_count(),
          .timings = timings,
          .targets = {Bound::at_least("speed-up over wb_command",
                                      timings[0].seconds / timings[1].seconds, 3)},
          .checks = {Bound::at_most("error of a degree-30 harmonic's decay",
                                    timings[1].figures[0].second, allowed_error)}};
}

}  // namespace

void run_smooth_row(Workbench& bench) {
  const Options& options = bench.options;
  const ScratchFolder folder(options.scratch);
  const Command peer{
      .words = {"wb_command", "-version"}, .log = folder / "log", .cores = smooth_cores};
  if (const std::string reason =
          why_peer_cannot_run(peer, options.backend, "It comes with connectome-workbench");
      !reason.empty()) {
    bench.report.add({.skipped = reason});
    return;
  }
  for (const double vertices : options.vertices.empty() ? std::vector{4e4} : options.vertices) {
    const Surface sphere = sphere_with_at_least(vertices).surface;
    Notices ignored;
    write_mesh(folder / "sphere.surf.gii", sphere, {}, ignored);
    MadeUpColumns columns(sphere.mesh, options.columns.value_or(200));
    rewrite_columns(columns, {folder / "data.func.gii"}, 32, [](std::span<DataArray>) {}, [] {});
    for (const Width& width : {Width{4, 0.005}, Width{10, 0.02}}) {
      bench.report.add(compare_at(width, sphere.mesh, folder));
    }
  }
}

}  // namespace surfheat::bench
