#pragma once

#include <cstdarg>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "core/vec3.hpp"
#include "mesh/surface.hpp"

struct tiff;

namespace surfheat {

struct PageLayout {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::uint16_t bits = 0;
  /// Of the decoded pixels: fewer than 8 bits are widened.
  ScalarType type = ScalarType::uint8;

  bool operator==(const PageLayout&) const = default;
};

/// Walks through a TIFF's pages with libtiff, leaving out thumbnails. Whatever libtiff cannot read
/// throws a BadInput, even where it would carry on without.
class TiffPages {
 public:
  /// Stands at the first page.
  explicit TiffPages(std::filesystem::path file);
  TiffPages(const TiffPages&) = delete;
  TiffPages& operator=(const TiffPages&) = delete;

  /// False after the last page.
  bool next();

  /// Refuses colour.
  PageLayout layout() const;
  std::string description() const;
  /// The reciprocals of the resolution tags, in x and y; 0 where there are none.
  Vec3 pixel_size() const;
  /// Where the page's pixels start in the file; 0 if they are compressed or tiled.
  std::uint64_t raw_offset() const;
  bool is_big_endian() const;

  /// Appends the page's pixels, row by row, in this machine's byte order.
  void append_pixels(std::string& pixels);

 private:
  static int keep_error(tiff*, void* self, const char*, const char* format, va_list arguments);
  static int keep_loss(tiff*, void* self, const char*, const char* format, va_list arguments);
  void check(bool succeeded) const;
  void require_whole_directory() const;
  bool is_thumbnail() const;

  std::filesystem::path file_;
  std::string error_;
  std::unique_ptr<tiff, void (*)(tiff*)> tiff_;
};

}  // namespace surfheat
