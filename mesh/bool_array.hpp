#pragma once

#include <atomic>
#include <span>
#include <utility>
#include <valarray>
#include <vector>

#include "core/parallel_scan.hpp"

namespace surfheat {

/// A yes or no for each item. Unlike a vector<bool>, threads can fill it.
using BoolArray = std::valarray<bool>;

/// `test(i)` for each i in [0, count), in parallel.
template <class Test>
BoolArray bools_where(Index count, const Test& test) {
  BoolArray values(count);
  parallel_for(count, [&](Index i) { values[i] = test(i); });
  return values;
}

/// Sets a value that other threads may be setting too. None may read it until the loop has ended.
inline void set_shared(bool& value) {
  // Looking first keeps the cache line shared.
  if (const std::atomic_ref shared(value); !shared.load(std::memory_order_relaxed)) {
    shared.store(true, std::memory_order_relaxed);
  }
}

/// `count` values, of which those at `places` are true.
inline BoolArray bools_at(std::size_t count, std::span<const Index> places) {
  BoolArray values(count);
  parallel_for(places.size(), [&](std::size_t i) { set_shared(values[places[i]]); });
  return values;
}

inline bool any_true(const BoolArray& values) {
  return parallel_any(values.size(), [&](std::size_t i) { return values[i]; });
}

/// The places of the true values, rising.
inline std::vector<Index> indices_of(const BoolArray& values) {
  return indices_where(count_of(values), [&](Index i) { return values[i]; });
}

/// 0, 1, ..., count - 1.
inline std::vector<Index> all_indices(Index count) {
  std::vector<Index> indices(count);
  parallel_for(count, [&](Index i) { indices[i] = i; });
  return indices;
}

/// Those of `places`, which are distinct, that are not yet taken. Afterwards all are.
inline std::vector<Index> take_untaken(const std::vector<Index>& places, BoolArray& is_taken) {
  return collect<Index>(places.size(), [&](std::size_t i, std::vector<Index>& untaken) {
    if (!std::exchange(is_taken[places[i]], true)) {
      untaken.push_back(places[i]);
    }
  });
}

}  // namespace surfheat
