#pragma once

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
  none = 0,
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
  segmentation_type = 0x0062'0001,
  segment_sequence = 0x0062'0002,
  segment_number = 0x0062'0004,
  segment_label = 0x0062'0005,
  referenced_segment = 0x0062'000b,
  maximum_fraction = 0x0062'000e,
  frame_offsets = 0x3004'000c,
  dose_scaling = 0x3004'000e,
  shared_groups = 0x5200'9229,
  per_frame_groups = 0x5200'9230,
  pixel_data = 0x7fe0'0010,
};

/// The measures of a file's pixel data, in bytes.
struct DicomPixelData {
  /// 0 if there is none.
  std::size_t size = 0;
  /// How many pieces it has if it is compressed, and otherwise 0.
  std::size_t fragments = 0;
  /// Without the zeros at its end, if it is not compressed.
  std::size_t size_without_zeros = 0;
};

/// A DICOM file's elements, of which private ones are empty. A look-up gives the frame's value,
/// else the shared one, else the top level's.
struct DicomElements {
  using Values = std::map<DicomTag, std::string>;

  std::filesystem::path file;
  DicomPixelData pixels;
  Values top_level;
  /// A multi-frame file's functional groups, flattened.
  Values shared;
  std::vector<Values> frames;
  /// The items of a segmentation's Segment Sequence.
  std::vector<DicomElements> segments;

  /// Or empty.
  std::string_view value(DicomTag tag, std::size_t frame) const;
  /// Without padding.
  std::string_view text(DicomTag tag, std::size_t frame = 0) const;
  /// A binary value of 16 bits, or 0.
  int unsigned_short(DicomTag tag, std::size_t frame = 0) const;
  /// Throws BadInput if one is no number.
  std::vector<double> decimals(DicomTag tag, std::size_t frame) const;
  double decimal(DicomTag tag, std::size_t frame, double otherwise) const;

  bool is_segmentation() const { return text(DicomTag::modality) == "SEG"; }
};

/// Whether the file starts as DICOM does, with the preamble or without. Throws BadInput if it
/// cannot be read.
bool is_dicom(const std::filesystem::path& file);

}  // namespace surfheat
