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

  static CoarseLevel from(const Executor& executor, const CoarseOperator& made) {
    const auto& [transfer, graph] = made;
    return {stored_as<Array<ProlongatorRow>>(executor, transfer.prolongator),
            std::nullopt,
            stored_as<Array<Index>>(executor, transfer.restrictor.starts()),
            stored_as<Array<TransferEntry>>(executor, transfer.restrictor.items()),
            stored_as<Array<Index>>(executor, graph.slice_starts),
            stored_as<Array<Index>>(executor, graph.columns),
            stored_as<Array<double>>(executor, graph.values),
            LevelVectors<Executor>(graph.rows),
            count_of(graph.columns)};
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
  Index entries = 0;
  /// The largest coupling / capacity, in 1/s.
  double stiffness = 0;
};

}  // namespace surfheat::multigrid
