#pragma once

#include "kernels/octree.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// The octree over a mesh of at least one triangle.
Octree build_octree(const TriangleMesh& mesh);

/// A tree for just these queries. It leaves out triangles that cannot be the nearest to any of
/// them, which for a few queries is nearly all.
Octree build_octree_near(const TriangleMesh& mesh, const std::vector<Vec3>& queries);

}  // namespace surfheat
