#pragma once

#include "mesh/mask/selection.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// The unsmoothed boundary of a mask, in index space: closed, manifold and facing outward.
///
/// Each face between an inside and an outside voxel has a vertex at its centre. In each cube of
/// eight voxel centres these "face vertices" form polygons. The larger polygons are fans around a
/// "hub": a vertex at the cube's centre. Vertices are sorted by z, then y, then x.
///
/// Slabs of `slab_thickness` cubes are meshed in parallel. The result does not depend on it.
TriangleMesh mesh_voxels(const Mask& mask, int slab_thickness = 4);

}  // namespace surfheat
