#include "mesh/mask/sampling.hpp"

#include <algorithm>
#include <functional>

#include "kernels/device.hpp"
#include "kernels/voxel_queries.hpp"

namespace surfheat {
namespace {

/// The inverse of ImageGrid::position: voxel centres are at whole numbers.
class Indexer {
 public:
  explicit Indexer(const ImageGrid& grid) : origin_(grid.origin), size_(grid.size) {
    for (int axis = 0; axis < 3; ++axis) {
      rows_[axis] =
          cross(grid.axes[(axis + 1) % 3], grid.axes[(axis + 2) % 3]) / grid.signed_voxel_volume();
    }
  }

  Vec3 operator()(const Vec3& point) const {
    const Vec3 offset = point - origin_;
    return {dot(rows_[0], offset), dot(rows_[1], offset), dot(rows_[2], offset)};
  }

  /// Whether a box of indices comes within `margin` voxels of the grid's outer faces.
  bool is_near(const Bounds& indices, double margin) const {
    return std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
      return indices.max[axis] >= -0.5 - margin && indices.min[axis] <= size_[axis] - 0.5 + margin;
    });
  }

 private:
  Vec3 origin_;
  std::array<int, 3> size_;
  std::array<Vec3, 3> rows_;
};

template <class Number>
std::vector<double> sample(const ImageGrid& grid, const RawVector<Number>& voxels,
                           VoxelFilter filter, std::span<const Vec3> points, const Device& device) {
  const Indexer index_of(grid);
  return device.sample(
      {voxels.data(),
       {grid.size[0], grid.size[1], grid.size[2]},
       filter,
       tabulate(points.size(), [&](std::size_t i) { return index_of(points[i]); })});
}

}  // namespace

ImageGrid grid_in_frame(ImageGrid grid, double scale, Space space, const Vec3& offset) {
  const auto turned = [&](const Vec3& vector) {
    return scale * (space == Space::ras ? swap_lps_and_ras(vector) : vector);
  };
  grid.origin = turned(grid.origin) - offset;
  std::ranges::transform(grid.axes, grid.axes.begin(), turned);
  return grid;
}

Bounds bounds_of(const ImageGrid& grid) {
  Bounds bounds;
  for (int corner = 0; corner < 8; ++corner) {
    Vec3 index;
    for (int axis = 0; axis < 3; ++axis) {
      index[axis] = (corner >> axis & 1) * grid.size[axis] - 0.5;
    }
    bounds.include(grid.position(index));
  }
  return bounds;
}

bool reaches_grid(const TriangleMesh& mesh, const ImageGrid& grid) {
  const Indexer index_of(grid);
  const auto reaches = [&](std::size_t triangle) {
    Bounds indices;
    for (const Index vertex : mesh.triangles[triangle]) {
      indices.include(index_of(mesh.points[vertex]));
    }
    return index_of.is_near(indices, voxel_rounding_margin);
  };
  return parallel_reduce(mesh.triangles.size(), false, reaches, std::logical_or{});
}

std::size_t count_outside(const ImageGrid& grid, std::span<const Vec3> points) {
  const Indexer index_of(grid);
  return parallel_sum(points.size(), [&](std::size_t i) -> std::size_t {
    const Vec3 index = index_of(points[i]);
    return index_of.is_near({index, index}, 1) ? 0 : 1;
  });
}

std::vector<double> sample_linear(const ImageGrid& grid, const Voxels& voxels,
                                  std::span<const Vec3> points, const Device& device) {
  return std::visit(
      [&](const auto& numbers) {
        return sample(grid, numbers.host(), VoxelFilter::linear, points, device);
      },
      voxels);
}

std::vector<double> sample_nearest(const Mask& mask, std::span<const Vec3> points,
                                   const Device& device) {
  return sample(mask.grid, mask.inside.host(), VoxelFilter::nearest, points, device);
}

std::vector<double> sample_either_side(const Mask& mask, const Mask& object,
                                       std::span<const Vec3> points, const Device& device) {
  const Indexer index_of(mask.grid);
  // By side, the weights of linear interpolation: for the mask's voxels, less those for the others.
  std::vector<std::array<double, 2>> votes(points.size());
  std::vector<Vec3> centres(points.size());
  std::vector<double> weights(points.size());
  for (int corner = 0; corner < 8; ++corner) {
    parallel_for(points.size(), [&](std::size_t i) {
      const Vec3 index = index_of(points[i]);
      Vec3 voxel;
      weights[i] = 1;
      for (int axis = 0; axis < 3; ++axis) {
        voxel[axis] = std::floor(index[axis]) + (corner >> axis & 1);
        weights[i] *= 1 - std::abs(index[axis] - voxel[axis]);
      }
      centres[i] = mask.grid.position(voxel);
    });
    const std::vector<double> chosen = sample_nearest(mask, centres, device);
    const std::vector<double> inside = sample_nearest(object, centres, device);
    parallel_for(points.size(), [&](std::size_t i) {
      votes[i][inside[i] > 0 ? 1 : 0] += chosen[i] > 0 ? weights[i] : -weights[i];
    });
  }
  std::vector<double> found(points.size());
  std::ranges::transform(votes, found.begin(),
                         [](const auto& sides) { return std::ranges::max(sides) > 0 ? 1 : 0; });
  return found;
}

}  // namespace surfheat
