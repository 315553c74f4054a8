#pragma once

// The work behind packing.hpp, on either processor.

#include "kernels/packed_operator.hpp"
#include "mesh/mesh_view.hpp"
#include "mesh/weights.hpp"

namespace surfheat {

/// The vertices by their MortonKeys. Those in one deepest cell keep their order.
SURFHEAT_ON_BOTH(Mirrored<Index>, morton_order, const MeshView& mesh);

/// `vertices`, with each short run sorted by valence.
SURFHEAT_ON_BOTH(Mirrored<Index>, sorted_by_valence, const Mirrored<Index>& vertices,
                 const Buckets<Neighbour>& neighbours);

/// How many neighbours each row has.
SURFHEAT_ON_BOTH(Mirrored<Index>, row_lengths, const Buckets<Neighbour>& conductances,
                 const Mirrored<Index>& vertex_of_row);

/// Writes all entries of `packed`, which has room for them.
SURFHEAT_ON_BOTH(void, write_entries, const Buckets<Neighbour>& conductances,
                 const Mirrored<Index>& vertex_of_row, const Mirrored<Index>& row_of_vertex,
                 PackedOperator& packed);

}  // namespace surfheat
