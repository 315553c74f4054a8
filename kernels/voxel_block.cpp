#include "kernels/voxel_block.hpp"

#include <algorithm>
#include <cmath>

namespace surfheat {

VoxelBlock block_read_by(const VoxelQueries& queries) {
  struct Range {
    Vec3 low;
    Vec3 high;
  };
  const Range none{{HUGE_VAL, HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}};
  const auto range_of = [&](std::size_t i) {
    const Vec3& place = queries.places[i];
    return is_finite(place) ? Range{place, place} : none;
  };
  const auto merge = [](Range a, const Range& b) {
    for (int axis = 0; axis < 3; ++axis) {
      a.low[axis] = std::min(a.low[axis], b.low[axis]);
      a.high[axis] = std::max(a.high[axis], b.high[axis]);
    }
    return a;
  };
  const Range range = parallel_reduce(queries.places.size(), none, range_of, merge);

  VoxelBlock block{};
  for (int axis = 0; axis < 3; ++axis) {
    const double last = queries.size[axis] - 1.0;
    const double low = std::clamp(std::floor(range.low[axis]), 0.0, last);
    const double high = std::clamp(std::ceil(range.high[axis]), low, last);
    block.first[axis] = static_cast<int>(low);
    block.size[axis] = static_cast<int>(high - low) + 1;
  }
  return block;
}

}  // namespace surfheat
