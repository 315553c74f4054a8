#include "sim/regions/normals.hpp"

#include <algorithm>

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
    : mesh_(mesh),
      reversed_(oriented_shells(mesh).reversed),
      of_vertex_(outward_normals(mesh, reversed_)) {}

Vec3 Normals::of_triangle(Index triangle) const {
  const Vec3 area = area_vector(mesh_.corners(triangle));
  return normalized(reversed_[triangle] ? -area : area);
}

}  // namespace surfheat::region
