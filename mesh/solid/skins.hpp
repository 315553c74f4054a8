#pragma once

#include <vector>

#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// Face 2 t is the back of triangle t, and face 2 t + 1 its front.
constexpr bool is_front(Index face) {
  return face % 2 == 1;
}

/// The faces that one would paint without passing through the mesh.
struct Skin {
  /// Positive around a chamber. The skin that a piece of the mesh shows outward has minus all that
  /// it holds.
  double volume = 0;
  double area = 0;
  /// The part of that which is the triangles' fronts.
  double front_area = 0;
  /// For a chamber, the outer skin of its piece of the mesh; for an outer skin, itself.
  Index outer = no_index;
  /// For an outer skin, the smallest chamber of another piece that holds it, if any does.
  Index parent = no_index;
  /// One of its faces.
  Index face = 0;
};

struct Skins {
  std::vector<Skin> list;
  std::vector<Index> of_face;
};

/// Of a clean mesh without open edges. Where two triangles coincide, as those of bodies that touch
/// do, each is taken to lie a little behind its own front.
Skins find_skins(const TriangleMesh& mesh);

}  // namespace surfheat
