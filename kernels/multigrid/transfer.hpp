#pragma once

#include "core/parallel_sort.hpp"
#include "kernels/multigrid/aggregation.hpp"

namespace surfheat::multigrid {

/// Without a cap, a hub would link all the aggregates around it to each other.
inline constexpr int max_parents = 4;

/// An entry of P or of its transpose. The weights are multiples of 2^-24, so their sums are exact.
struct alignas(8) TransferEntry {
  Index row;
  float weight;
};

/// Between a level and the next coarser one.
struct Transfer {
  /// P, by fine row. No weight is negative, and those of a row that has an aggregate sum to one, so
  /// constants are kept.
  /// Each has `parents` places, of which spare ones have no weight.
  RawVector<TransferEntry> prolongator;
  int parents = max_parents;
  /// P', by coarse row.
  Grouped<TransferEntry, Index> restrictor;

  const TransferEntry& parent_of(Index row, int k) const {
    return prolongator[static_cast<std::size_t>(row) * parents + k];
  }
};

/// Smooths the aggregates' indicator functions by one Jacobi sweep.
/// Vanek, Mandel and Brezina, "Algebraic Multigrid by Smoothed Aggregation", 1996.
Transfer make_transfer(const Graph& graph, const Aggregates& aggregates);

/// Each row follows its own aggregate alone.
Transfer plain_transfer(const Aggregates& aggregates);

}  // namespace surfheat::multigrid
