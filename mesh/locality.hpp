#pragma once

#include "mesh/repair/clean_mesh.hpp"

namespace surfheat {

/// Whether a loop over the triangles would spend its time waiting for vertices: the mesh is too
/// large for a core's cache, and neighbours in space are far apart in its lists.
bool is_scattered(const TriangleMesh& mesh);

/// Puts the vertices in the octree's order, and the triangles in that of their lowest vertices.
/// `vertex_of` and `source_triangle` follow, and each triangle keeps its corners' order.
void sort_by_place(CleanMesh& clean);

}  // namespace surfheat
