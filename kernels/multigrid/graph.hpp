#pragma once

#include <cstddef>

#include "core/raw_vector.hpp"
#include "kernels/packed_operator.hpp"

namespace surfheat::multigrid {

struct Entry {
  Index column = no_index;
  double value = 0;
};

/// The conductances between the rows of a level, on the host, in the sliced ELL form of
/// PackedOperator. An entry in a row's own column is no link, and its value is zero.
struct Graph {
  class Iterator {
   public:
    Iterator(const Index* columns, const double* values, std::size_t place)
        : columns_(columns), values_(values), place_(place) {}

    Entry operator*() const { return {columns_[place_], values_[place_]}; }
    void operator++() { place_ += slice_rows; }
    bool operator!=(std::size_t end) const { return place_ < end; }

   private:
    const Index* columns_;
    const double* values_;
    std::size_t place_;
  };

  struct Row {
    Iterator first;
    std::size_t last;

    Iterator begin() const { return first; }
    std::size_t end() const { return last; }
  };

  /// A row's entries are at every `slice_rows`th place from `first` up to `last`.
  std::size_t first(Index row) const {
    return static_cast<std::size_t>(slice_starts[row / slice_rows]) * slice_rows + row % slice_rows;
  }
  std::size_t last(Index row) const {
    return static_cast<std::size_t>(slice_starts[row / slice_rows + 1]) * slice_rows;
  }

  Row operator[](Index row) const {
    return {{columns.data(), values.data(), first(row)}, last(row)};
  }

  Index rows = 0;
  RawVector<Index> slice_starts;
  RawVector<Index> columns;
  RawVector<double> values;
};

/// Cuts all links of the rows whose `inverse_capacity` is zero. The graph has no values yet.
void cut_fixed_rows(Graph& graph, const RawVector<double>& inverse_capacity);

/// Gives the graph an operator's conductances, but for those of the links that were cut.
void set_conductances(Graph& graph, RawVector<double> conductances);

}  // namespace surfheat::multigrid
