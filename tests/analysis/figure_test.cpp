#include "analysis/picture/figure.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "analysis/picture/lettering.hpp"

namespace surfheat {
namespace {

constexpr Rgba green{0, 255, 0};

/// In whole pixels' worth, of black on white.
double ink_in(const RgbaImage& image) {
  return std::accumulate(image.pixels.begin(), image.pixels.end(), 0.0,
                         [](double sum, Rgba pixel) { return sum + 1 - pixel.red / 255.0; });
}

double ink_of(const std::string& text, const TextPlace& place) {
  RgbaImage image = blank_image({300, 300}, white);
  Lettering().draw(image, text, place);
  return ink_in(image);
}

TEST(Lettering, InkFollowsTheAreaOfTheLetters) {
  const std::string text = "W/m² °C";
  const double ink = ink_of(text, {.x = 10, .y = 150, .size = 20});
  EXPECT_GT(ink, 100);
  // Outlines are rounded to 1/64 of a pixel, and curves are drawn as short lines.
  EXPECT_NEAR(ink_of(text, {.x = 10.4, .y = 150, .size = 40}) / ink, 4, 0.1);
  EXPECT_NEAR(ink_of(text, {.x = 150, .y = 290, .size = 20, .upward = true}) / ink, 1, 0.025);
  const double room = 20 * Lettering().length(text);
  EXPECT_NEAR(ink_of(text, {.x = 10, .y = 150, .size = 90, .room = room}) / ink, 1, 0.025);
}

TEST(Lettering, TakesAnyBytesAnywhere) {
  EXPECT_GT(ink_of("\xff\x80肝\xf0", {.x = -5, .y = 299, .size = 30}), 0);
  EXPECT_EQ(ink_of("\t\n", {.x = 10, .y = 150}), 0);
}

TEST(Canvas, KeepsAColourOverNothing) {
  RgbaImage image = blank_image({1, 1}, transparent);
  paint_pixel(image, 0, 0, {200, 100, 0}, 0.5);
  paint_pixel(image, 0, 0, {200, 100, 0}, 0.5);
  EXPECT_EQ(image.pixels[0].green, 100);
  EXPECT_NEAR(image.pixels[0].alpha, 0.75 * 255, 1);
}

TEST(Figure, NothingCoversTheSurfacesAtAnySize) {
  for (const PixelSize size : {PixelSize{96, 32}, {640, 480}, {100, 900}, {1500, 70}}) {
    for (const int count : {1, 3}) {
      const Figure figure(size, count);
      const PixelSize room = figure.surface_size();
      const std::string words(90, 'W');
      const std::vector<Panel> panels(
          count,
          {blank_image(room, green), words, words, colouring_for({-1e9, 2e9}), {-1e10, 1e10}});
      const RgbaImage image = figure.compose(panels, words);
      EXPECT_EQ(image.width, size.width);
      EXPECT_EQ(image.height, size.height);
      const auto is_green = [](Rgba pixel) { return pixel.red == 0 && pixel.green == 255; };
      EXPECT_EQ(std::ranges::count_if(image.pixels, is_green), count * room.width * room.height);
      EXPECT_GT(count * room.width * room.height, size.width * size.height / 2);
    }
  }
}

TEST(Figure, IsTrimmedToTheSurfacesShape) {
  for (const double aspect_ratio : {0.7, 2.0}) {
    Figure figure({1600, 1200});
    figure.trim_to(aspect_ratio);
    const PixelSize room = figure.surface_size();
    EXPECT_NEAR(room.width, aspect_ratio * room.height, 2);
  }
}

}  // namespace
}  // namespace surfheat
