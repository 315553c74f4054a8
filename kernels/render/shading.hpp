#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "core/host_device.hpp"
#include "kernels/render/colour.hpp"
#include "kernels/render/renderer.hpp"

namespace surfheat::rendering {

/// In linear light, where 1 is white.
struct Light {
  float red;
  float green;
  float blue;

  SURFHEAT_HOST_DEVICE void add(float share, const Light& other) {
    red += share * other.red;
    green += share * other.green;
    blue += share * other.blue;
  }
};

Light light_of(const Rgba& colour);

/// Fine enough that every sRGB level comes back as it went in.
inline constexpr int light_steps = 8192;

/// The sRGB level of each light from 0 to 1. A table, so that both processors give the same.
std::vector<std::uint8_t> srgb_levels();

/// A Colouring where a processor can read it.
struct Palette {
  const Light* table;
  int last;
  /// A value's place in the table is (value - low) * scale + offset.
  double low;
  double scale;
  double offset;
  Light missing;
  const std::uint8_t* levels;

  SURFHEAT_HOST_DEVICE Light at(double value) const {
    const double unbounded = (value - low) * scale + offset;
    const double place = unbounded > last ? last : (unbounded > 0 ? unbounded : 0);
    const int below = place < last ? static_cast<int>(place) : last - 1;
    const auto share = static_cast<float>(place - below);
    Light light{};
    light.add(1 - share, table[below]);
    light.add(share, table[below + 1]);
    return light;
  }

  SURFHEAT_HOST_DEVICE std::uint8_t level_of(float light) const {
    return levels[light < 1 ? static_cast<int>(light * light_steps) : light_steps - 1];
  }
};

template <class Real>
struct ShadePixel {
  const PixelHits* hits;
  const Real* values;
  Palette palette;
  int samples_per_pixel;
  Rgba* pixels;

  /// The value is interpolated, and not the colour, so every hue is one of the table's. Missing
  /// values reach halfway to their neighbours.
  SURFHEAT_HOST_DEVICE Light colour_of(const Fragment& fragment) const {
    const double second = fragment.weights[0];
    const double third = fragment.weights[1];
    const double weights[3]{Fragment::one - second - third, second, third};
    double sum = 0;
    double known = 0;
    for (int corner = 0; corner < 3; ++corner) {
      const double value = values[fragment.vertices[corner]];
      if (weights[corner] > 0 && !std::isnan(value)) {
        sum += weights[corner] * value;
        known += weights[corner];
      }
    }
    return 2 * known >= Fragment::one ? palette.at(sum / known) : palette.missing;
  }

  SURFHEAT_HOST_DEVICE void operator()(Index pixel) const {
    const PixelHits own = hits[pixel];
    const int covered = own.fragments[0].samples + own.fragments[1].samples;
    Light light{};
    for (const Fragment& fragment : own.fragments) {
      if (fragment.samples > 0) {
        light.add(static_cast<float>(fragment.samples * fragment.brightness) /
                      (static_cast<float>(covered) * Fragment::one),
                  colour_of(fragment));
      }
    }
    const int alpha = (255 * covered + samples_per_pixel / 2) / samples_per_pixel;
    pixels[pixel] = {palette.level_of(light.red), palette.level_of(light.green),
                     palette.level_of(light.blue), static_cast<std::uint8_t>(alpha)};
  }
};

}  // namespace surfheat::rendering
