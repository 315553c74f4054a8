#pragma once

#include <array>

#include "kernels/voxel_queries.hpp"

namespace surfheat {

/// Part of an image.
struct VoxelBlock {
  std::array<int, 3> first;
  std::array<int, 3> size;
};

/// A block of at least one voxel, which holds all that VoxelSampler fetches for these queries.
VoxelBlock block_read_by(const VoxelQueries& queries);

}  // namespace surfheat
