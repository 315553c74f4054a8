#pragma once

#include <vector>

#include "kernels/voxel_queries.hpp"

namespace surfheat::cpu {

/// The image's value at each place.
std::vector<double> sample(const VoxelQueries& queries);

}  // namespace surfheat::cpu
