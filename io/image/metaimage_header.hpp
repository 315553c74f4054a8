#pragma once

#include <filesystem>
#include <string_view>

#include "io/image/header_text.hpp"
#include "mesh/mask/image.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// Drops the header, which ends with ElementDataFile, from `bytes`. Throws BadInput.
HeaderFields take_metaimage_fields(const std::filesystem::path& file, std::string_view& bytes);

struct MetaImageHeader {
  ImageGrid grid;
  ScalarType type = ScalarType::uint8;
};

/// Throws BadInput, also for several values a voxel.
MetaImageHeader parse_metaimage_header(const std::filesystem::path& file,
                                       const HeaderFields& fields);

}  // namespace surfheat
