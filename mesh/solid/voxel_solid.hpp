#pragma once

#include "mesh/mask/extraction.hpp"
#include "mesh/mask/selection.hpp"

namespace surfheat {

/// What a solid keeps of the mask that its surface was made from.
struct VoxelSolid {
  /// Its grid is in the surface's space.
  Mask mask;
  /// Empty once the surface has been refined.
  VoxelFaces faces;
};

struct SolidCells;

/// A cell for each voxel of the object.
SolidCells cells_of_voxels(const Mask& mask);

/// Clears all but the most voxels that hang together through their faces.
void keep_largest_body(Mask& mask);

}  // namespace surfheat
