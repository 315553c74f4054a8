#pragma once

#include <vector>

#include "core/raw_vector.hpp"
#include "kernels/multigrid/graph.hpp"

namespace surfheat::multigrid {

/// The connected parts of the free rows, and a plan to sum over each in a fixed order.
struct Parts {
  /// `no_index` on fixed rows.
  RawVector<Index> of_row;
  /// The free rows, part after part.
  RawVector<Index> members;
  /// Sum i of a round adds the items from `starts[i]` up to `starts[i + 1]`: members in the first
  /// round, and then the sums of the round before. The last round has one sum for each part.
  std::vector<std::vector<Index>> round_starts;
};

/// Reads no values of `links`, so the parts hold however the conductances change. Fixed rows are
/// those whose `inverse_capacity` is zero, and their links are already cut.
Parts find_parts(const Graph& links, const RawVector<double>& inverse_capacity);

/// The same, from the lowest row of each row's part.
Parts plan_parts(const RawVector<Index>& lowest_rows, const RawVector<double>& inverse_capacity);

}  // namespace surfheat::multigrid
