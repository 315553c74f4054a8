#include "mesh/mask/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "kernels/parallel.hpp"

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

/// In voxels: a point on an outer face is inside, whichever way it was rounded.
constexpr double rounding_margin = 1e-4;

template <class Number>
double interpolate(const ImageGrid& grid, const RawVector<Number>& voxels, const Vec3& index) {
  if (!is_finite(index)) {
    return NAN;
  }
  std::array<int, 3> low{};
  Vec3 share;
  for (int axis = 0; axis < 3; ++axis) {
    const double held = std::clamp(index[axis], 0.0, grid.size[axis] - 1.0);
    low[axis] = static_cast<int>(held);
    share[axis] = held - low[axis];
  }
  // Differences from the first voxel are summed, so that a uniform patch gives its value exactly.
  double first = NAN;
  double sum = 0;
  double total_weight = 0;
  for (int corner = 0; corner < 8; ++corner) {
    std::array<int, 3> at = low;
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const bool high = (corner >> axis & 1) != 0;
      at[axis] += high ? 1 : 0;
      weight *= high ? share[axis] : 1 - share[axis];
    }
    // A corner beyond the grid has no weight.
    const double value =
        weight > 0 ? static_cast<double>(voxels[grid.offset(at[0], at[1], at[2])]) : NAN;
    if (std::isfinite(value)) {
      first = std::isnan(first) ? value : first;
      sum += weight * (value - first);
      total_weight += weight;
    }
  }
  return total_weight > 0 ? first + sum / total_weight : NAN;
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
    return index_of.is_near(indices, rounding_margin);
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
                                  std::span<const Vec3> points) {
  const Indexer index_of(grid);
  std::vector<double> values(points.size());
  std::visit(
      [&](const auto& numbers) {
        parallel_for(points.size(), [&](std::size_t i) {
          values[i] = interpolate(grid, numbers, index_of(points[i]));
        });
      },
      voxels);
  return values;
}

std::vector<double> sample_nearest(const Mask& mask, std::span<const Vec3> points) {
  const Indexer index_of(mask.grid);
  std::vector<double> values(points.size());
  parallel_for(points.size(), [&](std::size_t i) {
    const Vec3 index = index_of(points[i]);
    if (index_of.is_near({index, index}, rounding_margin)) {
      const auto nearest = [&](int axis) {
        return std::clamp(static_cast<int>(std::lround(index[axis])), 0, mask.grid.size[axis] - 1);
      };
      values[i] = mask.inside[mask.grid.offset(nearest(0), nearest(1), nearest(2))];
    }
  });
  return values;
}

}  // namespace surfheat
