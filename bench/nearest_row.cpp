#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "bench/rows.hpp"
#include "bench/stopwatch.hpp"
#include "bench/vtk_locator.hpp"
#include "core/call_scope.hpp"
#include "kernels/loaded_octree.hpp"
#include "mesh/measures.hpp"
#include "mesh/octree_builder.hpp"

namespace surfheat::bench {
namespace {

/// In random order, so that neither side finds the last query's triangles in its cache.
struct QuerySet {
  std::string name;
  std::vector<Vec3> points;
};

std::vector<QuerySet> query_sets(const Specimen& specimen) {
  const TriangleMesh& mesh = specimen.surface.mesh;
  const Bounds bounds = bounds_of(mesh);
  std::mt19937 random(1);
  std::uniform_real_distribution<double> uniform(-1, 1);
  const auto within = [&](const Vec3& reach) {
    return Vec3{reach.x * uniform(random), reach.y * uniform(random), reach.z * uniform(random)};
  };
  QuerySet near{"near the surface", std::vector<Vec3>(mesh.triangles.size() / 10 + 1)};
  QuerySet spread{"through the box", near.points};
  for (std::size_t i = 0; i < near.points.size(); ++i) {
    const auto triangle = static_cast<Index>(random() % mesh.triangles.size());
    near.points[i] =
        triangle_centroid(mesh.corners(triangle)) + specimen.voxel_width * within({1, 1, 1});
    spread.points[i] = bounds.centre() + within(bounds.size() / 2);
  }
  return {near, spread};
}

struct Baseline {
  Timing timing;
  std::vector<double> distances;
};

/// With the size of bucket that is the quickest on a sample of the queries.
Baseline time_vtk(const TriangleMesh& mesh, std::span<const Vec3> queries) {
  std::unique_ptr<VtkLocator> best;
  int best_size = 0;
  double least = HUGE_VAL;
  for (const int size : {1, 2, 4, 10, 25, 60}) {
    auto locator = std::make_unique<VtkLocator>(mesh, size);
    const Stopwatch watch;
    locator->distances(queries.first(queries.size() / 50 + 1));
    if (const double seconds = watch.seconds(); seconds < least) {
      least = seconds;
      best = std::move(locator);
      best_size = size;
    }
  }
  const Stopwatch watch;
  std::vector<double> distances = best->distances(queries);
  const double seconds = watch.seconds();
  return {{"vtkStaticCellLocator, 1 thread",
           seconds,
           {},
           {{"M queries/s", count_of(queries) / seconds / 1e6}, {"triangles a bucket", best_size}}},
          std::move(distances)};
}

/// The median of three rounds, from queries in the host's memory to answers there.
double time_queries(const LoadedOctree& tree, const std::vector<Vec3>& queries,
                    RawVector<SurfacePoint>& found) {
  std::array<double, 3> rounds{};
  for (double& seconds : rounds) {
    const Stopwatch watch;
    found = tree.nearest_points(queries);
    seconds = watch.seconds();
  }
  std::ranges::sort(rounds);
  return rounds[1];
}

double largest_difference(const RawVector<SurfacePoint>& found, const std::vector<double>& others) {
  double largest = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const double difference = std::abs(found[i].distance - others[i]);
    largest = std::max(largest, std::isnan(difference) ? HUGE_VAL : difference);
  }
  return largest;
}

Result compare(const Specimen& specimen, const QuerySet& queries, const Baseline& baseline,
               const Device& device) {
  const TriangleMesh& mesh = specimen.surface.mesh;
  const Stopwatch setup;
  const std::unique_ptr<LoadedOctree> tree = device.load(build_octree(mesh, device.processor()));
  const Timing building{"surfheat, building the tree", setup.seconds()};

  Result result{
      .work = fmt::format("{}, {} queries {}", device.kind(), queries.points.size(), queries.name),
      .surface = specimen.name,
      .vertices = mesh.vertex_count(),
      .timings = {baseline.timing}};
  RawVector<SurfacePoint> found;
  const auto speed_up = [&](const std::string& implementation) {
    const double seconds = time_queries(*tree, queries.points, found);
    const double ratio = baseline.timing.seconds / seconds;
    result.timings.push_back(
        {implementation,
         seconds,
         {},
         {{"M queries/s", count_of(found) / seconds / 1e6}, {"speed-up", ratio}}});
    return ratio;
  };
  const std::string target = "speed-up over vtkStaticCellLocator";
  if (device.kind() == "cuda") {
    result.targets.push_back(Bound::at_least(target, speed_up("surfheat, with transfers"), 100));
  } else {
    const int threads = thread_count();
    if (threads > 1) {
      speed_up(fmt::format("surfheat, {} threads", threads));
    }
    const CallScope alone(1);
    result.targets.push_back(Bound::at_least(target, speed_up("surfheat, 1 thread"), 1));
  }
  result.timings.push_back(building);
  const double difference = largest_difference(found, baseline.distances) / specimen.voxel_width;
  result.checks = {Bound::at_most("difference from VTK's distances, in voxels", difference, 1e-9)};
  return result;
}

}  // namespace

void run_nearest_row(Workbench& bench) {
  for (const double vertices : bench.surfaces.sizes({5e5})) {
    const Specimen& specimen = bench.surfaces.with_at_least(vertices);
    for (const QuerySet& queries : query_sets(specimen)) {
      const Baseline baseline = time_vtk(specimen.surface.mesh, queries.points);
      for (const auto& device : bench.devices) {
        bench.report.add(compare(specimen, queries, baseline, *device));
      }
    }
  }
}

}  // namespace surfheat::bench
