#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include "core/context.hpp"
#include "mesh/mask/image.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

struct NrrdHeader {
  /// The grid and the unit, and no voxels yet.
  Image image;
  ScalarType type = ScalarType::uint8;
  /// The size of the axis that is not in space, if there is one.
  int layer_count = 1;
  /// How many consecutive values belong to one layer.
  std::size_t layer_stride = 1;
};

/// Interprets a header's lines, given without those that say where the data is. Throws BadInput.
NrrdHeader parse_nrrd_header(const std::filesystem::path& file, std::string lines,
                             Notices& notices);

}  // namespace surfheat
