#include "mesh/measures.hpp"

#include <algorithm>

#include "kernels/parallel.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat {

Bounds bounds_of(const TriangleMesh& mesh) {
  const Flags used = used_vertices(mesh);
  return bounds_over(mesh.vertex_count(), [&](Index i) {
    return used[i] ? Bounds{mesh.points[i], mesh.points[i]} : Bounds{};
  });
}

double surface_area(const TriangleMesh& mesh) {
  return parallel_sum(mesh.triangle_count(),
                      [&](Index triangle) { return triangle_area(mesh.corners(triangle)); });
}

EnclosedVolume enclosed_volume(const TriangleMesh& mesh) {
  if (mesh.triangles.empty()) {
    return {};
  }
  // The tetrahedra share an apex on the mesh, so that no digits are lost far from the origin.
  const Vec3 apex = mesh.corners(0)[0];
  double volume = 0;
  Vec3 moment;
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    const auto [a, b, c] = mesh.corners(triangle);
    const double piece = dot(a - apex, cross(b - apex, c - apex)) / 6;
    volume += piece;
    moment += (piece / 4) * ((a - apex) + (b - apex) + (c - apex));
  }
  return {volume, volume != 0 ? apex + moment / volume : apex};
}

std::vector<Vec3> vertex_normals(const TriangleMesh& mesh) {
  std::vector<Vec3> normals(mesh.points.size());
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    const Vec3 weighted = area_vector(mesh.corners(triangle));
    for (const Index vertex : mesh.triangles[triangle]) {
      normals[vertex] += weighted;
    }
  }
  parallel_for(normals.size(), [&](std::size_t i) { normals[i] = normalized(normals[i]); });
  return normals;
}

}  // namespace surfheat
