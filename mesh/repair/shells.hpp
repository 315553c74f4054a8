#pragma once

#include <vector>

#include "mesh/bool_array.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// Triangles that hang together through edges. A closed skin is a shell of its own, even where it
/// touches another or carries a fin.
struct Shell {
  bool closed = false;
  double area = 0;
  /// Of a closed shell, once oriented: negative for the wall of a cavity.
  double volume = 0;
  /// A wall inside the skin, such as a baffle, makes `volume` only an estimate.
  bool has_inner_wall = false;
};

struct Shells {
  std::vector<Shell> list;
  std::vector<Index> of_triangle;
  /// Set for the triangles whose winding must be reversed to orient their shell.
  BoolArray reversed;
  /// From `outermost_shells`. It is empty unless there may be a cavity.
  std::vector<Index> outermost;
};

/// Orients a mesh from `clean_mesh`. Closed shells face outward whatever their winding, but for a
/// consistently wound shell inside another that is wound the opposite way: it faces into its
/// cavity. Other shells follow the winding of most of their area.
Shells oriented_shells(const TriangleMesh& clean);

/// Unit vertex normals of the oriented shells, weighted by area.
std::vector<Vec3> outward_normals(const TriangleMesh& clean);
std::vector<Vec3> outward_normals(const TriangleMesh& clean, const BoolArray& reversed);

}  // namespace surfheat
