#pragma once

#include "mesh/buckets.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// The triangles around each vertex, in their order, as the edges that face it: {a, b} stands for
/// the triangle {vertex, a, b}.
using Fans = Buckets<Edge>;

/// Quick where triangles that are near in the list use vertices that are near in theirs, as in
/// `mesh_voxels`: each thread then finds its vertices' triangles without sorting them.
Fans fans_of(const TriangleMesh& mesh);

}  // namespace surfheat
