#pragma once

#include "kernels/physics/packed_physics.hpp"
#include "mesh/packing.hpp"
#include "sim/assembly/cells.hpp"
#include "sim/assembly/edge_changes.hpp"
#include "sim/schedule.hpp"

namespace surfheat {

/// Adds the varying conductivities to `physics`, whose scale is chosen already. `packed` has them
/// as 1, and is left with the conductances that differences of potentials drive. The rest become
/// links.
void pack_varying_conductivities(const Domain& domain, const Cells& cells,
                                 const TriangleMaterials& materials, const EdgeChanges& changes,
                                 const RowOrder& order, double end_time, PackedOperator& packed,
                                 Schedule& schedule, PackedPhysics& physics);

}  // namespace surfheat
