#pragma once

#include "core/buckets.hpp"
#include "kernels/multigrid/aggregation.hpp"

namespace surfheat::multigrid {

/// Without a cap, a hub would link all the aggregates around it to each other.
inline constexpr int max_parents = 4;

/// An entry of P or of its transpose. The weights are multiples of 2^-24, so their sums are exact.
struct alignas(8) TransferEntry {
  Index row;
  float weight;
};

/// A row of P: the coarse rows that a fine one follows. Spare places have no weight.
struct alignas(16) ProlongatorRow {
  TransferEntry shares[max_parents];
};

/// Between a level and the next coarser one.
struct Transfer {
  /// P, by fine row. No weight is negative, and those of a row that has an aggregate sum to one, so
  /// constants are kept.
  Mirrored<ProlongatorRow> prolongator;
  /// P', by coarse row.
  Buckets<TransferEntry> restrictor;
};

/// Smooths the aggregates' indicator functions by one Jacobi sweep.
/// Vanek, Mandel and Brezina, "Algebraic Multigrid by Smoothed Aggregation", 1996.
SURFHEAT_ON_BOTH(Transfer, make_transfer, const Graph& graph, const Aggregates& aggregates);

}  // namespace surfheat::multigrid
