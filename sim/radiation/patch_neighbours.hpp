#pragma once

#include <vector>

#include "kernels/radiation/packed_radiation.hpp"
#include "sim/radiation/patches.hpp"

namespace surfheat {

/// Gives the views their radii and neighbours, with the weights of a plane by least squares. A
/// patch that is mostly covered is no one's neighbour.
void add_neighbours(const std::vector<RadiationPatch>& patches,
                    const std::vector<double>& open_shares, PatchViews& views);

}  // namespace surfheat
