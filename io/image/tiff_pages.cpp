#include "io/image/tiff_pages.hpp"

#include <fmt/format.h>
#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <fstream>
#include <span>
#include <utility>

#include "core/errors.hpp"
#include "io/image/grids.hpp"
#include "io/text/binary.hpp"

namespace surfheat {
namespace {

/// A tag's value or its default, or else zero.
template <class Value>
Value field(TIFF* tiff, ttag_t tag) {
  Value value{};
  TIFFGetFieldDefaulted(tiff, tag, &value);
  return value;
}

std::string formatted(const char* format, va_list arguments) {
  std::array<char, 200> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  return text.data();
}

ScalarType type_for(const std::filesystem::path& file, int sample_format, int bits) {
  using enum ScalarType;
  const bool whole_bytes = bits == 8 || bits == 16 || bits == 32 || bits == 64;
  const int size_class = std::countr_zero(static_cast<unsigned>(std::max(bits / 8, 1)));
  if (sample_format == SAMPLEFORMAT_UINT && (whole_bytes || bits == 1 || bits == 2 || bits == 4)) {
    return std::array{uint8, uint16, uint32, uint64}.at(size_class);
  }
  if (sample_format == SAMPLEFORMAT_INT && whole_bytes) {
    return std::array{int8, int16, int32, int64}.at(size_class);
  }
  if (sample_format == SAMPLEFORMAT_IEEEFP && (bits == 32 || bits == 64)) {
    return bits == 32 ? float32 : float64;
  }
  throw BadInput(file, fmt::format("has {}-bit pixels of TIFF sample format {}; save it with 8, 16 "
                                   "or 32 bits",
                                   bits, sample_format));
}

void copy_row(const char* packed, int bits, std::span<char> row) {
  if (bits >= 8) {
    std::copy_n(packed, row.size(), row.begin());
    return;
  }
  for (std::size_t i = 0; i < row.size(); ++i) {
    const auto byte = static_cast<unsigned char>(packed[i * bits / 8]);
    row[i] = static_cast<char>((byte >> (8 - bits - i * bits % 8)) & ((1 << bits) - 1));
  }
}

}  // namespace

TiffPages::TiffPages(std::filesystem::path file)
    : file_(std::move(file)), tiff_(nullptr, TIFFClose) {
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), keep_loss, this);
  tiff_.reset(TIFFOpenExt(file_.c_str(), "r", options.get()));
  check(tiff_ != nullptr);
  check(!is_thumbnail() || next());
}

int TiffPages::keep_error(tiff* /*tiff*/, void* self, const char* /*module*/, const char* format,
                          va_list arguments) {
  std::string& error = static_cast<TiffPages*>(self)->error_;
  // A tag with a value outside the standard's list is dropped, and does no harm.
  if (error.empty() && std::string_view(format).find("Bad value") == std::string_view::npos) {
    error = formatted(format, arguments);
  }
  return 1;
}

/// Most warnings are about private tags. These few mean that data was skipped or made up.
int TiffPages::keep_loss(tiff* /*tiff*/, void* self, const char* /*module*/, const char* format,
                         va_list arguments) {
  const std::string warning = formatted(format, arguments);
  for (const char* sign : {"IO error", "Premature", "Corrupt", "Line length mismatch", "looping"}) {
    if (warning.find(sign) != std::string::npos) {
      static_cast<TiffPages*>(self)->error_ = warning;
    }
  }
  return 1;
}

void TiffPages::check(bool succeeded) const {
  if (!succeeded || !error_.empty()) {
    throw BadInput(file_, fmt::format("is truncated, corrupt or not a TIFF: {}",
                                      error_.empty() ? "a page cannot be read" : error_));
  }
}

/// libtiff takes a directory whose link to the next is cut off for the last one.
void TiffPages::require_whole_directory() const {
  const bool big = TIFFIsBigTIFF(tiff_.get()) != 0;
  const std::uint64_t start = TIFFCurrentDirOffset(tiff_.get());
  std::string bytes(8, '\0');
  std::ifstream(file_, std::ios::binary)
      .seekg(static_cast<std::streamoff>(start))
      .read(bytes.data(), 8);
  BinaryReader reader(file_, bytes, is_big_endian() ? std::endian::big : std::endian::little);
  const std::uint64_t size =
      big ? 16 + 20 * reader.read<std::uint64_t>() : 6 + 12 * reader.read<std::uint16_t>();
  if (start + size > std::filesystem::file_size(file_)) {
    throw BadInput(file_, "is truncated: it ends in the middle of a page's directory");
  }
}

