#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/picture/bitmap.hpp"

namespace surfheat {

/// Colours at even steps: the first stands for the low end of a range, and the last for the high.
using ColourMap = std::array<Colour, 256>;

inline constexpr std::string_view default_colour_map = "inferno";
/// For differences: blue below the middle of the range, red above it.
inline constexpr std::string_view diverging_colour_map = "coolwarm";

std::vector<std::string> colour_map_names();

/// One of `colour_map_names()`, reversed if "_r" follows. Throws InputError.
ColourMap colour_map(std::string_view name);

}  // namespace surfheat
