#pragma once

#include <array>

#include "mesh/mask/selection.hpp"

namespace surfheat {

using VoxelIndex = std::array<int, 3>;

/// Whether the voxel belongs to the object. Those beyond the mask's box do not.
inline bool is_inside(const Mask& mask, const VoxelIndex& voxel) {
  for (int axis = 0; axis < 3; ++axis) {
    if (voxel[axis] < 0 || voxel[axis] >= mask.grid.size[axis]) {
      return false;
    }
  }
  return mask.inside[mask.grid.offset(voxel[0], voxel[1], voxel[2])] != 0;
}

/// The face between an inside voxel and an outside one.
struct VoxelFace {
  VoxelIndex inside{};
  int axis = 0;
  /// 1 or -1: the step along `axis` that leads outside.
  int outward = 1;
};

/// Whether a vertex of `mesh_voxels` is a hub. A face vertex has two whole coordinates, a hub none.
inline bool is_hub(const Vec3& vertex) {
  return vertex.x != static_cast<int>(vertex.x) && vertex.y != static_cast<int>(vertex.y);
}

/// The face on which a face vertex of `mesh_voxels` stands.
inline VoxelFace face_at(const Mask& mask, const Vec3& vertex) {
  VoxelFace face;
  for (int axis = 0; axis < 3; ++axis) {
    face.inside[axis] = static_cast<int>(vertex[axis] + 1) - 1;  // Rounds -0.5 down too.
    if (face.inside[axis] != vertex[axis]) {
      face.axis = axis;
    }
  }
  if (!is_inside(mask, face.inside)) {
    ++face.inside[face.axis];
    face.outward = -1;
  }
  return face;
}

}  // namespace surfheat
