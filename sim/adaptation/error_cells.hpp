#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "mesh/weights.hpp"

namespace surfheat {

/// A triangle that conduction was made discrete on.
struct ErrorCell {
  Triangle vertices;
  /// Of the sides that face the corners.
  std::array<float, 3> weights;
  /// As a share of the whole area. It is zero where there is nothing to judge.
  float area;
};

/// `factors` multiply the weights: one for all triangles, or one for each. A triangle is left
/// unjudged if it `is_held`, and all its vertices `are_fixed`. Those two may both be empty.
SURFHEAT_ON_BOTH(Mirrored<ErrorCell>, make_error_cells, const IntrinsicTriangles& triangles,
                 const Mirrored<double>& areas, std::span<const double> factors,
                 std::span<const std::uint8_t> is_held, std::span<const std::uint8_t> are_fixed);

/// For each run of `block_rows` rows, the cells with area that have a corner in it.
SURFHEAT_ON_BOTH(Buckets<Index>, cells_by_block, const Mirrored<ErrorCell>& cells,
                 const Mirrored<Index>& row_of_vertex, Index block_rows);

/// A cell, and its index among all.
struct PickedCell : ErrorCell {
  Index index;
};

/// Those of each of the `blocks` in turn.
SURFHEAT_ON_BOTH(Buckets<PickedCell>, pick_cells, const Mirrored<ErrorCell>& cells,
                 const Buckets<Index>& cells_of_block, std::span<const Index> blocks);

}  // namespace surfheat
