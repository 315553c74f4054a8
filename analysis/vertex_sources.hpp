#pragma once

#include <optional>
#include <vector>

#include "kernels/device.hpp"
#include "kernels/field_comparison.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// Where a vertex takes its value from. Nothing if it has none.
using VertexSource = std::optional<VertexBlend>;

/// The value of just that vertex.
inline VertexBlend blend_of_vertex(Index vertex) {
  return {{vertex, vertex, vertex}, {1, 0, 0}};
}

/// Finds each vertex of `input` again on `made`, which is that mesh refined, joined or cut. What is
/// cut away has no source. Throws BadInput if vertices at one place cannot be told apart.
std::vector<VertexSource> find_vertex_sources(const TriangleMesh& input, const TriangleMesh& made,
                                              double join_tolerance, const Device& device);

}  // namespace surfheat
