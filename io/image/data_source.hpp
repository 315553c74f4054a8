#pragma once

#include <bit>
#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "mesh/mask/image.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// Where and how a NRRD or MetaImage file keeps its voxels.
struct DataSource {
  enum class Encoding { raw, deflate, text, hex };

  std::filesystem::path header;
  /// What follows the header in its own file: the voxels, unless there are data files.
  std::string_view attached;
  /// Each holds an equal share.
  std::vector<std::filesystem::path> files;
  Encoding encoding = Encoding::raw;
  std::endian order = std::endian::little;
  /// Where each file's data starts; counted from its end if negative.
  std::int64_t start = 0;
  /// Passed over first, before decoding.
  std::int64_t skipped_lines = 0;
  /// Passed over next, after unpacking. -1 means that the voxels are the last bytes.
  std::int64_t skipped_bytes = 0;
};

/// The files that a header's field means: one name, "PATTERN FIRST LAST STEP" with a %d in the
/// pattern, or "LIST", for a name on each line of `following`. Throws BadInput if one is missing.
std::vector<std::filesystem::path> data_files(const std::filesystem::path& header,
                                              std::string_view field, std::string_view following);

/// Throws BadInput unless just `count` values are there.
Voxels read_voxels(const DataSource& source, std::size_t count, ScalarType type);

}  // namespace surfheat
