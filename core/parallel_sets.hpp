#pragma once

#include <algorithm>
#include <atomic>

#include "core/index.hpp"
#include "core/raw_vector.hpp"

namespace surfheat {

/// Sets of indices that threads can merge at once. A parent is always below its child, so the
/// lowest member stands for each set, whatever the order of the merges.
class ConcurrentSets {
 public:
  explicit ConcurrentSets(Index count) : parent_(count) {
    parallel_for(count, [&](Index item) { parent_[item].store(item, relaxed); });
  }

  /// The lowest member of the item's set, once all merges have ended.
  Index find(Index item) {
    Index parent = parent_of(item);
    for (Index above = parent_of(parent); above != parent; above = parent_of(parent)) {
      // No merge writes here, since the item is no root; and any ancestor will do as its parent.
      parent_[item].store(above, relaxed);
      item = parent;
      parent = above;
    }
    return parent;
  }

  void merge(Index a, Index b) {
    // Neighbours mostly have one parent already.
    while (parent_of(a) != parent_of(b)) {
      a = find(a);
      b = find(b);
      Index higher = std::max(a, b);
      if (a == b || parent_[higher].compare_exchange_weak(higher, std::min(a, b), relaxed)) {
        return;
      }
    }
  }

 private:
  static constexpr std::memory_order relaxed = std::memory_order_relaxed;

  Index parent_of(Index item) const { return parent_[item].load(relaxed); }

  RawVector<std::atomic<Index>> parent_;
};

}  // namespace surfheat
