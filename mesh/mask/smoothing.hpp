#pragma once

#include "mesh/mask/selection.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// Removes the staircase from whole parts of `mesh_voxels(mask)`, in index space.
void smooth_voxel_mesh(const Mask& mask, TriangleMesh& mesh);

}  // namespace surfheat
