#include "kernels/render/shading.hpp"

namespace surfheat::rendering {

// Both ways follow the sRGB curve of IEC 61966-2-1.

Light light_of(const Rgba& colour) {
  const auto decode = [](std::uint8_t level) {
    const double value = level / 255.0;
    return static_cast<float>(value <= 0.04045 ? value / 12.92
                                               : std::pow((value + 0.055) / 1.055, 2.4));
  };
  return {decode(colour.red), decode(colour.green), decode(colour.blue)};
}

std::vector<std::uint8_t> srgb_levels() {
  std::vector<std::uint8_t> levels(light_steps);
  for (int step = 0; step < light_steps; ++step) {
    const double light = (step + 0.5) / light_steps;
    const double value =
        light <= 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055;
    levels[step] = static_cast<std::uint8_t>(std::lround(255 * value));
  }
  return levels;
}

}  // namespace surfheat::rendering
