#pragma once

#include <cstdint>
#include <vector>

#include "mesh/measures.hpp"
#include "mesh/solid/cell_tree.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// The part of a triangle that lies in one leaf. Lengths are in the leaf's width, and points run
/// from 0 to 1 within it, along the lattice's axes.
struct Facet {
  CellTree::Node leaf;
  Index triangle = 0;
  /// Of the piece of solid behind it. `no_index` until that is known, or if it is next to nothing.
  Index cell = no_index;
  /// Outward, and of length 1.
  Vec3 normal;
  double area = 0;
  Vec3 centroid;
  /// The means of the coordinates' squares.
  Vec3 squares;
  /// The shares of its area that go to the triangle's corners. Each has the third of the triangle
  /// that is nearest to it, between the medians.
  Vec3 corner_shares;
  /// Its term of Green's integral for the open area on the leaf's upper side along the first axis.
  double top = 0;
  Bounds bounds;
  /// Bit k is set if some of the side that faces corner k is in the leaf.
  std::uint8_t sides = 0;
};

/// The mesh, in the tree's places. No vertex lies on a side of any cube.
TriangleMesh placed_in(const CellTree& tree, const TriangleMesh& mesh);

/// Triangle after triangle. The lattice is of cubes, and holds the mesh, which is `placed_in` it.
std::vector<Facet> find_facets(const CellTree& tree, const TriangleMesh& placed);

/// For each triangle, the deepest level of any leaf that it meets.
RawVector<int> deepest_levels(const CellTree& tree, const TriangleMesh& placed);

}  // namespace surfheat
