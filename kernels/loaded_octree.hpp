#pragma once

#include <cmath>
#include <vector>

#include "kernels/octree.hpp"

namespace surfheat {

/// An Octree in a Device's memory, to be queried many times.
class LoadedOctree {
 public:
  virtual ~LoadedOctree() = default;

  /// The surface point nearest to each query. Where none lies within `max_distance`, or the query
  /// is not finite, the triangle is `no_index` and the distance is infinite. A small `max_distance`
  /// makes distant queries very cheap.
  RawVector<SurfacePoint> nearest_points(const std::vector<Vec3>& queries,
                                         double max_distance = HUGE_VAL) const {
    return find_nearest(queries, max_distance);
  }

 private:
  virtual RawVector<SurfacePoint> find_nearest(const std::vector<Vec3>& queries,
                                               double max_distance) const = 0;
};

}  // namespace surfheat
