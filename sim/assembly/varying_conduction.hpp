#pragma once

#include "kernels/physics/packed_physics.hpp"
#include "mesh/packing.hpp"
#include "sim/assembly/cells.hpp"
#include "sim/assembly/materials.hpp"
#include "sim/schedule.hpp"

namespace surfheat {

/// Adds to `physics` what the kernels need to keep the varying conductances of `packed` up to date.
void pack_varying_conductivities(const Domain& domain, const Cells& cells,
                                 const TriangleMaterials& materials, const PackedOperator& packed,
                                 const RowOrder& order, Schedule& schedule, PackedPhysics& physics);

}  // namespace surfheat
