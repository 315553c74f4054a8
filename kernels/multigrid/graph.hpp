#pragma once

#include "core/mirrored.hpp"
#include "kernels/sliced_view.hpp"

namespace surfheat::multigrid {

struct Entry {
  Index column = no_index;
  double value = 0;
};

/// A Graph in a processor's memory. `links[row]` is a range of entries.
struct Links : SlicedView<double> {
  struct Row {
    const Index* columns;
    const double* values;
    Index place;
    Index last;

    SURFHEAT_HOST_DEVICE Row begin() const { return *this; }
    SURFHEAT_HOST_DEVICE Index end() const { return last; }
    SURFHEAT_HOST_DEVICE Entry operator*() const { return {columns[place], values[place]}; }
    SURFHEAT_HOST_DEVICE void operator++() { place += slice_rows; }
    SURFHEAT_HOST_DEVICE bool operator!=(Index end) const { return place < end; }
  };

  SURFHEAT_HOST_DEVICE Row operator[](Index row) const {
    return {columns, values, first(row), last(row)};
  }
  SURFHEAT_HOST_DEVICE Index width(Index row) const {
    return slice_starts[row / slice_rows + 1] - slice_starts[row / slice_rows];
  }
};

/// The conductances between the rows of a level, in the sliced ELL form of PackedOperator. An entry
/// in a row's own column is no link, and its value is zero.
struct Graph {
  Links on(Processor processor) const {
    return {{slice_starts.on(processor), columns.on(processor), values.on(processor)}};
  }

  Index rows = 0;
  Mirrored<Index> slice_starts;
  Mirrored<Index> columns;
  Mirrored<double> values;
};

template <class Value>
struct CopyFreeLinks {
  SlicedView<Value> matrix;
  const Value* inverse_capacity;
  Index* slice_starts;
  Index* columns;
  double* values;

  SURFHEAT_HOST_DEVICE bool is_fixed(Index row) const {
    return inverse_capacity != nullptr && inverse_capacity[row] == 0;
  }

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    if (row % slice_rows == 0) {
      slice_starts[row / slice_rows + 1] = matrix.slice_starts[row / slice_rows + 1];
    }
    if (row == 0) {
      slice_starts[0] = 0;
    }
    for (Index place = matrix.first(row); place < matrix.last(row); place += slice_rows) {
      const Index column = matrix.columns[place];
      const bool is_cut = column == row || is_fixed(row) || is_fixed(column);
      columns[place] = is_cut ? row : column;
      values[place] = is_cut ? 0 : matrix.values[place];
    }
  }
};

/// A matrix on the executor's processor, less the links of the rows whose `inverse_capacity` is
/// zero. That may be null.
template <class Executor, class Value>
Graph free_links(const Executor& executor, Index rows, Index entries,
                 const SlicedView<Value>& matrix, const Value* inverse_capacity) {
  const Processor where = Executor::processor();
  const auto slices = static_cast<Index>(chunk_count(rows, slice_rows));
  Graph graph{rows, Mirrored<Index>(where, slices + 1), Mirrored<Index>(where, entries),
              Mirrored<double>(where, entries)};
  executor.for_each(
      slices * slice_rows,
      CopyFreeLinks<Value>{matrix, inverse_capacity, graph.slice_starts.edit_on(where),
                           graph.columns.edit_on(where), graph.values.edit_on(where)});
  return graph;
}

}  // namespace surfheat::multigrid
