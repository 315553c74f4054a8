#include "app/render/render_options.hpp"

#include <charconv>
#include <cmath>
#include <utility>

#include "analysis/camera.hpp"
#include "mesh/words.hpp"

namespace surfheat {
namespace {

/// Two finite numbers, with one of `separators` between them.
template <class Number>
std::optional<std::pair<Number, Number>> parse_pair(std::string_view text, const char* separators) {
  const std::size_t split = text.find_first_of(separators);
  if (split == std::string_view::npos) {
    return std::nullopt;
  }
  const auto first = parse_whole_text<Number>(trimmed(text.substr(0, split)));
  const auto second = parse_whole_text<Number>(trimmed(text.substr(split + 1)));
  if (!first || !second || !std::isfinite(*first) || !std::isfinite(*second)) {
    return std::nullopt;
  }
  return std::pair(*first, *second);
}

}  // namespace

std::optional<PixelSize> parse_picture_size(std::string_view text) {
  const auto sides = parse_pair<int>(text, "xX,");
  const auto fits = [](int side) { return side >= 64 && side <= 8192; };
  if (!sides || !fits(sides->first) || !fits(sides->second)) {
    return std::nullopt;
  }
  return PixelSize{sides->first, sides->second};
}

std::optional<ColourRange> parse_colour_range(std::string_view text) {
  const auto ends = parse_pair<double>(text, ",:");
  if (!ends || ends->first >= ends->second) {
    return std::nullopt;
  }
  return ColourRange{ends->first, ends->second};
}

std::optional<Rgba> parse_background(std::string_view text) {
  const std::string word = lower_case(text);
  for (const auto& [name, colour] :
       {std::pair{"white", white}, {"black", black}, {"transparent", transparent}}) {
    if (word == name) {
      return colour;
    }
  }
  const char* end = text.data() + text.size();
  unsigned code = 0;
  if (text.size() != 7 || text[0] != '#' || std::from_chars(&text[1], end, code, 16).ptr != end) {
    return std::nullopt;
  }
  const auto byte = [&](unsigned place) { return static_cast<std::uint8_t>(code >> 8 * place); };
  return Rgba{byte(2), byte(1), byte(0)};
}

std::optional<double> parse_frame_rate(std::string_view text) {
  const std::optional<double> rate = parse_whole_text<double>(text);
  return rate >= 0.01 && rate <= 50.0 ? rate : std::nullopt;
}

std::optional<Orientation> parse_view(std::string_view text, std::optional<Space> space) {
  if (const auto angles = parse_pair<double>(text, ",")) {
    return view_from_angles(angles->first, angles->second);
  }
  return named_view(lower_case(text), space);
}

}  // namespace surfheat
