#pragma once

#include <vector>

#include "kernels/multigrid/sparse_rows.hpp"

namespace surfheat::multigrid {

/// Groups of two or more rows that conduct well among themselves.
struct Aggregates {
  Index count = 0;
  /// `no_index` for a row without a positive conductance.
  std::vector<Index> of_row;
};

/// For each row of a graph of conductances, the sum of those that are positive.
std::vector<double> positive_sums(const SparseRows& graph);

Aggregates aggregate(const SparseRows& graph);

/// Interpolates from the aggregates to the rows. No entry is negative, and a row that has an
/// aggregate sums to one, so constants are kept.
SparseRows prolongator(const SparseRows& graph, const Aggregates& aggregates);

}  // namespace surfheat::multigrid
