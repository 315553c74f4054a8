#pragma once

#include <array>
#include <vector>

#include "kernels/packed_operator.hpp"
#include "mesh/buckets.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// A run's operator at unit diffusivity, on the vertices of a region. Each keeps its whole area,
/// and loses its edges to the outside.
struct SmoothingOperator {
  PackedOperator packed;
  /// At each row, the user's vertices that share it, rising.
  Buckets<Index> vertices;
  /// A bound on the decay rate of every mode, per unit squared.
  double fastest_rate = 0;
  /// The mesh's edges that flips took away, so that other edges cross them. Each end is a row, or
  /// `no_index` if it is outside. An edge may be listed twice.
  std::vector<std::array<Index, 2>> flipped_edges;
};

/// `inside` has a flag for each vertex, or is empty for the whole mesh. Throws InputError if the
/// mesh has no area.
SmoothingOperator smoothing_operator(const TriangleMesh& mesh, const std::vector<bool>& inside);

}  // namespace surfheat
