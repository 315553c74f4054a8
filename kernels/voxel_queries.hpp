#pragma once

#include <cstdint>
#include <variant>

#include "core/raw_vector.hpp"
#include "core/vec3.hpp"

namespace surfheat {

enum class VoxelFilter : std::uint8_t {
  /// Trilinear between the voxels' centres; beyond them, the outermost values hold. Voxels that are
  /// not finite are left out and the others weigh more, so that a map masked to an organ still
  /// covers the organ's surface. With none left, or at a place that is not finite, it gives NaN.
  linear,
  /// The voxel that holds the place, and 0 outside the image.
  nearest,
};

/// In voxels: a place on an outer face of an image is inside, whichever way it was rounded.
inline constexpr double voxel_rounding_margin = 1e-4;

/// An image in the host's memory, and where to sample it.
struct VoxelQueries {
  /// The first index runs fastest.
  std::variant<const std::uint8_t*, const std::int16_t*, const std::uint16_t*, const std::int32_t*,
               const float*, const double*>
      voxels;
  int size[3];
  VoxelFilter filter;
  /// As indices, with the voxels' centres at whole numbers. Both processors start from these, so
  /// that they agree on which voxel holds a place on a face between two.
  RawVector<Vec3> places;
};

}  // namespace surfheat
