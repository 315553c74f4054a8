#pragma once

#include "core/buckets.hpp"
#include "kernels/bulk/sum_plan.hpp"
#include "kernels/multigrid/graph.hpp"

namespace surfheat::multigrid {

/// The connected parts of the free rows, and a plan to sum over each in a fixed order.
struct Parts {
  /// `no_index` on fixed rows.
  Mirrored<Index> of_row;
  /// The rows of each part. The plan sums over their places among all.
  Buckets<Index> members;
  SumPlan plan;
};

/// For each row, the lowest of its connected part. It reads no values, so that holds however the
/// conductances change.
SURFHEAT_ON_BOTH(Mirrored<Index>, find_lowest_rows, const Graph& graph);

/// From those. `is_free` is zero on the fixed rows.
SURFHEAT_ON_BOTH(Parts, plan_parts, const Mirrored<Index>& lowest_rows,
                 const Mirrored<std::uint8_t>& is_free);

}  // namespace surfheat::multigrid
