#pragma once

#include <vector>

#include "kernels/multigrid/sparse_rows.hpp"

namespace surfheat::multigrid {

/// A coarse level, as the host sets it up.
struct CoarseOperator {
  /// P, from this level to the finer one.
  SlicedRows prolongator;
  /// P', the transpose.
  SlicedRows restrictor;
  /// The negated entries off the diagonal of P' K P, whose rows sum to zero as those of K do.
  SlicedRows conductances;
  /// For each row, twice the sum of its positive conductances. As a diagonal matrix it bounds K.
  std::vector<double> coupling;
  /// The largest coupling / capacity, in 1/s.
  double stiffness = 0;
};

/// The conductances between free rows: those whose `inverse_capacity` is not zero.
SparseRows free_graph(const SlicedRows& conductances, const std::vector<double>& inverse_capacity);

/// Ever coarser levels. A connected part shrinks to one row, and is left out of the levels below.
std::vector<CoarseOperator> coarsen(SparseRows graph, std::vector<double> capacity);

}  // namespace surfheat::multigrid
