#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernels/render/colour.hpp"

namespace surfheat {

/// Its low end is light enough to show shading, where most of a surface with a hot spot lies.
inline constexpr std::string_view default_colour_map = "plasma";
/// For differences: blue below the middle of the range, red above it.
inline constexpr std::string_view diverging_colour_map = "coolwarm";

std::vector<std::string> colour_map_names();

/// 256 colours at even steps, from low values to high. `name` is one of `colour_map_names()`,
/// reversed if "_r" follows. Throws BadInput.
std::vector<Rgba> colour_map(std::string_view name);

}  // namespace surfheat
