#pragma once

#include "kernels/octree.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// The octree over a mesh of at least one triangle.
Octree build_octree(const TriangleMesh& mesh);

}  // namespace surfheat
