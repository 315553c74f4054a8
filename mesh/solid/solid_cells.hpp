#pragma once

#include <cstdint>
#include <span>

#include "mesh/measures.hpp"
#include "mesh/solid/cell_tree.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// A cube's sides go by twice their axis, plus 1 for the upper one.
constexpr int step_across(int side) {
  return side % 2 == 0 ? -1 : 1;
}

/// The part of its cube that a cell fills. Points run from 0 to 1 within the cube.
struct CellShape {
  /// Of the cube's volume.
  double share = 1;
  /// Where the cell's value holds: the cube's centre, moved along the normals of the surface that
  /// cuts it until it is inside the solid.
  Vec3 node{0.5, 0.5, 0.5};
  Vec3 centroid{0.5, 0.5, 0.5};
  Index body = 0;
  /// A bit for each side through which heat passes to another cell.
  std::uint8_t open_sides = 0x3F;
  bool is_cut = false;
  /// Around the piece of solid.
  Bounds bounds{{0, 0, 0}, {1, 1, 1}};
};

/// The cells that fill a solid: a mask's voxels, or an octree's leaves as the surface cuts them. A
/// leaf has a cell for each separate piece of solid in it.
struct SolidCells {
  /// A leaf holds the first of its cells, and the others follow that.
  CellTree tree;
  RawVector<CellKey> keys;
  /// Empty for a mask's voxels, which are whole.
  RawVector<CellShape> shapes;

  Index size() const { return count_of(keys); }
  bool are_voxels() const { return shapes.empty(); }
  const CellShape& shape(Index cell) const {
    static constexpr CellShape whole;
    return are_voxels() ? whole : shapes[cell];
  }

  /// These are in the geometry's coordinates and unit.
  Vec3 point_in(Index cell, const Vec3& local) const {
    return tree.point_at(keys[cell].place(local));
  }
  Vec3 node(Index cell) const { return point_in(cell, shape(cell).node); }
  Vec3 centroid(Index cell) const { return point_in(cell, shape(cell).centroid); }
  double volume(Index cell) const {
    if (are_voxels()) {
      return tree.voxel_volume();
    }
    const double size = keys[cell].size();
    return shapes[cell].share * size * size * size * tree.voxel_volume();
  }
  /// Of its cube, along the lattice's first axis.
  double width(Index cell) const { return keys[cell].size() * norm(tree.lattice().axes[0]); }

  /// Of a leaf's cells in that body, the one that is nearest to `place`, or `no_index`.
  Index cell_in(const CellTree::Node& leaf, Index body, const Vec3& place) const;

  /// Calls `visit(other, side)` for each cell that heat passes to directly.
  template <class Visit>
  void for_each_neighbour(Index cell, const Visit& visit) const {
    if (are_voxels()) {
      tree.for_each_beside(keys[cell], visit);
      return;
    }
    const CellShape& own = shapes[cell];
    for (int side = 0; side < 6; ++side) {
      const auto offer = [&](const CellTree::Node& leaf) {
        const Index other = cell_in(leaf, own.body, keys[cell].place(own.centroid));
        if (other != no_index && (shape(other).open_sides >> (side ^ 1) & 1) != 0) {
          visit(other, side);
        }
      };
      const std::optional<CellTree::Node> next =
          (own.open_sides >> side & 1) != 0
              ? tree.find(keys[cell].beside(side / 2, step_across(side)))
              : std::nullopt;
      if (next && !tree.is_split(*next)) {
        offer(*next);
      }
      for (int octant = 0; next && tree.is_split(*next) && octant < 8; ++octant) {
        if ((octant >> side / 2 & 1) != side % 2) {
          offer(tree.child(*next, octant));
        }
      }
    }
  }
};

/// Puts the cells' numbers in a new tree, which is split as far as they need. Throws BadInput if
/// they do not fit the lattice, or overlap.
CellTree tree_of(const ImageGrid& lattice, std::span<const CellKey> keys);

}  // namespace surfheat
