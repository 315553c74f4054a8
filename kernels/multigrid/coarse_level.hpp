#pragma once

#include <optional>

#include "kernels/multigrid/coarsening.hpp"
#include "kernels/multigrid/cycle_functors.hpp"
#include "kernels/multigrid/device_arrays.hpp"

namespace surfheat::multigrid {

template <class Executor>
struct LevelVectors {
  explicit LevelVectors(Index size) : rows(size), set(6, size) {}
  LevelView view() { return {set[0], set[1], set[2], set[3], set[4], set[5]}; }

  Index rows;
  VectorSet<Executor> set;
};

/// A CoarseOperator on a processor, with its vectors.
template <class Executor>
struct CoarseLevel {
  template <class T>
  using Array = ArrayOn<Executor, T>;

  static CoarseLevel from(const CoarseOperator& host) {
    return {stored_as<Array<ProlongatorRow>>(host.transfer.prolongator),
            std::nullopt,
            stored_as<Array<Index>>(host.transfer.restrictor.starts),
            stored_as<Array<TransferEntry>>(host.transfer.restrictor.items),
            stored_as<Array<Index>>(host.graph.slice_starts),
            stored_as<Array<Index>>(host.graph.columns),
            stored_as<Array<double>>(host.graph.values),
            LevelVectors<Executor>(host.graph.rows)};
  }

  RestrictorView restrictor() const { return {child_starts.data(), children.data()}; }
  SlicedView<double> conductances() const {
    return {slice_starts.data(), columns.data(), values.data()};
  }

  /// It has one of these two. A finer row follows its cube alone, unless that is `no_index`.
  std::optional<Array<ProlongatorRow>> prolongator;
  std::optional<Array<Index>> cube_of_row;
  Array<Index> child_starts;
  Array<TransferEntry> children;
  Array<Index> slice_starts;
  Array<Index> columns;
  Array<double> values;
  LevelVectors<Executor> vectors;
  /// The largest coupling / capacity, in 1/s.
  double stiffness = 0;
};

/// The host's copy of a matrix, without its values.
template <class Array>
Graph read_columns(Index rows, const Array& slice_starts, const Array& columns) {
  Graph graph{rows, read_as<Index>(slice_starts, chunk_count(rows, slice_rows) + 1), {}, {}};
  graph.columns = read_as<Index>(columns, std::size_t{slice_rows} * graph.slice_starts.back());
  return graph;
}

}  // namespace surfheat::multigrid
