#pragma once

#include "core/vec3.hpp"

namespace surfheat {

/// The picture's axes in space: unit vectors at a right angle.
struct Orientation {
  Vec3 right{1, 0, 0};
  Vec3 up{0, 1, 0};

  Vec3 toward_eye() const { return cross(right, up); }
};

/// A parallel projection, so that lengths compare across the picture. It clips nothing in depth.
struct Camera {
  static constexpr int max_samples_across = 4;

  Orientation orientation;
  /// Any point that shows in the middle of the picture.
  Vec3 target;
  /// In the unit of the coordinates.
  double pixel_size = 1;
  int width = 1;
  int height = 1;
  /// Each pixel takes the square of this many rays.
  int samples_across = max_samples_across;
};

}  // namespace surfheat
