#pragma once

#include <functional>
#include <span>
#include <vector>

#include "mesh/cotangent.hpp"
#include "mesh/repair/edge_rings.hpp"

namespace surfheat {

/// Each list is empty, or has an item for every triangle or vertex of the mesh.
struct FlipRules {
  /// Each triangle's side lengths in a metric that keeps its area, in place of those in space;
  /// length k faces corner k. Where neighbours disagree, a weight may stay a little below zero.
  std::span<const std::array<double, 3>> lengths;
  /// If set, it says of two neighbouring triangles whether their edge is a border, and must stay.
  std::function<bool(Index, Index)> is_border;
  /// Set at vertices where heat may cross the rim: those of fixed or loaded open edges. An open
  /// edge between two of them is not flipped, since such a flip presumes that it is insulated.
  std::vector<bool> uninsulated;
  /// Set at vertices of fixed temperature. No edge between two of them is flipped, since heat would
  /// then pass under the line that they hold.
  std::vector<bool> fixed;
};

struct IntrinsicTriangulation {
  IntrinsicTriangles triangles;
  /// Of the last of those, which are second sheets.
  std::vector<Index> first_sheets;

  /// A triangle of the mesh that lies near it, on the same side of every border. A flip leaves its
  /// triangles in their places in the list.
  Index source_triangle(Index triangle) const {
    const Index second = triangle - (count_of(triangles) - count_of(first_sheets));
    return second < 0 ? triangle : first_sheets[second];
  }
};

/// The intrinsic Delaunay triangulation of a mesh from `clean_mesh`: the same vertices and the same
/// surface, with edges flipped until no weight is negative but those that `rules` protect.
/// Bobenko and Springborn, "A Discrete Laplace-Beltrami Operator for Simplicial Surfaces", 2007.
///
/// Where an open or non-manifold edge needs a flip, the triangles around it come in two sheets of
/// share one half: the tufted cover of Sharp and Crane, "A Laplacian for Nonmanifold Triangle
/// Meshes", 2020. On a flat mesh, linear fields stay harmonic at inner vertices, with one
/// exception: a vertex that takes over a stretch of insulated rim through such a flip acts as part
/// of the rim.
IntrinsicTriangulation intrinsic_delaunay(const TriangleMesh& clean, const FlipRules& rules = {},
                                          Processor processor = {});
/// The same on the processor of `placed`, which is that mesh.
IntrinsicTriangulation intrinsic_delaunay(const TriangleMesh& clean, const MeshView& placed,
                                          const EdgeRings& rings, const FlipRules& rules);

/// The operator on that triangulation, for one material with an insulated rim. No weight is
/// negative, every vertex has area, and neither the winding nor the processor matters.
CotangentOperator delaunay_operator(const TriangleMesh& clean, Processor processor = {});

}  // namespace surfheat
