#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/buckets.hpp"
#include "kernels/packed_operator.hpp"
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
  Mirrored<std::array<Index, 2>> flipped_edges;
};

/// `inside` has a flag for each vertex, or is empty for the whole mesh. Throws BadInput if the
/// mesh has no area. The `processor` makes the weights.
SmoothingOperator smoothing_operator(const TriangleMesh& mesh, const std::vector<bool>& inside,
                                     std::optional<double> join_tolerance = std::nullopt,
                                     Processor processor = {});

/// The operator at the user's vertices, as K in M du/dt = -K u, in compressed rows with rising
/// columns. Joined vertices share their row's area and weights evenly, which is exact for a field
/// that is the same at all of them.
struct VertexMatrices {
  std::vector<std::int64_t> row_starts;
  std::vector<Index> columns;
  std::vector<double> stiffness;
  /// The diagonal of M.
  std::vector<double> mass;
};

VertexMatrices matrices_at_vertices(const SmoothingOperator& spatial, Index vertex_count);

}  // namespace surfheat
