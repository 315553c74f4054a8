#pragma once

#include <unordered_map>
#include <utility>
#include <vector>

#include "core/index.hpp"
#include "core/parallel.hpp"

namespace surfheat {

/// A sum for each part of a mesh, taken in parallel and in a fixed order. `add(item, sum)` adds an
/// item in [0, item_count) to a partial sum of part `part_of(item)`, unless that is `no_index`.
template <class Sum, class PartOf, class Add>
std::vector<Sum> sum_by_part(Index part_count, Index item_count, const PartOf& part_of,
                             const Add& add) {
  std::vector<std::vector<std::pair<Index, Sum>>> partials(chunk_count(item_count));
  parallel_chunks(item_count, default_chunk_size, [&](std::size_t begin, std::size_t end) {
    std::unordered_map<Index, Sum> own;
    const auto stop = static_cast<Index>(end);
    for (auto item = static_cast<Index>(begin); item < stop;) {
      const Index part = part_of(item);
      if (part == no_index) {
        ++item;
        continue;
      }
      // Neighbours in the list mostly share a part, so one look-up serves many.
      for (Sum& sum = own[part]; item < stop && part_of(item) == part; ++item) {
        add(item, sum);
      }
    }
    partials[begin / default_chunk_size].assign(own.begin(), own.end());
  });
  std::vector<Sum> sums(part_count);
  for (const auto& partial : partials) {
    for (const auto& [part, sum] : partial) {
      sums[part] += sum;
    }
  }
  return sums;
}

}  // namespace surfheat
