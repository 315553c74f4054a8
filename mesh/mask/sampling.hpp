#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "mesh/mask/image.hpp"
#include "mesh/mask/selection.hpp"
#include "mesh/measures.hpp"

// An image's values at points, which are in the coordinates of its grid.

namespace surfheat {

class Device;

/// The same voxels, in coordinates that are `scale` times the grid's LPS ones, turned into `space`,
/// less `offset`.
ImageGrid grid_in_frame(ImageGrid grid, double scale, Space space, const Vec3& offset);

/// Around the voxels' outer faces.
Bounds bounds_of(const ImageGrid& grid);

/// Whether a triangle's box, along the grid's axes, meets the voxels.
bool reaches_grid(const TriangleMesh& mesh, const ImageGrid& grid);

/// How many points lie more than a voxel beyond the grid's outer faces.
std::size_t count_outside(const ImageGrid& grid, std::span<const Vec3> points);

/// By the rules of VoxelFilter::linear.
std::vector<double> sample_linear(const ImageGrid& grid, const Voxels& voxels,
                                  std::span<const Vec3> points, const Device& device);

/// 1 where the voxel that holds the point is inside the mask, and else 0.
std::vector<double> sample_nearest(const Mask& mask, std::span<const Vec3> points,
                                   const Device& device);

/// For points on the surface of `object`, whose grid is aligned with the mask's: 1 where the mask
/// has most of the voxels around the point on the inner side, or on the outer, and else 0.
std::vector<double> sample_either_side(const Mask& mask, const Mask& object,
                                       std::span<const Vec3> points, const Device& device);

}  // namespace surfheat
