#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/octree.hpp"
#include "mesh/measures.hpp"

namespace surfheat {

/// Gives a point's path from the octree's root: three bits a level, the root's highest, each as an
/// octant. Sorted by key, points are in the tree's depth-first order.
class MortonKeys {
 public:
  /// The root is the cube on the low corner of `bounds`.
  explicit MortonKeys(const Bounds& bounds) : corner_(bounds.min) {
    const Vec3 size = bounds.size();
    const double side = std::max({size.x, size.y, size.z});
    cells_per_unit_ = side > 0 ? cells / side : 0;
  }

  SURFHEAT_HOST_DEVICE std::uint64_t operator()(const Vec3& point) const {
    const Vec3 cell = cells_per_unit_ * (point - corner_);
    return spread_bits(cell.x) | spread_bits(cell.y) << 1U | spread_bits(cell.z) << 2U;
  }

 private:
  static constexpr double cells = 1U << static_cast<unsigned>(octree_max_depth);

  /// Moves bit k of a cell's 21-bit number to bit 3k, halving the runs that travel together.
  SURFHEAT_HOST_DEVICE static std::uint64_t spread_bits(double cell) {
    std::uint64_t bits = static_cast<std::uint32_t>(std::min(std::max(0.0, cell), cells - 1));
    bits = (bits | bits << 32U) & 0x001f00000000ffffU;
    bits = (bits | bits << 16U) & 0x001f0000ff0000ffU;
    bits = (bits | bits << 8U) & 0x100f00f00f00f00fU;
    bits = (bits | bits << 4U) & 0x10c30c30c30c30c3U;
    return (bits | bits << 2U) & 0x1249249249249249U;
  }

  Vec3 corner_;
  double cells_per_unit_;
};

}  // namespace surfheat
