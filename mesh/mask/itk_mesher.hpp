#pragma once

#include "mesh/mask/selection.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// What `mesh_voxels` gives, from ITK's BinaryMask3DMeshSource, which is far slower.
///
/// Slabs of `slab_thickness` cubes are meshed in parallel. The result does not depend on it.
TriangleMesh mesh_voxels_with_itk(const Mask& mask, int slab_thickness = 4);

}  // namespace surfheat
