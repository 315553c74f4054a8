#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/index.hpp"
#include "core/raw_vector.hpp"

namespace surfheat {

/// The shape of an octree over items that have Morton keys. A cell is split while it has more than
/// 16 items, unless their keys are all the same. The root is always split.
struct OctreeCells {
  struct Node {
    /// Octant k holds the items of `order` from `starts[k]` up to `starts[k + 1]`.
    std::array<Index, 9> starts;
    /// Bit k is set if octant k is a node too. Otherwise it is a leaf, or empty.
    unsigned split_octants;
    /// Where those nodes begin in the next level, one after another.
    Index first_child;

    bool is_split(int octant) const { return (split_octants >> octant & 1U) != 0; }
    bool is_leaf(int octant) const {
      return !is_split(octant) && starts[octant] < starts[octant + 1];
    }
  };

  /// The items, leaf by leaf, depth first.
  RawVector<Index> order;
  /// The nodes at each depth, from the root down.
  std::vector<RawVector<Node>> levels;
};

/// Nodes are few and dear, so loops over them take small chunks.
inline constexpr std::size_t nodes_per_task = 128;

OctreeCells split_into_cells(const RawVector<std::uint64_t>& keys);

}  // namespace surfheat
