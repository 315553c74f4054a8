#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mesh/measures.hpp"

namespace surfheat {

struct Spread {
  double min = 0;
  double median = 0;
  double max = 0;
};

/// What `surfheat info` says of a mesh. Lengths are in the mesh's unit. From `area` on, all is
/// measured on the clean mesh, which is what a run computes on.
struct MeshReport {
  /// As the input has them.
  Index vertices = 0;
  Index triangles = 0;

  /// As in `CleanMesh`.
  Index joined_vertices = 0;
  Index unused_vertices = 0;
  Index degenerate_triangles = 0;
  Index repeated_triangles = 0;
  double join_tolerance = 0;

  double area = 0;
  /// Enclosed, whatever the winding, if the whole mesh is closed and has no inner walls. Cavities
  /// count against it.
  std::optional<double> volume;
  Bounds bounds;
  /// Pieces that hang together through shared vertices.
  Index parts = 0;
  Index euler_characteristic = 0;

  Index edges = 0;
  /// With one triangle.
  Index open_edges = 0;
  Index boundary_loops = 0;
  /// With more than two triangles.
  Index non_manifold_edges = 0;
  /// With two triangles that are wound against each other.
  Index inconsistent_edges = 0;
  /// Wound against their shell: see `oriented_shells`.
  Index reversed_triangles = 0;

  /// In degrees.
  double smallest_angle = 0;
  double largest_angle = 0;
  Spread edge_length;
  /// See `typical_edge_length`.
  double typical_edge = 0;
  /// Of the edges with two triangles, those whose cotangent weight is below -1e-6 before flips.
  double negative_weight_share = 0;
  /// K_ii / M_ii, on the mesh's own triangles and after intrinsic Delaunay flips.
  Spread stiffness;
  Spread delaunay_stiffness;
};

MeshReport report_mesh(const TriangleMesh& mesh, std::optional<double> join_tolerance);

/// Whether the mesh is fit to use, and then what else a user should know or do, an item each.
std::vector<std::string> advice(const MeshReport& report);

/// The triangles' longest sides, averaged by area. The mesh cannot resolve heat that has spread
/// less far than this.
double typical_edge_length(const TriangleMesh& mesh);

}  // namespace surfheat
