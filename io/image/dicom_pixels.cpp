#include "io/image/dicom_pixels.hpp"

#include <fmt/format.h>
#include <gdcmPixmap.h>
#include <gdcmSequenceOfFragments.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <type_traits>

#include "io/image/grids.hpp"
#include "io/image/header_text.hpp"
#include "io/image/isolated.hpp"
#include "io/image/voxel_values.hpp"
#include "io/text/binary.hpp"
#include "mesh/input_error.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

bool decode_with_gdcm(const DicomElements& elements, const FrameLayout& layout, std::size_t frames,
                      char* pixels) {
  const gdcm::SmartPointer<gdcm::SequenceOfFragments> sequence = new gdcm::SequenceOfFragments;
  for (std::size_t i = 1; i < elements.fragments.size(); ++i) {
    const std::string_view bytes = elements.fragments[i];
    gdcm::Fragment fragment;
    fragment.SetByteValue(std::data(bytes), static_cast<std::uint32_t>(bytes.size()));
    sequence->AddFragment(fragment);
  }
  gdcm::DataElement data(gdcm::Tag(static_cast<std::uint32_t>(DicomTag::pixel_data)));
  data.SetValue(*sequence);
  data.SetVLToUndefined();

  const std::string syntax_uid(elements.text(DicomTag::transfer_syntax));
  const gdcm::TransferSyntax syntax = gdcm::TransferSyntax::GetTSType(syntax_uid.c_str());
  const auto narrow = [](int value) { return static_cast<unsigned short>(value); };
  gdcm::Pixmap pixmap;
  pixmap.SetNumberOfDimensions(frames > 1 ? 3 : 2);
  const std::array<unsigned, 3> size{narrow(layout.columns), narrow(layout.rows),
                                     static_cast<unsigned>(frames)};
  pixmap.SetDimensions(size.data());
  pixmap.SetPixelFormat(
      gdcm::PixelFormat(1, narrow(layout.bits_allocated), narrow(layout.bits_stored),
                        narrow(layout.bits_stored - 1), layout.is_signed ? 1 : 0));
  pixmap.SetPhotometricInterpretation(gdcm::PhotometricInterpretation::MONOCHROME2);
  pixmap.SetTransferSyntax(syntax);
  pixmap.SetDataElement(data);

  // A decoder that finds another size or depth in the data changes the pixmap to match.
  return syntax.IsValid() && syntax.IsEncapsulated() && pixmap.GetBuffer(pixels) &&
         pixmap.GetBufferLength() == layout.bytes() * frames && pixmap.GetColumns() == size[0];
}

/// GDCM's decoders print even when all is well, and abort or crash on some damaged data.
std::string decompressed(const fs::path& file, const DicomElements& elements,
                         const FrameLayout& layout, std::size_t frames) {
  IsolatedResult result = run_isolated(layout.bytes() * frames, [&](char* pixels) {
    return decode_with_gdcm(elements, layout, frames, pixels);
  });
  // The JPEG decoder makes up what is missing, and only says so.
  if (!result.bytes || result.printed.find("Corrupt JPEG") != std::string::npos) {
    throw InputError(file,
                     fmt::format("its compressed pixels (transfer syntax {:.64}) are corrupt, or "
                                 "of a kind that GDCM cannot decode",
                                 elements.text(DicomTag::transfer_syntax)));
  }
  return std::move(*result.bytes);
}

/// Bits above the stored ones may hold an overlay, and need not repeat the sign.
template <class Value>
void drop_unused_bits(std::string& pixels, int bits_stored) {
  const int unused = 8 * static_cast<int>(sizeof(Value)) - bits_stored;
  for (std::size_t at = 0; unused > 0 && at < pixels.size(); at += sizeof(Value)) {
    Value value{};
    std::memcpy(&value, &pixels[at], sizeof value);
    value = static_cast<Value>(static_cast<Value>(value << unused) >> unused);
    std::memcpy(&pixels[at], &value, sizeof value);
  }
}

}  // namespace

ScalarType FrameLayout::type() const {
  using enum ScalarType;
  return (is_signed ? std::array{int8, int16, int32} : std::array{uint8, uint16, uint32})
      .at(bits_allocated / 16);
}

FrameLayout frame_layout(const fs::path& file, const DicomElements& elements) {
  require_one_component(file, std::max(elements.unsigned_short(DicomTag::samples_per_pixel), 1));
  const FrameLayout layout{elements.unsigned_short(DicomTag::columns),
                           elements.unsigned_short(DicomTag::rows),
                           elements.unsigned_short(DicomTag::bits_allocated),
                           elements.unsigned_short(DicomTag::bits_stored),
                           elements.unsigned_short(DicomTag::pixel_representation) == 1};
  const int bits = layout.bits_allocated;
  if ((bits != 8 && bits != 16 && bits != 32) || layout.bits_stored < 1 ||
      layout.bits_stored > bits) {
    throw InputError(file, fmt::format("stores {} bits in pixels of {}; only pixels of 8, 16 or 32 "
                                       "bits can be read",
                                       layout.bits_stored, bits));
  }
  return layout;
}

std::size_t frame_count(const fs::path& file, const DicomElements& elements) {
  const FrameLayout layout = frame_layout(file, elements);
  const std::string_view stated = elements.text(DicomTag::number_of_frames);
  const int frames = stated.empty() ? 1 : number_in<int>(stated).value_or(0);
  checked_voxel_count(file, {layout.columns, layout.rows, frames});
  const std::size_t needed = layout.bytes() * frames;
  bool fits = false;
  if (elements.fragments.empty()) {
    // At most a byte of padding: more would mean that the rows are not as long as stated.
    fits = elements.top_level.at(DicomTag::pixel_data).size() - needed <= 1;
  } else {
    // An empty frame of 512 x 512 takes about a hundred bytes, and GDCM counts bytes in 32 bits.
    constexpr std::size_t most_packed = 65536;
    std::size_t packed = 0;
    for (const std::string_view fragment : elements.fragments) {
      packed += fragment.size();
    }
    fits = std::ssize(elements.fragments) > frames && needed / most_packed < packed &&
           needed < std::numeric_limits<std::uint32_t>::max();
  }
  if (!fits) {
    throw InputError(file,
                     fmt::format("is truncated, or its header is wrong: its pixel data is not "
                                 "that of {} x {} x {} voxels",
                                 layout.columns, layout.rows, frames));
  }
  return frames;
}

std::string decode_frames(const fs::path& file, const DicomElements& elements) {
  const FrameLayout layout = frame_layout(file, elements);
  const std::size_t frames = frame_count(file, elements);
  std::string pixels;
  if (elements.fragments.empty()) {
    pixels = elements.top_level.at(DicomTag::pixel_data).substr(0, layout.bytes() * frames);
    if (elements.order != std::endian::native) {
      reverse_each(pixels, layout.bits_allocated / 8);
    }
  } else {
    pixels = decompressed(file, elements, layout, frames);
  }
  visit_scalar_type(layout.type(), [&](auto zero) {
    if constexpr (std::is_integral_v<decltype(zero)>) {
      drop_unused_bits<decltype(zero)>(pixels, layout.bits_stored);
    }
  });
  return pixels;
}

}  // namespace surfheat
