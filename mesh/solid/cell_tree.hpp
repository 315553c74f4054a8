#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "core/index.hpp"
#include "core/linear_map.hpp"
#include "core/raw_vector.hpp"
#include "mesh/mask/image.hpp"

namespace surfheat {

/// A cube of the lattice. Those of level 0 are its voxels, and each level halves them.
struct CellKey {
  std::array<int, 3> at{};
  int level = 0;

  bool operator==(const CellKey&) const = default;

  CellKey beside(int axis, int step) const {
    CellKey other = *this;
    other.at[axis] += step;
    return other;
  }
  /// Bits 0, 1 and 2 of `octant` choose the upper half along each axis.
  CellKey child(int octant) const {
    return {{2 * at[0] + (octant & 1), 2 * at[1] + (octant >> 1 & 1), 2 * at[2] + (octant >> 2)},
            level + 1};
  }
  CellKey ancestor(int coarser) const {
    const int shift = level - coarser;
    return {{at[0] >> shift, at[1] >> shift, at[2] >> shift}, coarser};
  }

  /// In voxels of level 0, as are the next two.
  double size() const { return 1.0 / (1 << level); }
  /// Of a point that runs from 0 to 1 within the cube.
  Vec3 place(const Vec3& local) const {
    return size() * (local + Vec3{1.0 * at[0], 1.0 * at[1], 1.0 * at[2]});
  }
  Vec3 centre() const { return place({0.5, 0.5, 0.5}); }
};

/// A lattice of voxels with an octree in each, as an indirection pool. It has a slot for each cube,
/// and a leaf's slot holds a number.
class CellTree {
 public:
  struct Node {
    std::size_t slot = 0;
    CellKey key;
  };

  static constexpr int deepest_level = 18;
  /// Leaves are listed by bricks of this many voxels a side, so that a run of them is compact.
  static constexpr int brick_size = 16;

  CellTree() = default;
  /// The lattice's axes are at right angles. Every voxel is a leaf that holds `no_index`.
  explicit CellTree(const ImageGrid& lattice);

  const ImageGrid& lattice() const { return lattice_; }
  double voxel_volume() const { return voxel_volume_; }
  /// A place counts voxels from the lattice's corner. A point is in the geometry's coordinates.
  Vec3 place_of(const Vec3& point) const { return to_places_(point - corner_); }
  Vec3 point_at(const Vec3& place) const { return corner_ + LinearMap{lattice_.axes}(place); }

  /// That very cube, or the larger leaf that holds it. None outside the lattice.
  std::optional<Node> find(const CellKey& key) const {
    const auto [i, j, k] = key.ancestor(0).at;
    const std::array<int, 3>& size = lattice_.size;
    if (i < 0 || j < 0 || k < 0 || i >= size[0] || j >= size[1] || k >= size[2]) {
      return std::nullopt;
    }
    Node node{lattice_.offset(i, j, k), {{i, j, k}}};
    while (node.key.level < key.level && is_split(node)) {
      const auto [x, y, z] = key.ancestor(node.key.level + 1).at;
      node = child(node, (x & 1) | (y & 1) << 1 | (z & 1) << 2);
    }
    return node;
  }
  std::optional<Node> leaf_at(const Vec3& place) const;

  bool is_split(const Node& node) const { return slots_[node.slot] < no_index; }
  Node child(const Node& node, int octant) const {
    const auto block = static_cast<std::size_t>(-2 - slots_[node.slot]);
    return {lattice_.voxel_count() + 8 * block + octant, node.key.child(octant)};
  }

  /// A leaf's number, which is `no_index` or more.
  Index operator[](const Node& leaf) const { return slots_[leaf.slot]; }
  Index& operator[](const Node& leaf) { return slots_[leaf.slot]; }
  Index slot_count() const { return count_of(slots_); }

  /// Calls `visit(number, side)` for each voxel beside that one that has a number. None is split.
  template <class Visit>
  void for_each_beside(const CellKey& voxel, const Visit& visit) const {
    const Index* const slot = &slots_[lattice_.offset(voxel.at[0], voxel.at[1], voxel.at[2])];
    std::ptrdiff_t stride = 1;
    for (int axis = 0; axis < 3; stride *= lattice_.size[axis++]) {
      if (voxel.at[axis] > 0 && slot[-stride] != no_index) {
        visit(slot[-stride], 2 * axis);
      }
      if (voxel.at[axis] + 1 < lattice_.size[axis] && slot[stride] != no_index) {
        visit(slot[stride], 2 * axis + 1);
      }
    }
  }

  /// Splits whatever holds the cube, until it is a node itself.
  Node make(const CellKey& key);
  /// Splits the cube, and whatever else keeps the leaves at each face within one level.
  void split(const CellKey& key);

  int brick_count() const { return bricks_[0] * bricks_[1] * bricks_[2]; }
  /// Calls `visit(node)` for each voxel of the brick.
  template <class Visit>
  void for_each_voxel(int brick, const Visit& visit) const {
    const std::array first{brick % bricks_[0] * brick_size,
                           brick / bricks_[0] % bricks_[1] * brick_size,
                           brick / bricks_[0] / bricks_[1] * brick_size};
    const auto end = [&](int axis) {
      return std::min(first[axis] + brick_size, lattice_.size[axis]);
    };
    for (int k = first[2]; k < end(2); ++k) {
      for (int j = first[1]; j < end(1); ++j) {
        for (int i = first[0]; i < end(0); ++i) {
          visit(Node{lattice_.offset(i, j, k), {{i, j, k}}});
        }
      }
    }
  }
  /// Brick by brick, and depth first.
  std::vector<Node> leaves() const;

 private:
  void divide(const Node& leaf);
  void list_leaves(const Node& node, std::vector<Node>& leaves) const;

  ImageGrid lattice_;
  Vec3 corner_;
  LinearMap to_places_;
  double voxel_volume_ = 0;
  std::array<int, 3> bricks_{};
  /// The voxels, and then blocks of eight. A slot that is split into block b holds -2 - b.
  RawVector<Index> slots_;
};

}  // namespace surfheat
