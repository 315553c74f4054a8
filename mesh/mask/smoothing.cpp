#include "mesh/mask/smoothing.hpp"

#include <algorithm>

#include "kernels/parallel.hpp"
#include "mesh/buckets.hpp"

namespace surfheat {

void smooth_voxel_mesh(const Mask& /*mask*/, TriangleMesh& mesh) {
  const Buckets<Index> neighbours(mesh.vertex_count(), [&](const auto& put) {
    for (const Triangle& triangle : mesh.triangles) {
      for (int k = 0; k < 3; ++k) {
        put(triangle[k], triangle[(k + 1) % 3]);
      }
    }
  });
  const std::vector<Vec3> start = mesh.points;
  std::vector<Vec3> next(start.size());
  // Taubin's filter: a step towards the neighbours' mean, then a step back that undoes shrinking.
  for (int pass = 0; pass < 120; ++pass) {
    const double step = pass % 2 == 0 ? 0.7 : -0.703;
    parallel_for(mesh.vertex_count(), [&](Index vertex) {
      Vec3 pull;
      for (const Index other : neighbours[vertex]) {
        pull += mesh.points[other] - mesh.points[vertex];
      }
      next[vertex] = mesh.points[vertex] + (step / count_of(neighbours[vertex])) * pull;
    });
    mesh.points.swap(next);
  }
  // Part of the way only, so that what the filter would shrink to a point keeps some size.
  parallel_for(mesh.vertex_count(), [&](Index vertex) {
    const Vec3 move = mesh.points[vertex] - start[vertex];
    mesh.points[vertex] = start[vertex] + std::min(0.98, 0.8 / norm(move)) * move;
  });
}

}  // namespace surfheat
