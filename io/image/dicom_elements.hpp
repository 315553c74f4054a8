#pragma once

#include <bit>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace surfheat {

/// The bytes, usually zeros, before a file's "DICM".
inline constexpr std::size_t dicom_preamble_size = 128;

/// Group and element, of the attributes that are read.
enum class DicomTag : std::uint32_t {
  storage_class = 0x0002'0002,
  transfer_syntax = 0x0002'0010,
  image_type = 0x0008'0008,
  sop_class = 0x0008'0016,
  modality = 0x0008'0060,
  series_description = 0x0008'103e,
  slice_thickness = 0x0018'0050,
  spacing_between_slices = 0x0018'0088,
  series_uid = 0x0020'000e,
  image_position = 0x0020'0032,
  image_orientation = 0x0020'0037,
  samples_per_pixel = 0x0028'0002,
  number_of_frames = 0x0028'0008,
  rows = 0x0028'0010,
  columns = 0x0028'0011,
  pixel_spacing = 0x0028'0030,
  bits_allocated = 0x0028'0100,
  bits_stored = 0x0028'0101,
  pixel_representation = 0x0028'0103,
  rescale_intercept = 0x0028'1052,
  rescale_slope = 0x0028'1053,
  detector_information = 0x0054'0022,
  frame_offsets = 0x3004'000c,
  dose_scaling = 0x3004'000e,
  shared_groups = 0x5200'9229,
  per_frame_groups = 0x5200'9230,
  pixel_data = 0x7fe0'0010,
  item = 0xfffe'e000,
  item_end = 0xfffe'e00d,
  sequence_end = 0xfffe'e0dd,
};

/// A DICOM file's elements, as views of its bytes.
struct DicomElements {
  using Values = std::map<DicomTag, std::string_view>;

  std::endian order = std::endian::little;
  Values top_level;
  /// A multi-frame file's functional groups, flattened.
  Values shared;
  std::vector<Values> frames;
  /// The pixel data if it is compressed: the table of offsets, and then the fragments.
  std::vector<std::string_view> fragments;

  bool has_pixels() const { return !fragments.empty() || top_level.contains(DicomTag::pixel_data); }

  /// The frame's value, else the shared one, else the top level's, without padding. Or empty.
  std::string_view text(DicomTag tag, std::size_t frame = 0) const;

  /// A binary value of 16 bits, or 0.
  int unsigned_short(DicomTag tag) const;
};

/// Whether the file starts as DICOM does, with the preamble or without. Throws InputError if it
/// cannot be read.
bool is_dicom(const std::filesystem::path& file);

/// Throws InputError unless every element up to the end of the pixel data is whole. GDCM's parser
/// is not used: it pads short pixel data, and aborts the process on some damaged files.
DicomElements parse_dicom(const std::filesystem::path& file, std::string_view bytes);

}  // namespace surfheat
