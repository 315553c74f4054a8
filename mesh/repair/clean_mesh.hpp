#pragma once

#include <optional>
#include <vector>

#include "mesh/surface.hpp"

namespace surfheat {

/// A mesh fit to compute on: every triangle has area, none is repeated but as another
/// sheet, and every vertex is used.
/// It may still be open, non-manifold or badly wound, and it is empty if the input has no area.
struct CleanMesh {
  /// Vertices and triangles keep the input's winding, and until `sort_by_place` its order.
  const TriangleMesh& mesh() const { return borrowed != nullptr ? *borrowed : own_mesh; }

  /// Empty if it is `borrowed`.
  TriangleMesh own_mesh;
  /// For each input vertex, its vertex in `mesh`, or `no_index` if it touches no area.
  std::vector<Index> vertex_of;
  /// For each triangle of `mesh`, the input triangle that it is, or is a piece of. Pieces come from
  /// splits at T-junctions, and all but one piece of each triangle stand at the end.
  std::vector<Index> source_triangle;

  /// Input vertices that share the vertex of an earlier one.
  Index joined_vertices = 0;
  /// Input vertices that map to `no_index`.
  Index unused_vertices = 0;
  /// Dropped for having no area.
  Index degenerate_triangles = 0;
  /// Dropped for having the vertices of an earlier triangle, in either winding.
  Index repeated_triangles = 0;
  /// Kept although they have those of an earlier one, since they are in other groups.
  Index doubled_triangles = 0;
  double join_tolerance = 0;
  /// The input, if that was clean already.
  const TriangleMesh* borrowed = nullptr;
};

/// Vertices within `join_tolerance` become one. Zero joins only equal points, and a negative value
/// none, which is quickest. By default, seams that differ by rounding are closed: see
/// `join_vertices`. A triangle without area that seals a T-junction leaves the junction sealed.
CleanMesh clean_mesh(const TriangleMesh& input, std::optional<double> join_tolerance);
/// The same, but it heeds the surface's Joints, and coincident sheets of different groups all stay.
CleanMesh clean_mesh(const Surface& surface, std::optional<double> join_tolerance);

/// For a mesh that is clean as it was made, such as a mask's. It borrows `mesh`.
CleanMesh clean_already(const TriangleMesh& mesh);

/// A copy that borrows nothing.
CleanMesh with_own_mesh(CleanMesh clean);

/// For each triangle, the first that has the same vertices.
std::vector<Index> first_sheets(const CleanMesh& clean);

}  // namespace surfheat
