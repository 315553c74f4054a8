#pragma once

#include <filesystem>

#include "mesh/mask/image.hpp"
#include "mesh/surface.hpp"

// The only door to ITK's image readers. They print nothing from here, and their failures become
// InputErrors.

namespace surfheat {

/// A header as ITK understands it.
struct ItkHeader {
  ImageGrid grid;
  ScalarType type = ScalarType::uint8;
  /// Values a voxel.
  int components = 1;
};

ItkHeader read_metaimage_header(const std::filesystem::path& file);

}  // namespace surfheat
