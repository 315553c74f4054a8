#pragma once

#include "mesh/mesh_view.hpp"

namespace surfheat {

/// The pieces of a mesh that hang together through shared vertices, by their lowest vertex.
struct Parts {
  Index count = 0;
  /// `no_index` for a vertex that no triangle uses.
  Mirrored<Index> of_vertex;

  Index of(const Triangle& triangle) const { return of_vertex[triangle[0]]; }
};

SURFHEAT_ON_BOTH(Parts, find_parts, const MeshView& mesh, std::span<const Edge> ties);

/// `ties` join used vertices too.
inline Parts find_parts(const MeshView& mesh, std::span<const Edge> ties = {}) {
  return find_parts(mesh.processor, mesh, ties);
}

/// Some triangles and the vertices that they use, both in their old order.
struct KeptMesh {
  MirroredMesh mesh;
  /// For each of the old ones, and then for the end, how many before it are kept.
  Mirrored<Index> vertices_before;
  Mirrored<Index> triangles_before;
};

/// Those whose flag is not zero.
SURFHEAT_ON_BOTH(KeptMesh, kept_part, const MeshView& mesh, const Mirrored<std::uint8_t>& flags);

}  // namespace surfheat
