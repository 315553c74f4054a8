#pragma once

#include <array>
#include <filesystem>
#include <optional>

#include "mesh/mask/image.hpp"

namespace surfheat {

/// What a FreeSurfer .mgh or .mgz file holds: volumes, or values on a surface's vertices.
struct MghData {
  /// Width, height, depth and frames. The first runs fastest in `values`.
  std::array<int, 4> size{};
  Voxels values;
  /// Empty where the header marks its geometry as unset.
  std::optional<ImageGrid> grid;
};

/// Throws InputError.
MghData read_mgh_data(const std::filesystem::path& file);

}  // namespace surfheat
