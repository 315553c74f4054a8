#include "io/image/dicom_pixels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>

#include "core/errors.hpp"
#include "io/image/grids.hpp"
#include "io/image/header_text.hpp"
#include "io/text/binary.hpp"

namespace surfheat {

ScalarType FrameLayout::type() const {
  using enum ScalarType;
  return (is_signed ? std::array{int8, int16, int32} : std::array{uint8, uint16, uint32})
      .at(bits_allocated / 16);
}

FrameLayout frame_layout(const DicomElements& elements) {
  const std::filesystem::path& file = elements.file;
  require_one_component(file, std::max(elements.unsigned_short(DicomTag::samples_per_pixel), 1));
  const FrameLayout layout{elements.unsigned_short(DicomTag::columns),
                           elements.unsigned_short(DicomTag::rows),
                           elements.unsigned_short(DicomTag::bits_allocated),
                           elements.unsigned_short(DicomTag::bits_stored),
                           elements.unsigned_short(DicomTag::pixel_representation) == 1};
  const int bits = layout.bits_allocated;
  const int other_depth = elements.is_segmentation() ? 1 : 32;
  if ((bits != 8 && bits != 16 && bits != other_depth) || layout.bits_stored < 1 ||
      layout.bits_stored > bits) {
    throw BadInput(file, fmt::format("stores {} bits in pixels of {}; only pixels of 8, 16 or 32 "
                                     "bits can be read",
                                     layout.bits_stored, bits));
  }
  return layout;
}

std::size_t frame_count(const DicomElements& elements) {
  const std::filesystem::path& file = elements.file;
  const DicomPixelData& data = elements.pixels;
  const FrameLayout layout = frame_layout(elements);
  const std::string_view stated = elements.text(DicomTag::number_of_frames);
  const int frames = stated.empty() ? 1 : number_in<int>(stated).value_or(0);
  checked_voxel_count(file, {layout.columns, layout.rows, frames});
  const std::size_t needed = layout.bytes(frames);
  bool fits = false;
  if (data.fragments == 0) {
    // One byte evens the length, and some writers add zeros. Anything else, or room for another
    // frame, would mean that the frames are not as stated.
    const bool is_padded = layout.bits_allocated > 1 && data.size_without_zeros <= needed &&
                           data.size < needed + layout.bytes();
    fits = data.size >= needed && (data.size <= needed + needed % 2 || is_padded);
  } else {
    // An empty frame of 512 x 512 takes about a hundred bytes, and GDCM counts bytes in 32 bits.
    constexpr std::size_t most_packed = 65536;
    fits = std::cmp_greater_equal(data.fragments, frames) && needed / most_packed < data.size &&
           needed < std::numeric_limits<std::uint32_t>::max();
  }
  if (!fits) {
    throw BadInput(file, fmt::format("is truncated, or its header is wrong: its pixel data is not "
                                     "that of {} x {} x {} voxels",
                                     layout.columns, layout.rows, frames));
  }
  return frames;
}

void drop_unused_bits(std::string& pixels, const FrameLayout& layout) {
  const int unused = layout.bits_allocated - layout.bits_stored;
  visit_scalar_type(layout.type(), [&]<class Value>(Value value) {
    if constexpr (std::is_integral_v<Value>) {
      for (std::size_t at = 0; unused > 0 && at < pixels.size(); at += sizeof value) {
        std::memcpy(&value, &pixels[at], sizeof value);
        value = static_cast<Value>(static_cast<Value>(value << unused) >> unused);
        std::memcpy(&pixels[at], &value, sizeof value);
      }
    }
  });
}

}  // namespace surfheat
