#include "io/picture/png.hpp"

#include <gtest/gtest.h>
#include <png.h>

#include <cstring>
#include <random>

#include "analysis/picture/canvas.hpp"
#include "tests/support/files.hpp"

namespace surfheat {
namespace {

TEST(Png, ReadsBackExactly) {
  const test::ScratchFolder folder;
  const std::filesystem::path file = folder / "a.png";
  std::mt19937 random(1);
  const auto byte = [&] { return static_cast<std::uint8_t>(random()); };
  for (const bool opaque : {true, false}) {
    RgbaImage picture = blank_image({37, 11}, white);
    for (Rgba& pixel : picture.pixels) {
      pixel = {byte(), byte(), byte(), opaque ? pixel.alpha : byte()};
    }
    write_png(file, picture);

    png_image header{.version = PNG_IMAGE_VERSION};
    ASSERT_TRUE(png_image_begin_read_from_file(&header, file.c_str())) << header.message;
    EXPECT_EQ(header.format, opaque ? PNG_FORMAT_RGB : PNG_FORMAT_RGBA);
    ASSERT_EQ(header.width, 37);
    ASSERT_EQ(header.height, 11);
    header.format = PNG_FORMAT_RGBA;
    std::vector<png_byte> bytes(PNG_IMAGE_SIZE(header));
    ASSERT_TRUE(png_image_finish_read(&header, nullptr, bytes.data(), 0, nullptr));
    EXPECT_EQ(std::memcmp(bytes.data(), picture.pixels.data(), bytes.size()), 0);
  }
}

}  // namespace
}  // namespace surfheat
