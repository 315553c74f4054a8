#pragma once

#include "kernels/octree.hpp"
#include "mesh/mesh_view.hpp"

namespace surfheat {

/// A cell is split while it holds the centroids of more than 16 triangles, unless their MortonKeys
/// are all the same. The root is always split. Nodes are numbered level by level.
SURFHEAT_ON_BOTH(Octree, grow_octree, const MeshView& mesh);

}  // namespace surfheat
