#pragma once

// Painting on an image. x runs right and y down, and whatever falls outside the image is dropped.

#include "kernels/render/colour.hpp"

namespace surfheat {

inline constexpr Rgba white{255, 255, 255, 255};
inline constexpr Rgba black{0, 0, 0, 255};
inline constexpr Rgba transparent{255, 255, 255, 0};

struct PixelSize {
  int width = 0;
  int height = 0;
};

RgbaImage blank_image(PixelSize size, Rgba colour);

/// Lays `colour` over a share of one pixel.
void paint_pixel(RgbaImage& image, int x, int y, Rgba colour, double share = 1);

/// The pixels from `left` and `top`, up to but not including `right` and `bottom`.
void paint_box(RgbaImage& image, int left, int top, int right, int bottom, Rgba colour);

/// Lays `layer` over `image`, inside which it must fit.
void paint_image(RgbaImage& image, int left, int top, const RgbaImage& layer);

}  // namespace surfheat
