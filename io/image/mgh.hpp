#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string_view>

#include "mesh/mask/image.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

inline constexpr std::size_t mgh_header_size = 284;

/// How a FreeSurfer .mgh or .mgz file starts. It holds volumes, or values on a surface's vertices.
struct MghHeader {
  /// Width, height, depth and frames, unchecked. The first runs fastest in the big-endian values.
  std::array<int, 4> size{};
  ScalarType type = ScalarType::float32;
  /// Empty where the header marks its geometry as unset.
  std::optional<ImageGrid> grid;
};

/// Throws BadInput.
MghHeader parse_mgh_header(const std::filesystem::path& file, std::string_view bytes);

}  // namespace surfheat
