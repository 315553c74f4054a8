#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>

#include "core/context.hpp"
#include "mesh/coordinates.hpp"

namespace surfheat {

/// What a TIFF's first ImageDescription says about the stack.
struct StackDescription {
  /// How many slices there should be.
  std::optional<std::int64_t> slices;
  /// A voxel's size along each axis; 0 where it is not given.
  Vec3 spacing;
  std::optional<LengthUnit> unit;
  /// The writer may have listed only the first page, with the other slices straight after it.
  bool may_be_unlisted = false;
  /// ImageJ's function from a stored integer to its value, if there is one.
  std::function<double(double)> calibration;
};

/// Understands ImageJ's lines, OME-XML, and the shape that tifffile notes. `pixel_size` is the
/// reciprocal of the resolution tags, or 0; it counts only where ImageJ calibrates it. Throws
/// BadInput if the pages are channels or times.
StackDescription parse_tiff_description(const std::filesystem::path& file, std::string_view text,
                                        const Vec3& pixel_size, Notices& notices);

}  // namespace surfheat
