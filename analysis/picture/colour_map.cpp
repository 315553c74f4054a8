#include "analysis/picture/colour_map.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "analysis/picture/colour_tables.hpp"
#include "core/errors.hpp"
#include "core/words.hpp"

namespace surfheat {
namespace {

std::uint8_t to_srgb(double light) {
  const double encoded =
      light <= 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055;
  return static_cast<std::uint8_t>(std::lround(255 * std::clamp(encoded, 0.0, 1.0)));
}

/// From CIELAB, under daylight (D65).
Rgba from_lab(double lightness, double a, double b) {
  const auto cube = [](double t) { return t > 6.0 / 29 ? t * t * t : (116 * t - 16) * 27 / 24389; };
  const double middle = (lightness + 16) / 116;
  const double x = 0.9505 * cube(middle + a / 500);
  const double y = cube(middle);
  const double z = 1.089 * cube(middle - b / 200);
  return {to_srgb(3.2406 * x - 1.5372 * y - 0.4986 * z),
          to_srgb(-0.9689 * x + 1.8758 * y + 0.0415 * z),
          to_srgb(0.0557 * x - 0.2040 * y + 1.0570 * z)};
}

Rgba grey(double share) {
  return from_lab(100 * share, 0, 0);
}

/// After Moreland, "Diverging Color Maps for Scientific Visualization" (2009): straight lines in
/// the polar form of CIELAB, from a blue and from a red to a light grey.
Rgba cool_to_warm(double share) {
  constexpr double end_magnitude = 80;
  constexpr double middle_magnitude = 88;
  constexpr double end_saturation = 1.08;
  // Turning the hue on the way keeps the steps even as the saturation falls.
  const double spin = end_saturation *
                      std::sqrt(std::pow(middle_magnitude, 2) - std::pow(end_magnitude, 2)) /
                      (end_magnitude * std::sin(end_saturation));
  const double inward = 1 - std::abs(2 * share - 1);
  const double magnitude = std::lerp(end_magnitude, middle_magnitude, inward);
  const double saturation = std::lerp(end_saturation, 0.0, inward);
  const double hue = share < 0.5 ? -1.1 - spin * inward : 0.5 + spin * inward;
  const double chroma = magnitude * std::sin(saturation);
  return from_lab(magnitude * std::cos(saturation), chroma * std::cos(hue), chroma * std::sin(hue));
}

/// Either a table or a formula.
struct Source {
  std::string_view name;
  std::string_view table;
  Rgba (*formula)(double share) = nullptr;

  Rgba at(std::size_t index) const {
    if (formula != nullptr) {
      return formula(static_cast<double>(index) / 255);
    }
    const auto channel = [&](std::size_t offset) {
      const char* digits = table.data() + 6 * index + offset;
      std::uint8_t value = 0;
      std::from_chars(digits, digits + 2, value, 16);
      return value;
    };
    return {channel(0), channel(2), channel(4)};
  }
};

constexpr std::array<Source, 7> sources{{{"inferno", inferno_table},
                                         {"viridis", viridis_table},
                                         {"magma", magma_table},
                                         {"plasma", plasma_table},
                                         {"coolwarm", {}, cool_to_warm},
                                         {"grey", {}, grey},
                                         {"gray", {}, grey}}};

}  // namespace

std::vector<std::string> colour_map_names() {
  std::vector<std::string> names(sources.size());
  std::ranges::transform(sources, names.begin(), &Source::name);
  return names;
}

std::vector<Rgba> colour_map(std::string_view name) {
  const std::string word = lower_case(name);
  const bool reversed = word.ends_with("_r");
  const std::string stem = word.substr(0, word.size() - (reversed ? 2 : 0));
  const auto* source = std::ranges::find(sources, stem, &Source::name);
  if (source == sources.end()) {
    throw BadInput(
        fmt::format("there is no colour map \"{}\". Use one of {}; _r after a name "
                    "reverses it",
                    name, fmt::join(colour_map_names(), ", ")));
  }
  std::vector<Rgba> map(256);
  for (std::size_t i = 0; i < map.size(); ++i) {
    map[i] = source->at(reversed ? map.size() - 1 - i : i);
  }
  return map;
}

}  // namespace surfheat
