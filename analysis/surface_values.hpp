#pragma once

#include <vector>

#include "analysis/coordinate_change.hpp"
#include "kernels/field_comparison.hpp"
#include "kernels/octree.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// `point` must lie on a triangle of `mesh`.
inline VertexBlend blend_at(const TriangleMesh& mesh, const SurfacePoint& point) {
  const Triangle& vertices = mesh.triangles[point.triangle];
  return {{vertices[0], vertices[1], vertices[2]}, point.weights};
}

/// One number a vertex: the array's own, or the length of its vectors.
std::vector<double> scalars_of(DataArray array);

/// Turns an array of three components as directions turn. Any other stays as it is.
void turn_vectors(DataArray& array, const CoordinateChange& change);

}  // namespace surfheat
