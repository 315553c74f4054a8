#pragma once

#include <array>

#include "mesh/triangle_mesh.hpp"

namespace surfheat {

struct PrincipalAxis {
  /// A unit vector.
  Vec3 direction;
  /// The standard deviation of the surface's area along it.
  double spread = 0;
};

/// Of a mesh of at least one triangle, from the least spread to the greatest. Those of a large
/// mesh are estimated from a sample of its triangles.
std::array<PrincipalAxis, 3> principal_axes(const TriangleMesh& mesh);

}  // namespace surfheat
