#include "mesh/mask/cube_patterns.hpp"

#include <bit>
#include <cmath>

#include "mesh/mask/itk_mesher.hpp"
#include "mesh/measures.hpp"

namespace surfheat {
namespace {

constexpr int pattern_count = std::tuple_size_v<CubePatterns>;

/// Pattern p fills slices 2 p and 2 p + 1.
Mask stack_of_all_patterns() {
  Mask stack{.grid = {.size = {2, 2, 2 * pattern_count}}};
  for (int voxel = 0; voxel < 8 * pattern_count; ++voxel) {
    stack.inside.edit().push_back(static_cast<std::uint8_t>((voxel / 8) >> (voxel % 8) & 1));
  }
  return stack;
}

/// The corners are measured from the cube's low corner, in voxels.
CubePattern pattern_of(const std::vector<std::array<Vec3, 3>>& triangles) {
  const auto line_of = [](const Vec3& point) {
    return static_cast<std::uint8_t>(2 * point.y + 6 * point.z);
  };
  const auto bit_of = [](const Vec3& point) { return 1U << static_cast<int>(2 * point.x); };
  std::array<unsigned, CubePattern::line_count> taken{};
  for (const auto& corners : triangles) {
    for (const Vec3& point : corners) {
      taken[line_of(point)] |= bit_of(point);
    }
  }
  const auto vertices_before = [&](int line, const Vec3& point) {
    return static_cast<std::uint8_t>(std::popcount(taken[line] & (bit_of(point) - 1)));
  };
  const auto corner_at = [&](const Vec3& point) {
    return CubePattern::Corner{line_of(point), vertices_before(line_of(point), point)};
  };
  CubePattern pattern;
  for (const auto& [a, b, c] : triangles) {
    pattern.triangles.at(pattern.triangle_count++) = {corner_at(a), corner_at(b), corner_at(c)};
  }
  for (int line = 0; line < CubePattern::line_count; ++line) {
    pattern.passed[line] = vertices_before(line, {1, 0, 0});
  }
  return pattern;
}

CubePatterns ask_itk() {
  const TriangleMesh mesh = mesh_voxels_with_itk(stack_of_all_patterns(), 2 * pattern_count + 1);
  std::vector<std::vector<std::array<Vec3, 3>>> triangles(pattern_count);
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    const auto [a, b, c] = mesh.corners(triangle);
    const Vec3 centroid = triangle_centroid({a, b, c});
    const Vec3 cube{std::floor(centroid.x), std::floor(centroid.y), std::floor(centroid.z)};
    if (const auto slice = static_cast<int>(cube.z); cube.x == 0 && cube.y == 0 && slice % 2 == 0) {
      triangles[slice / 2].push_back({a - cube, b - cube, c - cube});
    }
  }
  CubePatterns patterns;
  for (int number = 0; number < pattern_count; ++number) {
    patterns[number] = pattern_of(triangles[number]);
  }
  return patterns;
}

}  // namespace

const CubePatterns& cube_patterns() {
  static const CubePatterns patterns = ask_itk();
  return patterns;
}

}  // namespace surfheat
