#include "api/render/render_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "analysis/camera.hpp"
#include "analysis/picture/colour_map.hpp"
#include "api/options.hpp"
#include "api/overwriting.hpp"
#include "api/render/slice.hpp"
#include "core/number_lists.hpp"
#include "core/words.hpp"
#include "io/text/files.hpp"
#include "io/text/writable.hpp"

namespace surfheat {
namespace {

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

void check_numbers(const RenderOptions& options) {
  const auto fits = [](int side) { return side >= 64 && side <= 8192; };
  if (options.size && !std::ranges::all_of(*options.size, fits)) {
    refuse_option("--size", "two sides from 64 to 8192, such as 1920x1080",
                  fmt::format("{}", fmt::join(*options.size, "x")));
  }
  if (const auto& ends = options.range;
      ends &&
      !((*ends)[0] < (*ends)[1] && std::isfinite((*ends)[0]) && std::isfinite((*ends)[1]))) {
    refuse_option("--range", "two rising numbers, such as 37,50",
                  fmt::format("{}", fmt::join(*ends, ",")));
  }
  // It is what a GIF can hold, and viewers keep to.
  if (options.fps && !(*options.fps >= 0.01 && *options.fps <= 50)) {
    refuse_option("--fps", "a rate from 0.01 to 50", *options.fps);
  }
}

}  // namespace

bool is_film(const RenderOptions& options) {
  return options.output && has_extension(*options.output, ".gif");
}

void check_render_options(const RenderOptions& options, const Result& result) {
  check_numbers(options);
  background_of(options);
  if (const auto& output = options.output) {
    if (!is_film(options) && !has_extension(*output, ".png")) {
      throw BadInput(*output, "a picture's name must end in .png or .gif");
    }
    require_writable(*output);
    require_free_outputs({*output}, {result.path()});
  }
  if (options.time && options.frame) {
    throw BadInput("--time and --frame both choose a frame; give only one");
  }
  if (options.fps && !is_film(options)) {
    throw BadInput("--fps: it is for a .gif, and a .png has one frame");
  }
  if (is_film(options) && background_of(options).alpha != 255) {
    throw BadInput("--background: a .gif cannot blend edges into transparency; give a colour");
  }
  if (options.view && !parse_view(*options.view, std::nullopt)) {
    throw BadInput(fmt::format("--view: expected AZIMUTH,ELEVATION or one of {}, not \"{}\"",
                               fmt::join(view_names(), ", "), *options.view));
  }
  if (options.slice && !parse_slice(*options.slice)) {
    throw BadInput(fmt::format(
        "--slice: expected x, y or z, alone or with a position as in z=12.5, not \"{}\"",
        *options.slice));
  }
  try {
    colour_map(options.colormap.value_or(std::string(default_colour_map)));
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("--colormap: {}", error.what()));
  }
}

Rgba background_of(const RenderOptions& options) {
  return parsed_option("--background", options.background, parse_background,
                       "white, black, transparent or #RRGGBB")
      .value_or(white);
}

std::optional<Orientation> parse_view(std::string_view text, std::optional<Space> space) {
  if (const auto angles = parse_numbers<double, 2>(text, ",")) {
    return view_from_angles((*angles)[0], (*angles)[1]);
  }
  return named_view(lower_case(text), space);
}

}  // namespace surfheat
