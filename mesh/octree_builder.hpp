#pragma once

#include "kernels/octree.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// The octree over a mesh of at least one triangle. It keeps the mesh's vertex numbers.
Octree build_octree(const TriangleMesh& mesh, Processor processor = {});

/// A tree for just these queries. It leaves out triangles that cannot be the nearest to any of
/// them, which for a few queries is nearly all. Its triangles have their `id` in the mesh, but its
/// vertices are its own.
Octree build_octree_near(const TriangleMesh& mesh, const std::vector<Vec3>& queries);

}  // namespace surfheat
