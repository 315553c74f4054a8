#pragma once

#include "mesh/bool_array.hpp"
#include "sim/assembly/cells.hpp"
#include "sim/assembly/materials.hpp"

namespace surfheat {

/// The conductance of each edge of `cells`, in W/K. Where a conductivity varies it is taken as 1.
/// Only an edge between two `is_held` vertices may stay negative, as one that no flip could mend.
/// At any other, what is below zero is rounding, or a gentle change of material, and becomes zero.
/// `is_held` may be empty.
Buckets<Neighbour> assemble_conductances(const Cells& cells, const TriangleMaterials& materials,
                                         const BoolArray& is_held);

}  // namespace surfheat
