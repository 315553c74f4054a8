#pragma once

#include <optional>

#include "kernels/multigrid/transfer.hpp"

namespace surfheat::multigrid {

/// A coarse level, as it is set up.
struct CoarseOperator {
  /// To and from the finer level.
  Transfer transfer;
  /// The negated entries off the diagonal of P' K P, whose rows sum to zero as those of K do.
  Graph graph;
};

/// The next level, or none if `fine` has no links. A connected part shrinks to one row in the end,
/// and is left out of the levels below.
SURFHEAT_ON_BOTH(std::optional<CoarseOperator>, coarsen, const Graph& fine);

}  // namespace surfheat::multigrid
