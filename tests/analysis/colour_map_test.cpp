#include "analysis/picture/colour_map.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "core/errors.hpp"

namespace surfheat {
namespace {

/// CIELAB's L*, from 0 to 100.
double lightness(Rgba colour) {
  const auto light = [](double code) {
    return code <= 10 ? code / 255 / 12.92 : std::pow((code / 255 + 0.055) / 1.055, 2.4);
  };
  const double y =
      0.2126 * light(colour.red) + 0.7152 * light(colour.green) + 0.0722 * light(colour.blue);
  return y > 216.0 / 24389 ? 116 * std::cbrt(y) - 16 : y * 24389 / 27;
}

TEST(ColourMap, SequentialMapsGrowLighterEvenly) {
  for (const char* name : {"inferno", "viridis", "magma", "plasma", "grey"}) {
    const std::vector<Rgba> map = colour_map(name);
    const double mean_step = (lightness(map[255]) - lightness(map[0])) / 15;
    for (int i = 34; i < 256; i += 17) {
      // They are even in CAM02, a model of vision that departs from CIELAB, most of all near black.
      EXPECT_NEAR((lightness(map[i]) - lightness(map[i - 17])) / mean_step, 1, 0.4) << name << i;
    }
  }
}

TEST(ColourMap, TheDivergingMapIsMorelands) {
  const std::vector<Rgba> map = colour_map(diverging_colour_map);
  // The paper's table, to within the rounding of the constants that it prints.
  for (const auto& [index, expected] : {std::pair{0, Rgba{59, 76, 192}},
                                        {64, {141, 176, 254}},
                                        {128, {221, 221, 221}},
                                        {191, {244, 154, 123}},
                                        {255, {180, 4, 38}}}) {
    EXPECT_NEAR(map[index].red, expected.red, 2) << index;
    EXPECT_NEAR(map[index].green, expected.green, 2) << index;
    EXPECT_NEAR(map[index].blue, expected.blue, 2) << index;
  }
}

TEST(ColourMap, IsReversedByNameOrRefused) {
  EXPECT_EQ(lightness(colour_map("Viridis_R")[3]), lightness(colour_map("viridis")[252]));
  EXPECT_THROW(colour_map("jet"), BadInput);
}

}  // namespace
}  // namespace surfheat
