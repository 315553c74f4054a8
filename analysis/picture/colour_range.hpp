#pragma once

#include <limits>
#include <span>
#include <string_view>

#include "analysis/picture/colour_map.hpp"

namespace surfheat {

/// The values at the two ends of a colour map or an axis. It is empty until a value is included.
struct ColourRange {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  bool empty() const { return !(low <= high); }

  /// Whether it holds one value, to within rounding errors.
  bool is_constant() const;

  /// Grows to hold those of `values` that are finite.
  void include(std::span<const double> values);

  /// The range to draw with, whose width is positive and finite: an empty one becomes 0 to 1, and a
  /// constant one is widened about its value.
  ColourRange drawable() const;

  /// The least range about 0 that holds this one, for differences.
  ColourRange symmetric() const;
};

/// Spreads a colour map over `range.drawable()`. NaN is grey, or green if the map has a grey of its
/// own. Throws BadInput for an unknown map.
Colouring colouring_for(const ColourRange& range, std::string_view map = default_colour_map);

}  // namespace surfheat
