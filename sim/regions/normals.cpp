#include "sim/regions/normals.hpp"

#include "kernels/parallel.hpp"
#include "mesh/measures.hpp"
#include "mesh/repair/shells.hpp"

namespace surfheat::region {

bool uses_normal(std::span<const Instruction> code) {
  return std::ranges::any_of(code, [](const Instruction& step) {
    return step.opcode == Opcode::variable && step.variable >= Variable::nx &&
           step.variable <= Variable::nz;
  });
}

Normals::Normals(const TriangleMesh& mesh)
    : mesh_(mesh), reversed_(oriented_shells(mesh).reversed), of_vertex_(mesh.points.size()) {
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    const Vec3 weighted = outward_area(triangle);
    for (const Index vertex : mesh.triangles[triangle]) {
      of_vertex_[vertex] += weighted;
    }
  }
  parallel_for(mesh.vertex_count(), [&](Index i) { of_vertex_[i] = normalized(of_vertex_[i]); });
}

Vec3 Normals::of_triangle(Index triangle) const {
  return normalized(outward_area(triangle));
}

Vec3 Normals::outward_area(Index triangle) const {
  const Vec3 area = area_vector(mesh_.corners(triangle));
  return reversed_[triangle] ? -area : area;
}

}  // namespace surfheat::region
