#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include "io/image/dicom_elements.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// The form of each frame of a DICOM file.
struct FrameLayout {
  int columns = 0;
  int rows = 0;
  /// A pixel's size, and how many of its low bits count.
  int bits_allocated = 0;
  int bits_stored = 0;
  bool is_signed = false;

  bool operator==(const FrameLayout&) const = default;

  std::size_t bytes() const { return std::size_t{1} * columns * rows * (bits_allocated / 8); }
  ScalarType type() const;
};

/// Throws InputError for colour or an unusual number of bits.
FrameLayout frame_layout(const std::filesystem::path& file, const DicomElements& elements);

/// Throws InputError unless the pixel data can hold as many frames as the header claims.
std::size_t frame_count(const std::filesystem::path& file, const DicomElements& elements);

/// The stored values of every frame, in this machine's byte order. Throws InputError.
std::string decode_frames(const std::filesystem::path& file, const DicomElements& elements);

}  // namespace surfheat