bool TiffPages::is_thumbnail() const {
  return (field<std::uint32_t>(tiff_.get(), TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0;
}

bool TiffPages::next() {
  do {
    if (TIFFLastDirectory(tiff_.get()) != 0) {
      require_whole_directory();
      return false;
    }
    check(TIFFReadDirectory(tiff_.get()) != 0);
  } while (is_thumbnail());
  return true;
}

PageLayout TiffPages::layout() const {
  TIFF* const tiff = tiff_.get();
  require_one_component(file_, field<std::uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL));
  const auto bits = field<std::uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE);
  return {field<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH),
          field<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH), bits,
          type_for(file_, field<std::uint16_t>(tiff, TIFFTAG_SAMPLEFORMAT), bits)};
}

std::string TiffPages::description() const {
  const auto* const text = field<const char*>(tiff_.get(), TIFFTAG_IMAGEDESCRIPTION);
  return text != nullptr ? text : "";
}

Vec3 TiffPages::pixel_size() const {
  const auto reciprocal = [&](ttag_t tag) {
    const double resolution = field<float>(tiff_.get(), tag);
    return resolution > 0 ? 1 / resolution : 0;
  };
  return {reciprocal(TIFFTAG_XRESOLUTION), reciprocal(TIFFTAG_YRESOLUTION), 0};
}

std::uint64_t TiffPages::raw_offset() const {
  const bool raw = field<std::uint16_t>(tiff_.get(), TIFFTAG_COMPRESSION) == COMPRESSION_NONE &&
                   TIFFIsTiled(tiff_.get()) == 0;
  return raw ? TIFFGetStrileOffset(tiff_.get(), 0) : 0;
}

bool TiffPages::is_big_endian() const {
  return TIFFIsBigEndian(tiff_.get()) != 0;
}

void TiffPages::append_pixels(std::string& pixels) {
  TIFF* const tiff = tiff_.get();
  const PageLayout page = layout();
  // A strip is handled as a tile of the page's width.
  const bool tiled = TIFFIsTiled(tiff) != 0;
  const std::uint32_t width = tiled ? field<std::uint32_t>(tiff, TIFFTAG_TILEWIDTH) : page.width;
  const std::uint32_t height =
      tiled ? field<std::uint32_t>(tiff, TIFFTAG_TILELENGTH)
            : std::min(field<std::uint32_t>(tiff, TIFFTAG_ROWSPERSTRIP), page.height);
  checked_voxel_count(file_, {width, height});
  const std::size_t tile_row = (std::size_t{width} * page.bits + 7) / 8;
  // No TIFF compression packs tighter than Zstandard: 128 KiB into 4 bytes.
  const std::size_t most_packed = raw_offset() > 0 ? 1 : 32768;
  if (tile_row * height / most_packed > std::filesystem::file_size(file_)) {
    throw BadInput(file_, fmt::format("is truncated, or its header is wrong: it cannot hold {} x "
                                      "{} pixels",
                                      page.width, page.height));
  }
  const auto tile = std::make_unique_for_overwrite<char[]>(tile_row * height);
  const std::size_t pixel = size_of(page.type);
  std::uint32_t index = 0;
  for (std::size_t top = 0; top < page.height; top += height) {
    const std::size_t rows = std::min<std::size_t>(height, page.height - top);
    const std::size_t start = pixels.size();
    for (std::size_t left = 0; left < page.width; left += width) {
      const auto wanted = static_cast<tmsize_t>(tile_row * (tiled ? height : rows));
      check((tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff, index++, tile.get(),
                                                                 wanted) == wanted);
      pixels.resize(start + rows * page.width * pixel);
      const std::size_t columns = std::min<std::size_t>(width, page.width - left);
      for (std::size_t row = 0; row < rows; ++row) {
        copy_row(&tile[row * tile_row], page.bits,
                 {&pixels[start + (row * page.width + left) * pixel], columns * pixel});
      }
    }
  }
}

}  // namespace surfheat
