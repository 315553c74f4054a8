#pragma once

// What one thread does to a list of its own. A GPU cannot call the standard library's algorithms.

#include <cstddef>
#include <span>

#include "core/host_device.hpp"
#include "core/index.hpp"

namespace surfheat {

/// Lowers the item at `place` into the heap of the first `size`.
template <class Item>
SURFHEAT_HOST_DEVICE void sift_down(Item* items, std::size_t place, std::size_t size) {
  const Item item = items[place];
  for (std::size_t child = 2 * place + 1; child < size; child = 2 * place + 1) {
    child += child + 1 < size && items[child] < items[child + 1] ? 1 : 0;
    if (!(item < items[child])) {
      break;
    }
    items[place] = items[child];
    place = child;
  }
  items[place] = item;
}

/// By insertion, or by a heap for the long lists of hubs.
template <class Item>
SURFHEAT_HOST_DEVICE void sort_list(std::span<Item> list) {
  Item* const items = list.data();
  if (list.size() <= 24) {
    for (std::size_t next = 1; next < list.size(); ++next) {
      const Item item = items[next];
      std::size_t place = next;
      for (; place > 0 && item < items[place - 1]; --place) {
        items[place] = items[place - 1];
      }
      items[place] = item;
    }
    return;
  }
  for (std::size_t place = list.size() / 2; place-- > 0;) {
    sift_down(items, place, list.size());
  }
  for (std::size_t size = list.size() - 1; size > 0; --size) {
    const Item greatest = items[0];
    items[0] = items[size];
    items[size] = greatest;
    sift_down(items, 0, size);
  }
}

/// How many of `count` rising items lie below `limit`.
template <class Item>
SURFHEAT_HOST_DEVICE Index count_below(const Item* items, Index count, Item limit) {
  if (count == 0) {
    return 0;
  }
  // No branch depends on the items, since none could be predicted.
  Index first = 0;
  for (; count > 1; count -= count / 2) {
    first += items[first + count / 2 - 1] < limit ? count / 2 : 0;
  }
  return first + (items[first] < limit ? 1 : 0);
}

}  // namespace surfheat
