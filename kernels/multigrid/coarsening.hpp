#pragma once

#include <vector>

#include "kernels/multigrid/transfer.hpp"

namespace surfheat::multigrid {

/// A coarse level, as the host sets it up.
struct CoarseOperator {
  /// To and from the finer level.
  Transfer transfer;
  /// The negated entries off the diagonal of P' K P, whose rows sum to zero as those of K do.
  Graph graph;
};

/// Ever coarser levels. A connected part shrinks to one row, and is left out of the levels below.
/// They do not depend on the thread count.
std::vector<CoarseOperator> coarsen(const Graph& finest);

}  // namespace surfheat::multigrid
