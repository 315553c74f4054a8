#include <fmt/core.h>

#include <cmath>
#include <random>

#include "bench/columns/baselines.hpp"
#include "bench/rows.hpp"
#include "bench/stopwatch.hpp"
#include "sim/smoothing/diffusion.hpp"
#include "sim/smoothing/smoother.hpp"

namespace surfheat::bench {
namespace {

constexpr double fwhm = 10;
constexpr int column_rounds = 5;

struct ColumnWork {
  SmoothingOperator spatial;
  std::vector<Stage> stages;
  /// Noise in [-1, 1].
  Columns columns;
};

ColumnWork work_on(const TriangleMesh& mesh, int columns) {
  ColumnWork work{smoothing_operator(mesh, {}), {}, Columns(columns)};
  work.stages =
      exponential_stages(work.spatial, time_of_fwhm(fwhm), diffusion_error(Precision::float32));
  const auto fill = [&](int column) {
    std::mt19937 random(column);
    work.columns[column].resize(work.spatial.packed.rows());
    std::ranges::generate(work.columns[column],
                          [&] { return std::uniform_real_distribution<float>(-1, 1)(random); });
  };
  parallel_for(columns, fill, 1);
  return work;
}

/// The stages alone, on a batch that is already on the device. It leaves the result in `batch`.
double time_batch(ColumnBackend& backend, const ColumnWork& work, Columns& batch) {
  ColumnTable table(batch);
  backend.upload(table);
  const double seconds = median_seconds(column_rounds, [&] {
    backend.restart();
    backend.run_stages(work.stages);
    backend.wait();
  });
  backend.download(table);
  batch = table.lists();
  return seconds;
}

struct Outcome {
  Timing timing;
  Columns columns;
};

Outcome time_all(const std::string& name, ColumnBackend& backend, int width,
                 const ColumnWork& work) {
  Outcome outcome{{name}, {}};
  for (auto first = work.columns.begin(); first != work.columns.end();) {
    const auto last = first + std::min<std::ptrdiff_t>(width, work.columns.end() - first);
    Columns batch(first, last);
    outcome.timing.seconds += time_batch(backend, work, batch);
    std::ranges::move(batch, std::back_inserter(outcome.columns));
    first = last;
  }
  const double values = 1.0 * work.spatial.packed.rows() * count_of(work.columns);
  outcome.timing.figures = {
      {"columns a batch", width},
      {"G values a second", values * count_of(work.stages) / outcome.timing.seconds / 1e9}};
  return outcome;
}

/// From the surface and the columns on the host, to the smoothed columns there.
double seconds_with_transfers(const TriangleMesh& mesh, const ColumnWork& work,
                              const Device& device) {
  std::vector<DataArray> columns(work.columns.size());
  for (std::size_t column = 0; column < columns.size(); ++column) {
    columns[column].values = work.columns[column];
  }
  return median_seconds(3, [&] {
    Smoother(mesh, {}, device).smooth(columns, time_of_fwhm(fwhm), [](std::size_t) {});
  });
}

double greatest_difference(const Columns& a, const Columns& b) {
  // NaN wins, so that it fails the check.
  const auto larger = [](double x, double y) { return x > y || std::isnan(x) ? x : y; };
  double greatest = 0;
  for (std::size_t column = 0; column < a.size(); ++column) {
    const auto at = [&](std::size_t row) { return std::abs(a[column][row] - b[column][row]); };
    greatest = larger(greatest, parallel_reduce(a[column].size(), 0.0, at, larger));
  }
  return greatest;
}

/// Both are in float32, on values of up to one.
Bound agreement(const std::string& with, const Columns& ours, const Columns& theirs) {
  return Bound::at_most("difference from " + with, greatest_difference(theirs, ours), 1e-5);
}

#ifdef SURFHEAT_HAS_CUDA
/// A baseline takes whichever of these batches suits it best.
Outcome time_at_best_width(const std::string& name, ColumnBackend& backend,
                           const ColumnWork& work) {
  int best_width = 0;
  double least = HUGE_VAL;
  for (int width : {16, 32, 64, 128, 256, backend.batch_columns()}) {
    width = std::min({width, backend.batch_columns(), count_of(work.columns)});
    Columns batch(work.columns.begin(), work.columns.begin() + width);
    if (const double seconds = time_batch(backend, work, batch) / width; seconds < least) {
      least = seconds;
      best_width = width;
    }
  }
  return time_all(name, backend, best_width, work);
}

void add_baselines(const ColumnWork& work, const Outcome& ours, Result& result) {
  const auto add = [&](const std::string& name, ColumnBackend& backend) {
    const Outcome theirs = time_at_best_width(name, backend, work);
    result.timings.push_back(theirs.timing);
    result.checks.push_back(agreement(name, ours.columns, theirs.columns));
    return theirs.timing.seconds;
  };
  const PackedOperator& packed = work.spatial.packed;
  double best = HUGE_VAL;
  for (int algorithm = 1; algorithm <= spmm_algorithms; ++algorithm) {
    best = std::min(best, add(fmt::format("cuSPARSE SpMM, algorithm {}", algorithm),
                              *cusparse_columns(packed, 2 / work.spatial.fastest_rate, algorithm)));
  }
  add("layered textures", *layered_columns(packed));
  result.targets.push_back(
      Bound::at_least("speed-up over cuSPARSE's best", best / ours.timing.seconds, 2));
}
#endif

/// The first column, by the kernel that a run uses, in float64.
Columns by_single_stages(const ColumnWork& work) {
  const auto backend = open_cpu()->load(work.spatial.packed, Precision::float64, StepKernel::plain);
  Field current = backend->make_field();
  Field previous = backend->make_field();
  Field forcing = backend->make_field();
  backend->upload(work.columns[0], current);
  backend->upload(work.columns[0], forcing);
  backend->run_stages(work.stages, current, previous, forcing, nullptr);
  return {backend->download(current)};
}

}  // namespace

void run_columns_row(Workbench& bench) {
  const Options& options = bench.options;
  for (const double vertices : bench.surfaces.sizes({1.6e5})) {
    const Specimen specimen = options.mask.empty() ? sphere_with_at_least(vertices)
                                                   : bench.surfaces.with_at_least(vertices);
    const TriangleMesh& mesh = specimen.surface.mesh;
    const ColumnWork work = work_on(mesh, options.columns.value_or(1200));
    for (const auto& device : bench.devices) {
      const auto backend = device->load_columns(work.spatial.packed, Precision::float32);
      Outcome ours = time_all("surfheat", *backend, backend->batch_columns(), work);
      ours.timing.figures.emplace_back("s with set-up and transfers",
                                       seconds_with_transfers(mesh, work, *device));
      Result result{.work = fmt::format("{}, {} columns, {} stages", device->kind(),
                                        work.columns.size(), work.stages.size()),
                    .surface = specimen.name,
                    .vertices = mesh.vertex_count(),
                    .timings = {ours.timing},
                    .checks = {agreement("a run's kernel", ours.columns, by_single_stages(work))}};
#ifdef SURFHEAT_HAS_CUDA
      if (device->kind() == "cuda") {
        add_baselines(work, ours, result);
      }
#endif
      bench.report.add(result);
    }
  }
}

}  // namespace surfheat::bench
