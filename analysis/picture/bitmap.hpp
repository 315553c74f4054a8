#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace surfheat {

/// An sRGB colour. `alpha` is its opacity, and the other three are not multiplied by it.
struct Colour {
  std::uint8_t red = 0;
  std::uint8_t green = 0;
  std::uint8_t blue = 0;
  std::uint8_t alpha = 255;

  bool operator==(const Colour&) const = default;
};

inline constexpr Colour white{255, 255, 255, 255};
inline constexpr Colour black{0, 0, 0, 255};
inline constexpr Colour transparent{255, 255, 255, 0};

struct PixelSize {
  int width = 0;
  int height = 0;
};

/// Pixels row by row, from the top left.
struct Bitmap {
  int width = 0;
  int height = 0;
  std::vector<Colour> pixels;

  Bitmap() = default;
  Bitmap(PixelSize size, Colour fill)
      : width(size.width),
        height(size.height),
        pixels(static_cast<std::size_t>(size.width) * size.height, fill) {}

  Colour& at(int x, int y) { return pixels[static_cast<std::size_t>(y) * width + x]; }
  const Colour& at(int x, int y) const { return pixels[static_cast<std::size_t>(y) * width + x]; }
};

}  // namespace surfheat
