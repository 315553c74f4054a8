#pragma once

#include "core/raw_vector.hpp"
#include "kernels/multigrid/graph.hpp"

namespace surfheat::multigrid {

/// A link is strong from this share of the geometric mean of its two rows' sums.
inline constexpr double strong_share = 0.06;

/// Groups of two or more rows that conduct well among themselves, in about the order of the rows.
struct Aggregates {
  Index count = 0;
  /// `no_index` for a row without a positive conductance.
  RawVector<Index> of_row;
};

/// The result does not depend on the thread count.
Aggregates aggregate(const Graph& graph);

}  // namespace surfheat::multigrid
