#include "analysis/picture/canvas.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace surfheat {
namespace {

Rgba over(Rgba top, Rgba bottom) {
  if (top.alpha == 0 || top.alpha == 255) {
    return top.alpha == 0 ? bottom : top;
  }
  // In parts of 255^2.
  const int top_weight = top.alpha * 255;
  const int bottom_weight = bottom.alpha * (255 - top.alpha);
  const int total = top_weight + bottom_weight;
  const auto mix = [&](int above, int below) {
    return static_cast<std::uint8_t>((above * top_weight + below * bottom_weight + total / 2) /
                                     total);
  };
  return {mix(top.red, bottom.red), mix(top.green, bottom.green), mix(top.blue, bottom.blue),
          static_cast<std::uint8_t>((total + 127) / 255)};
}

std::size_t place_of(const RgbaImage& image, int x, int y) {
  return static_cast<std::size_t>(y) * image.width + x;
}

}  // namespace

RgbaImage blank_image(PixelSize size, Rgba colour) {
  return {size.width, size.height,
          RawVector<Rgba>(static_cast<std::size_t>(size.width) * size.height, colour)};
}

void paint_pixel(RgbaImage& image, int x, int y, Rgba colour, double share) {
  if (x >= 0 && x < image.width && y >= 0 && y < image.height) {
    colour.alpha = static_cast<std::uint8_t>(std::lround(colour.alpha * std::clamp(share, 0., 1.)));
    Rgba& pixel = image.pixels[place_of(image, x, y)];
    pixel = over(colour, pixel);
  }
}

void paint_box(RgbaImage& image, int left, int top, int right, int bottom, Rgba colour) {
  for (int y = top; y < bottom; ++y) {
    for (int x = left; x < right; ++x) {
      paint_pixel(image, x, y, colour);
    }
  }
}

void paint_image(RgbaImage& image, int left, int top, const RgbaImage& layer) {
  if (left < 0 || top < 0 || left + layer.width > image.width ||
      top + layer.height > image.height) {
    throw std::logic_error("a layer does not fit in its picture");
  }
  for (int y = 0; y < layer.height; ++y) {
    const Rgba* source = layer.pixels.data() + place_of(layer, 0, y);
    Rgba* target = image.pixels.data() + place_of(image, left, top + y);
    std::transform(source, source + layer.width, target, target, over);
  }
}

}  // namespace surfheat
