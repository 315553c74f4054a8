#pragma once

#include <filesystem>

#include "mesh/mask/image.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

struct MetaImageHeader {
  ImageGrid grid;
  ScalarType type = ScalarType::uint8;
};

/// The header as ITK understands it. Throws InputError, also for several values a voxel.
MetaImageHeader read_metaimage_header(const std::filesystem::path& file);

}  // namespace surfheat
