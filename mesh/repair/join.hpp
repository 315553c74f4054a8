#pragma once

#include <optional>

#include "core/raw_vector.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

struct JoinedVertices {
  /// For each vertex, the one that stands for it: itself, or one within the tolerance that stands
  /// for itself, so joins never chain. A vertex that no triangle uses stands alone.
  RawVector<Index> leader;
  double tolerance = 0;
};

/// A tolerance of zero joins equal points, and a negative one none. Without a tolerance, equal
/// points are joined, and so are points that `rounding_distance` cannot tell apart, if one of them
/// lies on an open edge or on an edge of next to no length, and if the triangles around both are
/// much larger than the gap.
JoinedVertices join_vertices(const TriangleMesh& mesh, std::optional<double> tolerance);

}  // namespace surfheat
