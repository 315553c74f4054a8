#pragma once

#include <array>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "mesh/outline.hpp"
#include "mesh/solid/solid_cells.hpp"
#include "sim/formulas/quadrature.hpp"
#include "sim/model/region.hpp"

namespace surfheat {

/// A box along the lattice's axes, in the geometry's coordinates.
struct LatticeBox {
  Vec3 centre;
  /// From the centre to three of its sides.
  std::array<Vec3, 3> halves;

  /// Of the places from `places.min` to `places.max`.
  LatticeBox(const CellTree& tree, const Bounds& places);
  /// The same, from 0 to 1 within a cell's cube.
  LatticeBox(const SolidCells& cells, Index cell, const Bounds& local)
      : LatticeBox(cells.tree,
                   {cells.keys[cell].place(local.min), cells.keys[cell].place(local.max)}) {}

  Bounds bounds() const;
};

/// The voxels of an image that a region has.
class VoxelSet {
 public:
  explicit VoxelSet(std::shared_ptr<const Mask> mask);
  Cover cover(const LatticeBox& box) const;
  bool holds(const Vec3& point) const;

  /// What is added to the index of a voxel of `other` to give the same voxel here, if the two grids
  /// have the same voxels.
  std::optional<std::array<int, 3>> shift_from(const ImageGrid& other) const;

  bool has(int i, int j, int k) const {
    const ImageGrid& grid = mask_->grid;
    return i >= 0 && j >= 0 && k >= 0 && i < grid.size[0] && j < grid.size[1] && k < grid.size[2] &&
           mask_->inside[grid.offset(i, j, k)] != 0;
  }

 private:
  std::shared_ptr<const Mask> mask_;
  LinearMap to_index_;
};

/// What a region holds of a solid's volume.
struct VolumeShape {
  /// A flag for each body.
  using Bodies = std::vector<bool>;
  struct Combination {
    bool needs_all = false;
    std::vector<const VolumeShape*> parts;
  };

  std::variant<Combination, region::Sphere, region::Box, Quadrature, VoxelSet, Bodies> form;
  std::vector<const VolumeShape*> except;

  /// It may say `crossed` of a box that is not. `body` is `no_index` where it may be any.
  Cover cover(const LatticeBox& box, Index body) const;
  bool holds(const Vec3& point, Index body) const;
};

}  // namespace surfheat
