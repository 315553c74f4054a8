#pragma once

#include <array>
#include <vector>

#include "mesh/bool_array.hpp"
#include "mesh/repair/edge_rings.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// How triangles (p, q, r) and (q, p, s) meet.
struct Crease {
  Crease(const Vec3& p, const Vec3& q, const Vec3& r, const Vec3& s);

  /// Whether flipping the edge would move the surface by no more than `depth`.
  bool is_within(double depth) const {
    return bend < 1e-2 && bend * width <= std::max(depth, least_depth);
  }

  double length = 0;
  /// Of the narrower triangle.
  double width = 0;
  /// Between the normals; in radians, while small.
  double bend = 0;
  /// What double precision can tell from none.
  double least_depth = 0;
};

/// How far redrawing may leave a mesh's facets.
struct Leeway {
  /// Of the coordinates.
  double rounding = 0;
  /// The edge that is aimed at. Only slivers that are narrower, and much longer, are redrawn across
  /// their creases.
  double edge = 0;
  /// As a share of the radius of curvature, how far an edge may sag under a curved face. The area
  /// falls by about a quarter of that share. Zero keeps every crease.
  double sag = 0;
};

/// A mesh cut into faces, within which triangles can be redrawn. A face is plane, or is curved and
/// drawn with slivers, as CAD programs do.
struct Faces {
  /// Vertices on either side of a seam may differ, but then lie at the very same point.
  TriangleMesh mesh;
  /// Links the sides across seams too.
  EdgeRings rings;
  /// Set on all sides of each edge that bounds a face.
  BoolArray is_border;
  /// No flip may move a plane face farther.
  double rounding = 0;
  /// For each triangle, the first of its face.
  std::vector<Index> face_of;
  /// For each triangle, how far an edge may sag under it: zero in a plane face. Empty if all are.
  std::vector<double> sags;

  bool is_curved(Index triangle) const { return !sags.empty() && sags[triangle] > 0; }
};

/// Adds to the borders that `is_border` already holds: open, non-manifold and sharp edges, seams,
/// and changes of winding.
Faces find_faces(TriangleMesh mesh, EdgeRings rings, BoolArray is_border, const Leeway& leeway);

/// A point of the mesh, as weights on the corners of a triangle.
struct MeshPoint {
  Index triangle = no_index;
  std::array<double, 3> weights{};
  /// From the point that was sought.
  double distance = 0;

  Vec3 position(const TriangleMesh& mesh) const {
    const auto [a, b, c] = mesh.corners(triangle);
    return a + weights[1] * (b - a) + weights[2] * (c - a);
  }
};

/// The point of a triangle that is nearest to `point`. One on a side owes nothing at all to the
/// third corner, whose value may be NaN.
MeshPoint nearest_in_triangle(const TriangleMesh& mesh, Index triangle, const Vec3& point);

}  // namespace surfheat
