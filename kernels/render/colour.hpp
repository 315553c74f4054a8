#pragma once

#include <cstdint>
#include <vector>

#include "core/raw_vector.hpp"

namespace surfheat {

/// In sRGB. The colour is not multiplied by alpha.
struct Rgba {
  std::uint8_t red = 0;
  std::uint8_t green = 0;
  std::uint8_t blue = 0;
  std::uint8_t alpha = 255;
};

/// Row after row, from the top left.
struct RgbaImage {
  int width = 0;
  int height = 0;
  RawVector<Rgba> pixels;
};

/// How values become colours. Values beyond the range take the colour of its end.
struct Colouring {
  /// At least two, evenly spaced from `low` to `high`. Their alpha is ignored.
  std::vector<Rgba> table;
  /// If they are equal, every value takes the middle colour.
  double low = 0;
  double high = 1;
  /// For NaN.
  Rgba missing{160, 160, 160};
};

}  // namespace surfheat
