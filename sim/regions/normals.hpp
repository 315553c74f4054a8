#pragma once

#include <span>
#include <vector>

#include "kernels/bytecode.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat::region {

bool uses_normal(std::span<const Instruction> code);

/// The unit normals that expressions see on a clean mesh, which must outlive them.
class Normals {
 public:
  explicit Normals(const TriangleMesh& mesh);

  Vec3 of_triangle(Index triangle) const;
  const Vec3& of_vertex(Index vertex) const { return of_vertex_[vertex]; }

 private:
  const TriangleMesh& mesh_;
  Flags reversed_;
  std::vector<Vec3> of_vertex_;
};

}  // namespace surfheat::region
