#pragma once

#include <span>
#include <vector>

#include "core/index.hpp"
#include "core/mirrored.hpp"

namespace surfheat {

using Columns = std::vector<std::vector<double>>;

/// Fields of one length, one after another, on either processor.
struct ColumnTable {
  /// The values are unset.
  ColumnTable(Processor processor, Index row_count, Index column_count)
      : rows(row_count),
        count(column_count),
        values(processor, std::size_t{1} * row_count * column_count) {}

  ColumnTable(const Columns& lists) : ColumnTable({}, count_of(lists.front()), count_of(lists)) {
    for (Index column = 0; column < count; ++column) {
      std::copy(lists[column].begin(), lists[column].end(), (*this)[column].begin());
    }
  }

  Columns lists() const {
    Columns all;
    for (Index column = 0; column < count; ++column) {
      all.emplace_back((*this)[column].begin(), (*this)[column].end());
    }
    return all;
  }

  std::size_t size() const { return count; }
  /// On the host.
  std::span<const double> operator[](std::size_t column) const {
    return {values.data() + column * rows, static_cast<std::size_t>(rows)};
  }
  std::span<double> operator[](std::size_t column) {
    return {values.edit().data() + column * rows, static_cast<std::size_t>(rows)};
  }

  Index rows;
  Index count;
  Mirrored<double> values;
};

/// Numbers side by side, with `width` to a row, as callers and the column kernels have them.
template <class Number>
struct Interleaved {
  Number* first;
  std::size_t width;
};

/// Sets all `count` of a row of `to`, from the table's columns and then with zeros.
SURFHEAT_ON_BOTH(void, interleave_floats, const ColumnTable& table, Index count,
                 Interleaved<float> to);
SURFHEAT_ON_BOTH(void, interleave_doubles, const ColumnTable& table, Index count,
                 Interleaved<double> to);
/// Sets all of the table.
SURFHEAT_ON_BOTH(void, separate_floats, Interleaved<const float> from, ColumnTable& table);
SURFHEAT_ON_BOTH(void, separate_doubles, Interleaved<const double> from, ColumnTable& table);

template <class Number>
void interleave(Processor processor, const ColumnTable& table, Index count,
                Interleaved<Number> to) {
  if constexpr (std::is_same_v<Number, float>) {
    interleave_floats(processor, table, count, to);
  } else {
    interleave_doubles(processor, table, count, to);
  }
}

template <class Number>
void separate(Processor processor, Interleaved<const Number> from, ColumnTable& table) {
  if constexpr (std::is_same_v<Number, float>) {
    separate_floats(processor, from, table);
  } else {
    separate_doubles(processor, from, table);
  }
}

}  // namespace surfheat
