#pragma once

#include <vector>

#include "kernels/device.hpp"
#include "kernels/field_comparison.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// How a mesh A lies on a mesh B.
struct MeshMatch {
  VertexMatching vertices;
  /// From the vertices of A that are kept to the surface B. The mean square is by area.
  double rms_distance = 0;
  double max_distance = 0;
  /// From the vertices of B to the surface A.
  double max_distance_from_b = 0;
  /// Vertices of A that have an area, and those of them that were too far from B.
  Index used = 0;
  Index left_out = 0;

  bool is_same_mesh() const { return vertices.partners.empty(); }
};

/// Pairs each vertex of `a` with the nearest point of `b`, unless that is beyond `max_distance`.
/// Meshes that differ only by rounding are paired vertex by vertex, which also tells the two sides
/// of a cut apart. Both are in the same coordinates, and `areas` are those of the vertices of `a`.
MeshMatch match_meshes(const Device& device, const TriangleMesh& a, std::vector<double> areas,
                       const TriangleMesh& b, double max_distance);

}  // namespace surfheat
