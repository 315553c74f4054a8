#pragma once

#include <numeric>
#include <vector>

#include "core/index.hpp"
#include "core/raw_vector.hpp"

namespace surfheat {

/// Where each of `count` runs starts if they lie end to end, and last, where they all end. It calls
/// `size(i)` once for each run. `Offset` is an integer that can hold the total.
template <class Offset, class Integer, class Size>
RawVector<Offset> prefix_sums(Integer count, const Size& size) {
  const auto runs = static_cast<std::size_t>(count);
  RawVector<Offset> starts(runs + 1);
  starts[0] = 0;
  std::vector<Offset> before(chunk_count(runs) + 1);
  parallel_chunks(runs, default_chunk_size, [&](std::size_t begin, std::size_t end) {
    Offset sum = 0;
    for (std::size_t i = begin; i < end; ++i) {
      sum += static_cast<Offset>(size(static_cast<Integer>(i)));
      starts[i + 1] = sum;
    }
    before[begin / default_chunk_size + 1] = sum;
  });
  std::partial_sum(before.begin(), before.end(), before.begin());
  parallel_chunks(runs, default_chunk_size, [&](std::size_t begin, std::size_t end) {
    const Offset offset = before[begin / default_chunk_size];
    for (std::size_t i = begin; i < end; ++i) {
      starts[i + 1] += offset;
    }
  });
  return starts;
}

/// What `emit(i, items)` appends to the vector `items` for each i in [0, count), in the order of i.
/// It is called once for each, in parallel.
template <class Item, class Integer, class Emit>
std::vector<Item> collect(Integer count, const Emit& emit) {
  const auto sources = static_cast<std::size_t>(count);
  std::vector<std::vector<Item>> pieces(chunk_count(sources));
  parallel_chunks(sources, default_chunk_size, [&](std::size_t begin, std::size_t end) {
    std::vector<Item> piece;  // Local, since neighbours in `pieces` share a cache line.
    for (std::size_t i = begin; i < end; ++i) {
      emit(static_cast<Integer>(i), piece);
    }
    pieces[begin / default_chunk_size] = std::move(piece);
  });
  const auto starts =
      prefix_sums<std::size_t>(pieces.size(), [&](std::size_t i) { return pieces[i].size(); });
  std::vector<Item> items(starts.back());
  const auto move_piece = [&](std::size_t i) {
    std::vector<Item> piece = std::move(pieces[i]);
    std::move(piece.begin(), piece.end(), items.data() + starts[i]);
  };
  parallel_for(items.empty() ? 0 : pieces.size(), move_piece, 8);
  return items;
}

/// Each i in [0, count) for which `test(i)` holds, rising. It is called once for each, in parallel.
template <class Test>
std::vector<Index> indices_where(Index count, const Test& test) {
  return collect<Index>(count, [&](Index i, std::vector<Index>& indices) {
    if (test(i)) {
      indices.push_back(i);
    }
  });
}

}  // namespace surfheat
