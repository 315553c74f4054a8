#pragma once

#include "mesh/repair/triangles.hpp"
#include "sim/assembly/cells.hpp"
#include "sim/assembly/materials.hpp"

namespace surfheat {

/// The conductance of each edge of `cells`, in W/K. Where a conductivity varies it is taken as 1.
/// Only an edge between two `is_held` vertices may be one that no flip could mend; at any other,
/// what is below zero is rounding, or a gentle change of material, and becomes zero. Warns if any
/// stays negative, but for those between two fixed vertices, which carry nothing.
Buckets<Neighbour> assemble_conductances(const Cells& cells, const TriangleMaterials& materials,
                                         const Flags& is_held, const std::vector<Index>& fixed_by,
                                         Notices& notices);

}  // namespace surfheat
