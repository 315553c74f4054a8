#pragma once

#include "mesh/repair/intrinsic_delaunay.hpp"

namespace surfheat {

/// The triangles that the equation is made discrete on, and those around each unknown.
struct Cells : IntrinsicTriangulation {
  Cells(const TriangleMesh& clean, const EdgeRings& rings, const FlipRules& rules)
      : IntrinsicTriangulation(intrinsic_delaunay(clean, rings, rules)),
        stars(stars_of(clean.vertex_count(), triangles)) {}

  /// An unknown's area, in the geometry's unit squared, with each cell's part of it multiplied by
  /// `density(source triangle)`.
  template <class Density>
  double lumped(Index unknown, const Density& density) const {
    return stars.lumped(unknown, [&](Index cell) { return density(source_triangle[cell]); });
  }

  Stars stars;
};

}  // namespace surfheat
