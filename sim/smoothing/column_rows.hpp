#pragma once

// Between a user's columns, which have a value for each vertex, and an operator's rows.

#include <cmath>

#include "kernels/columns/column_table.hpp"
#include "sim/smoothing/smoothing_operator.hpp"

namespace surfheat {

/// Maps a column's finite values into [-1, 1], so that float32 keeps the digits in which they
/// differ. Zero stays zero where the values span it, and a constant column becomes all zeros.
struct ColumnScale {
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;

  /// Takes in the other's range. That may be NaN, for no value.
  SURFHEAT_HOST_DEVICE void operator+=(const ColumnScale& other) {
    lowest = other.lowest < lowest ? other.lowest : lowest;
    highest = other.highest > highest ? other.highest : highest;
  }

  SURFHEAT_HOST_DEVICE double stored(double value) const { return (value - origin()) / unit(); }
  /// Diffusion never leaves the range that it starts in, so rounding may not either.
  SURFHEAT_HOST_DEVICE double restored(double stored) const {
    return within(origin() + unit() * stored);
  }

  SURFHEAT_HOST_DEVICE double within(double value) const {
    return std::min(std::max(value, lowest), highest);
  }
  SURFHEAT_HOST_DEVICE double origin() const { return lowest <= highest ? within(0) : 0; }
  SURFHEAT_HOST_DEVICE double unit() const {
    const double reach = std::max(highest - origin(), origin() - lowest);
    return reach > 0 ? reach : 1;
  }
};

struct PackedColumns {
  /// Each row has the stored mean of its vertices' finite values, or NaN if they have none.
  ColumnTable rows;
  Mirrored<ColumnScale> scales;
};

/// Of the `chosen` columns. An Index must be able to number their rows' values.
SURFHEAT_ON_BOTH(PackedColumns, to_rows, const ColumnTable& table, std::span<const Index> chosen,
                 const SmoothingOperator& spatial);

/// Replaces the finite values of those columns.
SURFHEAT_ON_BOTH(void, from_rows, const PackedColumns& packed, std::span<const Index> chosen,
                 const SmoothingOperator& spatial, ColumnTable& table);

SURFHEAT_ON_BOTH(bool, has_gaps, const ColumnTable& table);

/// The column's vertices without a finite value, if heat would pass under them: along an edge that
/// crosses one between two of them. Otherwise none, as cutting their own edges insulates them.
SURFHEAT_ON_BOTH(std::vector<Index>, leaking_gaps, const ColumnTable& table, Index column,
                 const SmoothingOperator& spatial);

}  // namespace surfheat
