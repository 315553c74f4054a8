#pragma once

#include <vector>

#include "kernels/packed_operator.hpp"
#include "mesh/cotangent.hpp"

namespace surfheat {

/// Which row of a PackedOperator each vertex has, and back.
struct RowOrder {
  RowOrder() = default;
  explicit RowOrder(std::vector<Index> vertices);

  /// Values by vertex, as values by row.
  std::vector<double> to_rows(const std::vector<double>& by_vertex) const;

  std::vector<Index> vertex_of_row;
  std::vector<Index> row_of_vertex;
};

/// The vertices in the octree's depth-first order, so that near in space is near in memory.
RowOrder octree_order(const TriangleMesh& mesh);

/// Sorts each short run of rows by valence. The rows of a slice are then about equally long, so
/// little of what a step reads is padding, and a row stays within a few cache lines of its place.
RowOrder group_by_valence(RowOrder order, const Buckets<Neighbour>& neighbours);

/// `conductances` (W/K), `capacity` (J/K) and `area` are by vertex. Throws BadInput for a mesh
/// whose entries 32-bit indices cannot number.
PackedOperator pack(const Buckets<Neighbour>& conductances, const std::vector<double>& capacity,
                    const std::vector<double>& area, const RowOrder& order);

}  // namespace surfheat
