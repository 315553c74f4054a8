#pragma once

#include "mesh/mask/selection.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// Removes the staircase from `mesh_voxels(mask)`, in index space. Whole parts, and the caps at the
/// image's border, may have been taken from it. Only the points change, each by less than a voxel
/// along every axis; docs/surfaces.md lists what else holds.
void smooth_voxel_mesh(const Mask& mask, TriangleMesh& mesh);

}  // namespace surfheat
