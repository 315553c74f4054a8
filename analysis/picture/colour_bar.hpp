#pragma once

#include <string>

#include "analysis/picture/colour_range.hpp"
#include "analysis/picture/lettering.hpp"

namespace surfheat {

/// Of a bar with its ticks and its label, in ems.
inline constexpr double colour_bar_width = 6;

/// In pixels. The bar is centred between `top` and `bottom`.
struct BarPlace {
  int left = 0;
  int top = 0;
  int bottom = 0;
  double em = 16;
};

/// An upright bar. It ends in a point where `values`, the range of what was drawn, passes that of
/// the colouring. Its label tells if there were no values, or only one.
void draw_colour_bar(RgbaImage& image, const Lettering& lettering, const BarPlace& place,
                     const Colouring& colouring, const ColourRange& values,
                     const std::string& label);

}  // namespace surfheat
