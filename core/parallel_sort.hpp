#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "core/index.hpp"
#include "core/raw_vector.hpp"

namespace surfheat {

/// Items in order of their keys: those of key k lie from `starts[k]` up to `starts[k + 1]`.
template <class Item, class Offset = std::size_t>
struct Grouped {
  RawVector<Offset> starts;
  RawVector<Item> items;
};

/// As `group_by_key`, in one pass, which is quicker for up to some hundreds of keys.
template <class Item, class Integer, class Emit>
Grouped<Item> group_by_few_keys(std::size_t key_count, Integer source_count, const Emit& emit) {
  constexpr std::size_t most_chunks = 128;
  constexpr std::size_t cache_line = 64 / sizeof(std::size_t);
  const auto sources = static_cast<std::size_t>(source_count);
  const std::size_t chunk_size = std::max(default_chunk_size, sources / most_chunks + 1);
  const std::size_t stride = key_count + cache_line;
  // For each chunk and key, first a count, and then the place of the next item.
  std::vector<std::size_t> places(chunk_count(sources, chunk_size) * stride);
  const auto for_each_item = [&](const auto& visit) {
    parallel_chunks(sources, chunk_size, [&](std::size_t begin, std::size_t end) {
      std::size_t* const own = places.data() + begin / chunk_size * stride;
      for (std::size_t source = begin; source < end; ++source) {
        emit(static_cast<Integer>(source),
             [&](std::size_t key, const Item& item) { visit(own[key]++, item); });
      }
    });
  };
  for_each_item([](std::size_t /*place*/, const Item& /*item*/) {});

  Grouped<Item> grouped{RawVector<std::size_t>(key_count + 1), {}};
  std::size_t total = 0;
  for (std::size_t key = 0; key < key_count; ++key) {
    grouped.starts[key] = total;
    for (std::size_t at = key; at < places.size(); at += stride) {
      total += std::exchange(places[at], total);
    }
  }
  grouped.starts[key_count] = total;
  grouped.items.resize(total);
  for_each_item([&](std::size_t place, const Item& item) { grouped.items[place] = item; });
  return grouped;
}

/// A parallel counting sort. `emit(source, put)` calls `put(key, item)` for each item of a source
/// in [0, source_count), with keys in [0, key_count). It runs twice for each source, to count and
/// to fill. The items of a key keep the order that one thread would have given them.
template <class Item, class Offset = std::size_t, class Integer, class Emit>
Grouped<Item, Offset> group_by_key(Index key_count, Integer source_count, const Emit& emit) {
  // First into blocks of keys, so that each thread then owns its keys, and finds them in its cache.
  constexpr std::size_t most_blocks = 512;
  const auto keys = static_cast<std::size_t>(key_count);
  unsigned shift = 0;
  while (keys >> shift >= most_blocks) {
    ++shift;
  }
  struct Keyed {
    Index key;
    Item item;
  };
  const Grouped<Keyed> blocks =
      group_by_few_keys<Keyed>(most_blocks, source_count, [&](Integer source, const auto& put) {
        emit(source, [&](Index key, const Item& item) {
          put(static_cast<std::size_t>(key) >> shift, Keyed{key, item});
        });
      });

  Grouped<Item, Offset> grouped{RawVector<Offset>(keys + 1), RawVector<Item>(blocks.items.size())};
  grouped.starts[0] = 0;
  Offset* const ends = grouped.starts.data() + 1;
  parallel_chunks(keys, std::size_t{1} << shift, [&](std::size_t begin, std::size_t end) {
    const std::size_t first = blocks.starts[begin >> shift];
    const std::size_t last = blocks.starts[(begin >> shift) + 1];
    std::fill(ends + begin, ends + end, 0);
    for (std::size_t i = first; i < last; ++i) {
      ++ends[blocks.items[i].key];
    }
    auto total = static_cast<Offset>(first);
    for (std::size_t key = begin; key < end; ++key) {
      total += std::exchange(ends[key], total);
    }
    for (std::size_t i = first; i < last; ++i) {
      grouped.items[ends[blocks.items[i].key]++] = blocks.items[i].item;
    }
  });
  return grouped;
}

/// A sample sort. Equal items keep their order, so the result is the same on any number of threads.
template <class Item, class Allocator, class Less = std::less<>>
void parallel_sort(std::vector<Item, Allocator>& items, const Less& less = {}) {
  constexpr std::size_t samples_per_bin = 8;
  const std::size_t bins = std::min<std::size_t>(items.size() / default_chunk_size, 256);
  if (bins < 2) {
    std::stable_sort(items.begin(), items.end(), less);
    return;
  }
  // Places break ties, so that equal items spread over the bins too.
  const auto precedes = [&](std::size_t a, std::size_t b) {
    return a < b ? !less(items[b], items[a]) : less(items[a], items[b]);
  };
  std::vector<std::size_t> samples(bins * samples_per_bin);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    samples[i] = i * items.size() / samples.size();
  }
  std::sort(samples.begin(), samples.end(), precedes);
  std::vector<std::size_t> splitters;
  for (std::size_t bin = 1; bin < bins; ++bin) {
    splitters.push_back(samples[bin * samples_per_bin]);
  }

  const RawVector<std::uint8_t> bin_of = tabulate(items.size(), [&](std::size_t i) {
    return static_cast<std::uint8_t>(
        std::upper_bound(splitters.begin(), splitters.end(), i, precedes) - splitters.begin());
  });
  Grouped<Item> binned = group_by_few_keys<Item>(
      bins, items.size(), [&](std::size_t i, const auto& put) { put(bin_of[i], items[i]); });
  parallel_chunks(bins, 1, [&](std::size_t bin, std::size_t next) {
    Item* const first = binned.items.data() + binned.starts[bin];
    Item* const last = binned.items.data() + binned.starts[next];
    std::stable_sort(first, last, less);
    std::move(first, last, items.data() + binned.starts[bin]);
  });
}

}  // namespace surfheat
