#pragma once

#include <vector>

#include "core/buckets.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// The triangles at each vertex, rising.
Buckets<Index> triangles_around(const TriangleMesh& mesh);

/// A triangle on an edge.
struct Side {
  /// The lower vertex first.
  Edge edge{};
  Index triangle = 0;

  auto operator<=>(const Side&) const = default;
};

/// The sides whose two ends are flagged, sorted. It is cheap where few are, since it does not pair
/// up all the edges of the mesh.
std::vector<Side> sides_between(const TriangleMesh& mesh, const BoolArray& vertices);

/// The sides that lie on any of `edges`, whichever way those run, sorted.
std::vector<Side> sides_on(const TriangleMesh& mesh, std::vector<Edge> edges);

}  // namespace surfheat
