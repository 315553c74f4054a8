#pragma once

#include <array>

#include "mesh/repair/edge_rings.hpp"
#include "mesh/repair/triangles.hpp"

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

/// A mesh cut into flat regions, within which triangles can be redrawn without changing anything.
struct FlatRegions {
  /// Vertices on either side of a seam may differ, but then lie at the very same point.
  TriangleMesh mesh;
  /// Links the sides across seams too.
  EdgeRings rings;
  /// Set on all sides of each edge that bounds a region.
  Flags is_border;
  /// No flip may move the surface farther.
  double rounding = 0;
};

/// Adds to the borders that `is_border` already holds: open, non-manifold and sharp edges, seams,
/// and changes of winding. Along a sliver much longer than `max_edge`, a crease no deeper than
/// `rounding` is not sharp.
FlatRegions find_flat_regions(TriangleMesh mesh, EdgeRings rings, Flags is_border, double rounding,
                              double max_edge);

/// A point of the mesh, as weights on the corners of a triangle.
struct MeshPoint {
  Index triangle = no_index;
  std::array<double, 3> weights{};
};

/// Finds a point in the region of the triangle `start`. The nearer that is, the quicker.
MeshPoint locate(const FlatRegions& regions, const Vec3& point, Index start);

}  // namespace surfheat
