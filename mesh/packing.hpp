#pragma once

#include <span>
#include <vector>

#include "kernels/packed_operator.hpp"
#include "mesh/cotangent.hpp"
#include "mesh/mesh_view.hpp"

namespace surfheat {

/// Which row of a PackedOperator each vertex has, and back. It lies where it was made.
struct RowOrder {
  RowOrder() = default;
  explicit RowOrder(Mirrored<Index> vertices);

  /// Values by vertex, as values by row.
  std::vector<double> to_rows(std::span<const double> by_vertex) const;

  Mirrored<Index> vertex_of_row;
  Mirrored<Index> row_of_vertex;
};

/// The vertices in the octree's depth-first order, so that near in space is near in memory.
RowOrder octree_order(const MeshView& mesh);

/// Sorts each short run of rows by valence. The rows of a slice are then about equally long, so
/// little of what a step reads is padding, and a row stays within a few cache lines of its place.
RowOrder group_by_valence(const RowOrder& order, const Buckets<Neighbour>& neighbours,
                          Processor processor = {});

/// An operator whose rows have `lengths[row]` entries. Those are unset, as are its capacities and
/// areas. Throws BadInput if 32-bit indices cannot number the entries.
PackedOperator operator_with_room(const Mirrored<Index>& lengths);

/// The same, with the entries of `conductances`, which are in W/K and by vertex.
PackedOperator pack_links(const Buckets<Neighbour>& conductances, const RowOrder& order,
                          Processor processor = {});

/// Sets what those two leave unset. `capacity` (J/K) and `area` are by vertex.
SURFHEAT_ON_BOTH(void, weigh_rows, const Mirrored<double>& capacity, const Mirrored<double>& area,
                 const RowOrder& order, PackedOperator& packed);

/// Both of the last two.
PackedOperator pack(const Buckets<Neighbour>& conductances, const Mirrored<double>& capacity,
                    const Mirrored<double>& area, const RowOrder& order, Processor processor = {});

}  // namespace surfheat
