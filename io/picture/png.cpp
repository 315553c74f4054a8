#include "io/picture/png.hpp"

#include <png.h>

#include <algorithm>
#include <stdexcept>
#include <string>

#include "io/text/files.hpp"

namespace surfheat {
namespace {

/// Higher levels take several times as long, which a run's preview would feel, and save little.
constexpr int compression_level = 3;

[[noreturn]] void throw_failure(png_structp /*png*/, png_const_charp cause) {
  throw std::runtime_error(std::string("cannot make a PNG: ") + cause);
}

void append_bytes(png_structp png, png_bytep bytes, std::size_t count) {
  static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<char*>(bytes), count);
}

struct PngEncoder {
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, throw_failure, nullptr);
  png_infop info = png_create_info_struct(png);

  PngEncoder() = default;
  PngEncoder(const PngEncoder&) = delete;
  PngEncoder& operator=(const PngEncoder&) = delete;
  ~PngEncoder() { png_destroy_write_struct(&png, &info); }
};

void name_the_writer(const PngEncoder& encoder) {
  std::string key = "Software";
  std::string value = "surfheat";
  const png_text text{
      .compression = PNG_TEXT_COMPRESSION_NONE, .key = key.data(), .text = value.data()};
  png_set_text(encoder.png, encoder.info, &text, 1);
}

}  // namespace

std::string png_bytes(const RgbaImage& picture) {
  const PngEncoder encoder;
  if (encoder.info == nullptr) {
    throw std::runtime_error("cannot make a PNG: libpng did not start");
  }
  const bool opaque =
      std::ranges::all_of(picture.pixels, [](Rgba pixel) { return pixel.alpha == 255; });
  std::string bytes;
  png_set_write_fn(encoder.png, &bytes, append_bytes, [](png_structp /*png*/) {});
  png_set_IHDR(encoder.png, encoder.info, picture.width, picture.height, 8,
               opaque ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGB_ALPHA, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_set_sRGB(encoder.png, encoder.info, PNG_sRGB_INTENT_PERCEPTUAL);
  name_the_writer(encoder);
  png_set_filter(encoder.png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
  png_set_compression_level(encoder.png, compression_level);
  png_write_info(encoder.png, encoder.info);
  if (opaque) {
    png_set_filler(encoder.png, 0, PNG_FILLER_AFTER);
  }
  for (std::size_t start = 0; start < picture.pixels.size(); start += picture.width) {
    png_write_row(encoder.png, reinterpret_cast<png_const_bytep>(&picture.pixels[start]));
  }
  png_write_end(encoder.png, nullptr);
  return bytes;
}

void write_png(const std::filesystem::path& file, const RgbaImage& picture) {
  write_bytes(file, png_bytes(picture));
}

}  // namespace surfheat
