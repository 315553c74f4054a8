#pragma once

#include "kernels/patches/partition.hpp"
#include "kernels/patches/patches.hpp"

namespace surfheat {

/// A patch for each piece. Together they have fewer members than an Index can count.
SURFHEAT_ON_BOTH(Patches, lay_out_patches, const RowGraph& graph, const Partition& partition);

}  // namespace surfheat
