#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "kernels/multigrid/graph.hpp"

namespace surfheat::multigrid {

/// Adds up the terms of one sparse row by column, through a hash table, so that a row of any length
/// takes linear time.
class SparseAccumulator {
 public:
  void add(Index column, double value) {
    if (count_ == used_.size()) {
      grow();
    }
    // No branch asks whether the column is new, since no processor could foresee it.
    Entry& slot = find(column);
    used_[count_] = &slot;
    count_ += slot.column == no_index ? 1 : 0;
    slot = {column, slot.value + value};
  }

  /// Calls `visit(entry)` for each column, in the order of their first terms, and starts a new row.
  template <class Visit>
  void drain(const Visit& visit) {
    for (std::size_t i = 0, count = std::exchange(count_, 0); i < count; ++i) {
      visit(std::exchange(*used_[i], Entry{}));
    }
  }

 private:
  /// So sparse a table that a search nearly always ends at its first slot.
  static constexpr std::size_t slots_per_entry = 8;

  Entry& find(Index column) {
    // Fibonacci hashing, since a row's columns come in runs.
    const auto key = static_cast<std::uint32_t>(column);
    for (std::size_t place = (key * std::uint64_t{0x9E3779B97F4A7C15}) >> shift_;;
         place = (place + 1) & (slots_.size() - 1)) {
      const auto held = static_cast<std::uint32_t>(slots_[place].column);
      if (std::min(held ^ key, ~held) == 0) {  // This column, or `no_index`, in one test.
        return slots_[place];
      }
    }
  }

  void grow();

  std::vector<Entry> slots_;
  std::vector<Entry*> used_;
  std::size_t count_ = 0;
  /// Leaves the bits of a hash that number the slots.
  std::size_t shift_ = 0;
};

}  // namespace surfheat::multigrid
