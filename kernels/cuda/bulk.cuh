#pragma once

// The GPU's side of kernels/bulk/loops.hpp. kernels/cpu/bulk.hpp says what each function does.

#include <bit>
#include <cstdint>
#include <numeric>

#include "core/buckets.hpp"
#include "core/mirrored.hpp"
#include "kernels/bulk/short_lists.hpp"
#include "kernels/cuda/launch.cuh"

#define SURFHEAT_HERE on_gpu
#define SURFHEAT_LAMBDA [=] __device__
#define SURFHEAT_FUNCTOR __device__

namespace surfheat {
namespace cuda {

// CUB takes long to compile, so these stand in one file.

/// Replaces each number by the sum of those before it.
void scan(Mirrored<Index>& numbers);
void scan(Mirrored<std::size_t>& numbers);
/// As `sort_keys`, by the lowest `bits`.
Mirrored<Index> sort(Mirrored<std::uint32_t>& keys, int bits);
Mirrored<Index> sort(Mirrored<std::uint64_t>& keys, int bits);

}  // namespace cuda

inline namespace on_gpu {

using Here = GpuTag;
inline constexpr Here here;

namespace bulk {

template <class Body>
void for_each(Index count, const Body& body, std::size_t /*chunk*/ = 0) {
  cuda::for_each(count, body);
}

template <class Merger, class Term>
struct MergeTerms : Merger {
  Term term;

  __device__ Merger::Result operator()(Index i) const { return term(i); }
};

template <class Merger, class Term>
Merger::Result reduce(Index count, const Term& term) {
  return cuda::Reducer()(count, MergeTerms<Merger, Term>{{}, term});
}

/// A warp takes a chunk. Its threads find 32 terms at once, and then each adds them all in turn.
template <class Term>
struct SumChunk {
  Index count;
  double* sums;
  Term term;

  __device__ void operator()(Index thread) const {
    const Index begin = thread / warpSize * Index{default_chunk_size};
    const Index size = min(count - begin, Index{default_chunk_size});
    double total = 0;
    for (Index i = thread % warpSize; i - thread % warpSize < size; i += warpSize) {
      const double own = i < size ? term(begin + i) : 0;
#pragma unroll
      for (int lane = 0; lane < 32; ++lane) {
        total += __shfl_sync(~0U, own, lane);
      }
    }
    if (thread % warpSize == 0) {
      sums[thread / warpSize] = total;
    }
  }
};

template <class Term>
double sum(Index count, const Term& term) {
  Mirrored<double> sums(here, chunk_count(count));
  for_each(32 * count_of(sums), SumChunk<Term>{count, sums.edit_on(here), term});
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

template <class Offset, class Size>
struct WriteSizes {
  Offset* sizes;
  Index count;
  Size size;

  __device__ void operator()(Index i) const {
    sizes[i] = i < count ? static_cast<Offset>(size(i)) : 0;
  }
};

template <class Offset, class Size>
Mirrored<Offset> prefix_sums(Index count, const Size& size) {
  Mirrored<Offset> starts(here, count + 1);
  for_each(count + 1, WriteSizes<Offset, Size>{starts.edit_on(here), count, size});
  cuda::scan(starts);
  return starts;
}

struct ListCounted {
  const Index* before;
  Index* indices;

  __device__ void operator()(Index i) const {
    if (before[i + 1] > before[i]) {
      indices[before[i]] = i;
    }
  }
};

template <class Test>
Mirrored<Index> indices_where(Index count, const Test& test) {
  const Mirrored<Index> before = bulk::prefix_sums<Index>(count, test);
  Mirrored<Index> indices(here, before.back());
  for_each(count, ListCounted{before.on(here), indices.edit_on(here)});
  return indices;
}

template <class KeyOf>
struct WriteKeys {
  std::uint32_t* keys;
  Index key_count;
  KeyOf key_of;

  __device__ void operator()(Index i) const {
    const Index key = key_of(i);
    keys[i] = key == no_index ? key_count : key;
  }
};

struct FindStarts {
  const std::uint32_t* keys;
  Index count;
  std::size_t* starts;

  __device__ void operator()(Index key) const {
    starts[key] = count_below(keys, count, static_cast<std::uint32_t>(key));
  }
};

template <class Item, class ItemOf>
struct WriteItems {
  const Index* order;
  Item* items;
  ItemOf item_of;

  __device__ void operator()(Index i) const { items[i] = item_of(order[i]); }
};

template <class Item, class KeyOf, class ItemOf>
Buckets<Item> group(Index key_count, Index count, const KeyOf& key_of, const ItemOf& item_of) {
  Mirrored<std::uint32_t> keys(here, count);
  for_each(count, WriteKeys<KeyOf>{keys.edit_on(here), key_count, key_of});
  const Mirrored<Index> order =
      cuda::sort(keys, static_cast<int>(std::bit_width(static_cast<unsigned>(key_count) | 1U)));
  Mirrored<std::size_t> starts(here, key_count + 1);
  for_each(key_count + 1, FindStarts{keys.on(here), count, starts.edit_on(here)});
  keys = {};
  Mirrored<Item> items(here, starts.back());
  for_each(count_of(items), WriteItems<Item, ItemOf>{order.on(here), items.edit_on(here), item_of});
  return {std::move(starts), std::move(items)};
}

inline Mirrored<Index> sort_keys(Mirrored<std::uint64_t>& keys) {
  return cuda::sort(keys, 64);
}

}  // namespace bulk
}  // namespace on_gpu
}  // namespace surfheat
