#pragma once

#include <cstddef>

#include "mesh/mask/selection.hpp"
#include "mesh/mesh_view.hpp"

namespace surfheat {

/// The unsmoothed boundary of a mask, in index space: closed, manifold and facing outward.
///
/// Each face between an inside and an outside voxel has a vertex at its centre. In each cube of
/// eight voxel centres these "face vertices" form polygons. The larger polygons are fans around a
/// "hub": a vertex at the cube's centre. Vertices are sorted by z, then y, then x, and triangles
/// by their cubes likewise.
SURFHEAT_ON_BOTH(MirroredMesh, mesh_voxels, const Mask& mask);

/// Throws BadInput if that many triangles pass the limit, or cannot fit in memory.
void check_triangle_count(std::size_t triangles);

}  // namespace surfheat
