#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "analysis/picture/canvas.hpp"
#include "analysis/picture/colour_range.hpp"
#include "kernels/render/camera.hpp"
#include "mesh/coordinates.hpp"

namespace surfheat {

struct RenderOptions {
  std::filesystem::path result;
  std::filesystem::path output;
  std::optional<double> time;
  /// From 0; or from -1, the last, backward.
  std::optional<long> frame;
  std::optional<std::string> field;
  /// As `parse_view` takes it.
  std::optional<std::string> view;
  std::optional<PixelSize> size;
  std::optional<ColourRange> range;
  std::optional<std::string> colour_map;
  std::optional<Rgba> background;
  std::optional<std::string> title;
  std::optional<double> frames_per_second;
  std::optional<std::string> backend;
};

// Each of these gives nothing for text that it does not take.

/// "1600x1200", with sides from 64 to 8192.
std::optional<PixelSize> parse_picture_size(std::string_view text);

/// "LOW,HIGH", finite and rising.
std::optional<ColourRange> parse_colour_range(std::string_view text);

/// "white", "black", "transparent" or "#RRGGBB".
std::optional<Rgba> parse_background(std::string_view text);

/// From 0.01 to 50 a second, which is what a GIF can hold and viewers keep to.
std::optional<double> parse_frame_rate(std::string_view text);

/// One of `view_names()`, or "AZIMUTH,ELEVATION" in degrees.
std::optional<Orientation> parse_view(std::string_view text, std::optional<Space> space);

}  // namespace surfheat
