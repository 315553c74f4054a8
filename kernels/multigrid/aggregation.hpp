#pragma once

#include "kernels/multigrid/graph.hpp"

namespace surfheat::multigrid {

/// A link is strong from this share of the geometric mean of its two rows' sums.
inline constexpr double strong_share = 0.06;

/// Groups of two or more rows that conduct well among themselves, in about the order of the rows.
struct Aggregates {
  Index count = 0;
  /// `no_index` for a row without a positive conductance.
  Mirrored<Index> of_row;
};

SURFHEAT_ON_BOTH(Aggregates, aggregate, const Graph& graph);

}  // namespace surfheat::multigrid
