#include "analysis/band.hpp"

#include <algorithm>

#include "analysis/surface_values.hpp"
#include "core/parallel_scan.hpp"

namespace surfheat {
namespace {

/// The side of the largest blocks, and so the number of slices at a time.
constexpr int largest_side = 16;

/// Bounds the memory that a wide band takes.
constexpr std::size_t most_queries = std::size_t{1} << 19;

/// A voxel that is just the band's width away belongs to it, however the distance was rounded.
constexpr double rounding_allowance = 1 + 1e-9;

}  // namespace

double closed_band(const ImageGrid& grid) {
  const auto& [i, j, k] = grid.axes;
  return 0.5 * std::max({norm(i + j + k), norm(i + j - k), norm(i - j + k), norm(i - j - k)});
}

std::span<const float> BandSampler::next_slices() {
  const ImageGrid& grid = band_.grid;
  const int count = std::min(largest_side, grid.size[2] - first_slice_);
  slices_.resize(grid.offset(0, 0, count));
  parallel_for(slices_.size(),
               [voxels = slices_.data(), fill = band_.fill](std::size_t i) { voxels[i] = fill; });
  if (count > 0) {
    std::vector<Block> blocks;
    for (int j = 0; j < grid.size[1]; j += largest_side) {
      for (int i = 0; i < grid.size[0]; i += largest_side) {
        blocks.push_back({i, j, first_slice_});
      }
    }
    sample_blocks(blocks, largest_side);
  }
  first_slice_ += count;
  return slices_;
}

/// From each block's centre, as far as a point can be if it is within the band of any voxel there.
RawVector<SurfacePoint> BandSampler::nearest_to(std::span<const Block> blocks, int side) const {
  const double half = 0.5 * (side - 1);
  std::vector<Vec3> centres(blocks.size());
  parallel_for(blocks.size(), [&](std::size_t n) {
    const auto [i, j, k] = blocks[n];
    centres[n] = band_.grid.position({i + half, j + half, k + half});
  });
  const double reach = band_.width + (side - 1) * closed_band(band_.grid);
  return tree_->nearest_points(centres, rounding_allowance * reach);
}

void BandSampler::sample_blocks(std::span<const Block> blocks, int side) {
  const RawVector<SurfacePoint> nearest = nearest_to(blocks, side);
  const int half = side / 2;
  const auto add_halves = [&](std::size_t n, std::vector<Block>& halves) {
    if (nearest[n].triangle == no_index) {
      return;
    }
    for (int octant = 0; octant < 8; ++octant) {
      Block block = blocks[n];
      for (int axis = 0; axis < 3; ++axis) {
        block[axis] += (octant >> axis & 1) * half;
      }
      if (std::ranges::equal(block, band_.grid.size, std::less{})) {
        halves.push_back(block);
      }
    }
  };
  const std::vector<Block> halves = collect<Block>(blocks.size(), add_halves);
  for (std::size_t first = 0; first < halves.size(); first += most_queries) {
    const auto batch =
        std::span(halves).subspan(first, std::min(most_queries, halves.size() - first));
    if (half == 1) {
      sample_voxels(batch);
    } else {
      sample_blocks(batch, half);
    }
  }
}

void BandSampler::sample_voxels(std::span<const Block> voxels) {
  const RawVector<SurfacePoint> nearest = nearest_to(voxels, 1);
  voxels_in_band_ += parallel_sum(voxels.size(), [&](std::size_t n) -> std::size_t {
    if (nearest[n].triangle == no_index) {
      return 0;
    }
    const auto [i, j, k] = voxels[n];
    slices_[band_.grid.offset(i, j, k - first_slice_)] =
        static_cast<float>(blend_at(*mesh_, nearest[n]).of(values_.data(), 1, 0));
    return 1;
  });
}

}  // namespace surfheat
