#pragma once

#include <cstddef>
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

  std::size_t bytes(std::size_t frames = 1) const {
    return (frames * columns * rows * bits_allocated + 7) / 8;
  }
  ScalarType type() const;
};

/// Throws BadInput for colour or an unusual number of bits. Only a segmentation may have one.
FrameLayout frame_layout(const DicomElements& elements);

/// Throws BadInput unless the pixel data can hold as many frames as the header claims.
std::size_t frame_count(const DicomElements& elements);

/// Bits above the stored ones may hold an overlay, and need not repeat the sign.
void drop_unused_bits(std::string& pixels, const FrameLayout& layout);

}  // namespace surfheat
