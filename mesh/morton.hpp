#pragma once

#include <cstdint>
#include <vector>

#include "kernels/raw_vector.hpp"
#include "mesh/measures.hpp"

namespace surfheat {

/// A point's path from the octree's root: three bits a level, the root's highest, each as an
/// octant. Sorted by key, points are in the tree's depth-first order.
struct MortonEntry {
  std::uint64_t key = 0;
  Index item = 0;

  bool operator<(const MortonEntry& other) const { return key < other.key; }
};

/// The points in depth-first order, in the tree whose root is the cube on the low corner of
/// `bounds`. Points in one deepest cell keep their order.
RawVector<MortonEntry> morton_order(const std::vector<Vec3>& points, const Bounds& bounds);

}  // namespace surfheat
