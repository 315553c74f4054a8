#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>

#include "kernels/render/colour.hpp"

namespace surfheat {

struct Film {
  /// At least one.
  std::size_t frame_count = 1;
  /// Draws a frame, always at the same size and on an opaque ground. It may be asked twice for
  /// some.
  std::function<RgbaImage(std::size_t)> frame;
  /// From 0.01 to 50.
  double frames_per_second = 10;
};

/// Replaces `file` with a GIF that loops, whole or not at all. Its frames share one palette, which
/// keeps the colour of the top left pixel exact. The last frame stays for at least a second.
void write_gif(const std::filesystem::path& file, const Film& film);

}  // namespace surfheat
