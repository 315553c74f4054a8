#pragma once

#include <cstdint>

#include "kernels/index.hpp"

namespace surfheat::render {

/// One piece of the surface that shows in a pixel: all that shading needs to know of it.
struct Fragment {
  /// Stands for 1 in `weights` and `brightness`.
  static constexpr float one = 32768;

  Index vertices[3];
  /// Barycentric, of the second and the third vertex.
  std::uint16_t weights[2];
  std::uint16_t brightness;
  /// How many of the pixel's rays hit it. With none, all the rest is zero.
  std::uint16_t samples;
};

/// The second fragment is what lies beyond an outline or a crease that crosses the pixel.
struct PixelHits {
  Fragment fragments[2];
};

}  // namespace surfheat::render
