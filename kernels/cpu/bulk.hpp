#pragma once

// The CPU's side of kernels/bulk/loops.hpp.

#include <cstdint>

#include "core/buckets.hpp"
#include "core/mirrored.hpp"

#define SURFHEAT_HERE on_cpu
#define SURFHEAT_LAMBDA [=]
#define SURFHEAT_FUNCTOR

namespace surfheat::inline on_cpu {

using Here = CpuTag;
inline constexpr Here here;

namespace bulk {

/// Calls `body(i)` for each i in [0, count). A task of the CPU's takes a `chunk` of them.
template <class Body>
void for_each(Index count, const Body& body, std::size_t chunk = default_chunk_size) {
  parallel_chunks(count, chunk, [&](std::size_t begin, std::size_t end) {
    // No store can reach a copy, so what it holds may stay in registers.
    const Body own = body;
    const auto last = static_cast<Index>(end);
    for (auto i = static_cast<Index>(begin); i < last; ++i) {
      own(i);
    }
  });
}

/// Merges `term(i)`, from a `Result{}`. The order differs by processor, so no merge may round.
template <class Merger, class Term>
Merger::Result reduce(Index count, const Term& term) {
  using Result = Merger::Result;
  return parallel_reduce(count, Result{}, term,
                         [](const Result& a, const Result& b) { return Merger::merge(a, b); });
}

/// Of `term(i)`, in the order of `parallel_sum`, so that it rounds alike on both processors.
template <class Term>
double sum(Index count, const Term& term) {
  return parallel_sum(count, term);
}

/// Where each of `count` runs of `size(i)` items starts, and last, where they all end.
template <class Offset, class Size>
Mirrored<Offset> prefix_sums(Index count, const Size& size) {
  return surfheat::prefix_sums<Offset>(count, size);
}

/// Each i in [0, count) that passes the test, rising.
template <class Test>
Mirrored<Index> indices_where(Index count, const Test& test) {
  const std::vector<Index> found = surfheat::indices_where(count, test);
  return surfheat::tabulate(found.size(), [&](std::size_t i) { return found[i]; });
}

/// Puts `item_of(i)` into the bucket `key_of(i)`, by rising i, unless that is `no_index`.
template <class Item, class KeyOf, class ItemOf>
Buckets<Item> group(Index key_count, Index count, const KeyOf& key_of, const ItemOf& item_of) {
  const auto emit = [&](Index i, const auto& put) {
    if (const Index key = key_of(i); key != no_index) {
      put(key, item_of(i));
    }
  };
  // The general sort leaves all the items of a key to one thread.
  constexpr Index few_keys = 512;
  return Buckets<Item>(key_count <= few_keys ? group_by_few_keys<Item>(key_count, count, emit)
                                             : group_by_key<Item>(key_count, count, emit));
}

/// Sorts the keys, and returns the place that each had. Equal ones keep their order.
inline Mirrored<Index> sort_keys(Mirrored<std::uint64_t>& keys) {
  struct Entry {
    std::uint64_t key;
    Index place;
  };
  std::uint64_t* const key = keys.edit_on(here);
  const Index count = count_of(keys);
  RawVector<Entry> entries = surfheat::tabulate(count, [&](Index i) { return Entry{key[i], i}; });
  if (parallel_any(count, [&](Index i) { return i > 0 && key[i] < key[i - 1]; })) {
    parallel_sort(entries, [](const Entry& a, const Entry& b) { return a.key < b.key; });
  }
  return surfheat::tabulate(count, [&](Index i) {
    key[i] = entries[i].key;
    return entries[i].place;
  });
}

}  // namespace bulk
}  // namespace surfheat::inline on_cpu
