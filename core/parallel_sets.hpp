#pragma once

#include "core/atomics.hpp"
#include "core/index.hpp"
#include "core/raw_vector.hpp"

namespace surfheat {

/// Sets of indices that the threads of either processor can merge at once. Each item starts as its
/// own parent. A parent is always below its child, so the lowest member stands for each set,
/// whatever the order of the merges.
struct SharedSets {
  Index* parents;

  /// The lowest member of the item's set, once all merges have ended.
  SURFHEAT_HOST_DEVICE Index find(Index item) const {
    Index parent = parent_of(item);
    for (Index above = parent_of(parent); above != parent; above = parent_of(parent)) {
      // No merge writes here, since the item is no root; and any ancestor will do as its parent.
      store_shared(parents[item], above);
      item = parent;
      parent = above;
    }
    return parent;
  }

  SURFHEAT_HOST_DEVICE void merge(Index a, Index b) const {
    // Neighbours mostly have one parent already.
    while (parent_of(a) != parent_of(b)) {
      a = find(a);
      b = find(b);
      const Index higher = a > b ? a : b;
      if (a == b || replace_shared(parents[higher], higher, a > b ? b : a) == higher) {
        return;
      }
    }
  }

  SURFHEAT_HOST_DEVICE Index parent_of(Index item) const { return load_shared(parents[item]); }
};

/// Such sets on the host, with their memory.
class ConcurrentSets {
 public:
  explicit ConcurrentSets(Index count)
      : parents_(tabulate(count, [](Index item) { return item; })) {}

  Index find(Index item) { return SharedSets{parents_.data()}.find(item); }
  void merge(Index a, Index b) { SharedSets{parents_.data()}.merge(a, b); }

 private:
  RawVector<Index> parents_;
};

}  // namespace surfheat
