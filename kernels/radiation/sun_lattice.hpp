#pragma once

#include <cmath>

#include "core/vec3.hpp"

namespace surfheat {

/// The directions that a moving sun's shadows are cast from are the whole points on a cube, which
/// has `steps` from the middle of a face to its side. This is where a direction lies among them.
struct LatticePlace {
  /// The axis through its face.
  int main = 0;
  Vec3 on_cube;
  /// The least corner of its square.
  Vec3 corner;

  LatticePlace(const Vec3& direction, int steps) {
    for (int axis = 1; axis < 3; ++axis) {
      main = std::fabs(direction[axis]) > std::fabs(direction[main]) ? axis : main;
    }
    on_cube = steps * (direction / std::fabs(direction[main]));
    // A sun that runs along a line of the lattice stays on one side of it, however it rounds.
    for (int axis = 0; axis < 3; ++axis) {
      corner[axis] = std::floor(on_cube[axis] + 1e-9);
    }
  }
};

}  // namespace surfheat
