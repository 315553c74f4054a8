#pragma once

#include <memory>
#include <new>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/parallel.hpp"

namespace surfheat {

/// Leaves a plain item unset where std::allocator would give it a default value.
template <class Item>
struct RawAllocator {
  using value_type = Item;

  RawAllocator() = default;
  template <class Other>
  explicit RawAllocator(const RawAllocator<Other>& /*other*/) {}

  Item* allocate(std::size_t count) { return std::allocator<Item>().allocate(count); }
  void deallocate(Item* items, std::size_t count) {
    std::allocator<Item>().deallocate(items, count);
  }

  template <class Made>
  void construct(Made* place) {
    if constexpr (!std::is_trivially_copy_constructible_v<Made>) {
      ::new (place) Made;
    }
  }

  bool operator==(const RawAllocator& /*other*/) const { return true; }
  bool operator!=(const RawAllocator& /*other*/) const { return false; }
};

/// A vector whose new items are unset, so that threads can fill it without one thread zeroing it
/// first. `RawVector<int>(n)` and `resize(n)` leave items that must be written before they are
/// read.
template <class Item>
using RawVector = std::vector<Item, RawAllocator<Item>>;

/// `item(i)` for each i in [0, count), in parallel.
template <class Integer, class MakeItem>
auto tabulate(Integer count, const MakeItem& item) {
  using Item = std::decay_t<decltype(item(count))>;
  static_assert(!std::is_same_v<Item, bool>, "threads cannot share a vector of bool");
  RawVector<Item> items(count);
  parallel_for(count, [&](Integer i) { items[i] = item(i); });
  return items;
}

/// `count` copies of `item`, written in parallel.
template <class Item>
RawVector<Item> filled(std::size_t count, const Item& item) {
  return tabulate(count, [&](std::size_t /*i*/) { return item; });
}

}  // namespace surfheat
