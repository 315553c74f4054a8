#pragma once

#include <limits>
#include <span>

namespace surfheat {

/// The values at the two ends of a colour map. It is empty until a value is included.
struct ColourRange {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  bool empty() const { return !(low <= high); }

  /// Grows to hold those of `values` that are finite.
  void include(std::span<const double> values);

  /// The range to draw with, which has low < high: one that is empty becomes 0 to 1, and one that
  /// is no wider than rounding errors is widened about its middle.
  ColourRange drawable() const;

  /// The least range about 0 that holds this one, for differences.
  ColourRange symmetric() const;
};

}  // namespace surfheat
