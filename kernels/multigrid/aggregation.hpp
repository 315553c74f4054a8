#pragma once

#include <cstdint>

#include "core/raw_vector.hpp"
#include "kernels/multigrid/graph.hpp"

namespace surfheat::multigrid {

/// Groups of two or more rows that conduct well among themselves, in about the order of the rows.
struct Aggregates {
  Index count = 0;
  /// `no_index` for a row without a positive conductance.
  RawVector<Index> of_row;
};

/// The result does not depend on the thread count.
Aggregates aggregate(const Graph& graph);

/// For the colours of two linked rows.
constexpr bool share_a_cube(std::uint8_t colour, std::uint8_t other) {
  return (colour ^ other) % 8 == 0;
}

/// Of the rows that strong links join within one cube. Here a row may stay alone.
Aggregates aggregate_by_colour(const Graph& graph, const RawVector<std::uint8_t>& colours);

}  // namespace surfheat::multigrid
