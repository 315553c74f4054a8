#pragma once

#include <cmath>

#include "core/index.hpp"
#include "kernels/voxel_queries.hpp"

namespace surfheat {

/// Answers VoxelQueries, where `fetch(i, j, k)` gives a voxel. The weights are our own, in float64,
/// since a texture unit's have only 8 fractional bits.
template <class Fetch>
class VoxelSampler {
 public:
  /// `places` and `values` are in the memory of the processor that runs it.
  VoxelSampler(const VoxelQueries& queries, const Fetch& fetch, const Vec3* places, double* values)
      : fetch_(fetch),
        last_{queries.size[0] - 1.0, queries.size[1] - 1.0, queries.size[2] - 1.0},
        filter_(queries.filter),
        places_(places),
        values_(values) {}

  SURFHEAT_HOST_DEVICE void operator()(Index i) const {
    values_[i] = filter_ == VoxelFilter::linear ? linear(places_[i]) : nearest(places_[i]);
  }

 private:
  SURFHEAT_HOST_DEVICE double held(const Vec3& place, int axis) const {
    return place[axis] < 0 ? 0 : (place[axis] > last_[axis] ? last_[axis] : place[axis]);
  }

  SURFHEAT_HOST_DEVICE double nearest(const Vec3& place) const {
    constexpr double reach = 0.5 + voxel_rounding_margin;
    int at[3];
    for (int axis = 0; axis < 3; ++axis) {
      const bool is_inside = place[axis] >= -reach && place[axis] <= last_[axis] + reach;
      if (!is_inside) {
        return 0;
      }
      at[axis] = static_cast<int>(std::round(held(place, axis)));
    }
    return static_cast<double>(fetch_(at[0], at[1], at[2]));
  }

  SURFHEAT_HOST_DEVICE double linear(const Vec3& place) const {
    int low[3];
    double share[3];
    for (int axis = 0; axis < 3; ++axis) {
      if (!std::isfinite(place[axis])) {
        return NAN;
      }
      low[axis] = static_cast<int>(held(place, axis));
      share[axis] = held(place, axis) - low[axis];
    }
    // Differences from the first voxel are summed, so that a uniform patch gives its value exactly.
    double first = NAN;
    double sum = 0;
    double total_weight = 0;
    for (int corner = 0; corner < 8; ++corner) {
      int at[3];
      double weight = 1;
      for (int axis = 0; axis < 3; ++axis) {
        const bool high = (corner >> axis & 1) != 0;
        at[axis] = low[axis] + (high ? 1 : 0);
        weight *= high ? share[axis] : 1 - share[axis];
      }
      // A corner beyond the grid has no weight.
      const double value = weight > 0 ? static_cast<double>(fetch_(at[0], at[1], at[2])) : NAN;
      if (std::isfinite(value)) {
        first = std::isnan(first) ? value : first;
        sum += weight * (value - first);
        total_weight += weight;
      }
    }
    return total_weight > 0 ? first + sum / total_weight : NAN;
  }

  Fetch fetch_;
  /// The highest index along each axis.
  Vec3 last_;
  VoxelFilter filter_;
  const Vec3* places_;
  double* values_;
};

}  // namespace surfheat
