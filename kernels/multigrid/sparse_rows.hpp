#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "kernels/index.hpp"

namespace surfheat::multigrid {

struct Entry {
  Index column = 0;
  double value = 0;
};

/// A sparse matrix on the host, row after row. A row's columns are distinct, and in no order.
struct SparseRows {
  struct Row {
    const Entry* first;
    const Entry* last;

    const Entry* begin() const { return first; }
    const Entry* end() const { return last; }
    Index size() const { return static_cast<Index>(last - first); }
  };

  Index rows() const { return count_of(starts) - 1; }
  Row operator[](Index row) const {
    return {entries.data() + starts[row], entries.data() + starts[row + 1]};
  }

  std::vector<std::size_t> starts;
  std::vector<Entry> entries;
};

/// Adds up the terms of one row by column, through a hash table, so that a row of any length takes
/// linear time.
class RowSum {
 public:
  void add(Index column, double value) {
    Index& place = place_of(column);
    if (place != no_index) {
      entries_[place].value += value;
      return;
    }
    place = count_of(entries_);
    entries_.push_back({column, value});
    if (2 * entries_.size() > places_.size()) {
      grow();
    }
  }

  /// Keeps the `count` largest entries, and scales them to sum to one. Nothing may be added after.
  void keep_largest_as_shares(std::size_t count);

  /// Appends the entries that are not zero to `target`, and starts a new row.
  void move_to(std::vector<Entry>& target);

 private:
  static constexpr std::size_t first_table_size = 64;

  Index& place_of(Index column) {
    // Fibonacci hashing, since a row's columns come in runs.
    std::size_t slot = (static_cast<std::size_t>(column) * 0x9E3779B97F4A7C15U) >> 32U;
    for (;; ++slot) {
      Index& place = places_[slot & (places_.size() - 1)];
      if (place == no_index || entries_[place].column == column) {
        return place;
      }
    }
  }

  void grow();

  std::vector<Entry> entries_;
  std::vector<Index> places_ = std::vector<Index>(first_table_size, no_index);
};

/// The matrix whose rows `fill(row, sum)` adds up, on all threads.
SparseRows build_rows(Index rows, const std::function<void(Index, RowSum&)>& fill);

SparseRows transposed(const SparseRows& matrix, Index columns);

/// A matrix in the sliced ELL form of PackedOperator. Short rows are filled with zeros.
struct SlicedRows {
  std::vector<Index> slice_starts;
  std::vector<Index> columns;
  std::vector<double> values;
};

SlicedRows sliced(const SparseRows& matrix);

}  // namespace surfheat::multigrid
