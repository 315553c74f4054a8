#pragma once

#include <array>
#include <cstdint>

namespace surfheat {

/// The triangles in a cube of eight voxel centres.
///
/// Their vertices lie on nine lines along x, half a voxel apart: line v + 3 w is v half voxels from
/// the cube's low corner along y, and w along z.
struct CubePattern {
  static constexpr int line_count = 9;

  struct Corner {
    std::uint8_t line = 0;
    /// How many of the cube's vertices come before it on that line.
    std::uint8_t rank = 0;
  };

  std::array<std::array<Corner, 3>, 16> triangles{};
  std::uint8_t triangle_count = 0;
  /// How many vertices each line has, without the one that the next cube along x shares: 0 or 1.
  std::array<std::uint8_t, line_count> passed{};
};

/// Bit i + 2 j + 4 k of a pattern's number tells whether voxel (i, j, k) is inside.
using CubePatterns = std::array<CubePattern, 256>;

/// As ITK's mesher makes them. It is asked once, on the first call.
const CubePatterns& cube_patterns();

}  // namespace surfheat
