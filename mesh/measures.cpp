#include "mesh/measures.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/parallel.hpp"
#include "mesh/corner_sweep.hpp"
#include "mesh/repair/triangles.hpp"
#include "mesh/sides.hpp"

namespace surfheat {

Bounds bounds_of(const TriangleMesh& mesh) {
  return bounds_of(mesh.points, used_vertices(mesh));
}

Bounds bounds_of(const std::vector<Vec3>& points, const BoolArray& used) {
  return bounds_over(count_of(points),
                     [&](Index i) { return used[i] ? Bounds{points[i], points[i]} : Bounds{}; });
}

RawVector<Bounds> bounds_of_runs(const TriangleMesh& mesh) {
  RawVector<Bounds> runs(chunk_count(mesh.triangles.size(), run_of_triangles));
  const auto measure = [&](Index run) {
    Bounds box;
    const Index end = std::min(mesh.triangle_count(), (run + 1) * run_of_triangles);
    for (Index triangle = run * run_of_triangles; triangle < end; ++triangle) {
      for (const Index vertex : mesh.triangles[triangle]) {
        box.include(mesh.points[vertex]);
      }
    }
    runs[run] = box;
  };
  parallel_for(count_of(runs), measure, default_chunk_size / run_of_triangles);
  return runs;
}

double surface_area(const TriangleMesh& mesh) {
  return parallel_sum(mesh.triangle_count(),
                      [&](Index triangle) { return triangle_area(mesh.corners(triangle)); });
}

std::vector<Vec3> vertex_normals(const TriangleMesh& mesh) {
  std::vector<Vec3> normals(mesh.points.size());
  const Buckets<Index> around = triangles_around(mesh);
  parallel_for(mesh.vertex_count(), [&](Index vertex) {
    Vec3 sum;
    for (const Index triangle : around[vertex]) {
      sum += area_vector(mesh.corners(triangle));
    }
    normals[vertex] = normalized(sum);
  });
  return normals;
}

std::vector<double> barycentric_areas(const TriangleMesh& mesh) {
  const RawVector<double> thirds =
      tabulate(mesh.triangle_count(), [&](Index i) { return triangle_area(mesh.corners(i)) / 3; });
  std::vector<double> areas(mesh.points.size());
  CornerSweep(mesh).for_each(
      [&](Index vertex, Index triangle, int /*corner*/) { areas[vertex] += thirds[triangle]; });
  return areas;
}

std::string point_text(const Vec3& point) {
  return fmt::format("({:.8g}, {:.8g}, {:.8g})", point.x, point.y, point.z);
}

}  // namespace surfheat
