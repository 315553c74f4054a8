#pragma once

#include "mesh/repair/intrinsic_delaunay.hpp"

namespace surfheat {

/// The triangles that the equation is made discrete on, and those around each unknown. They stay on
/// the processor that made them.
struct Cells : IntrinsicTriangulation {
  Cells(const TriangleMesh& clean, const MeshView& placed, const EdgeRings& rings,
        const FlipRules& rules)
      : IntrinsicTriangulation(intrinsic_delaunay(clean, placed, rings, rules)),
        processor(placed.processor),
        stars(stars_of(processor, clean.vertex_count(), triangles,
                       intrinsic_areas(processor, triangles))) {}

  /// `value(source triangle)` for each cell, or if that `is_uniform`, once for all.
  template <class Value>
  auto by_cell(const Value& value, bool is_uniform = false) const {
    return tabulate(is_uniform ? 1 : count_of(triangles),
                    [&](Index cell) { return value(source_triangle(cell)); });
  }

  /// Each unknown's area, in the geometry's unit squared, with each cell's part of it multiplied by
  /// `density(source triangle)`.
  template <class Density>
  Mirrored<double> lumped(const Density& density, bool is_uniform = false) const {
    return lumped_areas(processor, stars, by_cell(density, is_uniform));
  }

  Processor processor;
  Stars stars;
};

}  // namespace surfheat
