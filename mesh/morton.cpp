#include "mesh/morton.hpp"

#include <algorithm>

#include "kernels/octree.hpp"
#include "kernels/parallel_sort.hpp"

namespace surfheat {
namespace {

/// Moves bit k of a 21-bit number to bit 3k, halving the runs that travel together.
std::uint64_t spread_bits(std::uint64_t bits) {
  bits = (bits | bits << 32U) & 0x001f00000000ffffU;
  bits = (bits | bits << 16U) & 0x001f0000ff0000ffU;
  bits = (bits | bits << 8U) & 0x100f00f00f00f00fU;
  bits = (bits | bits << 4U) & 0x10c30c30c30c30c3U;
  return (bits | bits << 2U) & 0x1249249249249249U;
}

}  // namespace

RawVector<MortonEntry> morton_order(const std::vector<Vec3>& points, const Bounds& bounds) {
  constexpr double cells = 1U << static_cast<unsigned>(octree_max_depth);
  const Vec3 size = bounds.size();
  const double side = std::max({size.x, size.y, size.z});
  const double cells_per_unit = side > 0 ? cells / side : 0;

  RawVector<MortonEntry> entries(points.size());
  parallel_for(count_of(points), [&](Index item) {
    const Vec3 cell = cells_per_unit * (points[item] - bounds.min);
    entries[item] = {0, item};
    for (int axis = 0; axis < 3; ++axis) {
      const auto step = static_cast<std::uint64_t>(std::clamp(cell[axis], 0.0, cells - 1));
      entries[item].key |= spread_bits(step) << axis;
    }
  });
  const auto descends = [&](Index i) { return i > 0 && entries[i] < entries[i - 1]; };
  if (parallel_any(count_of(entries), descends)) {
    parallel_sort(entries);
  }
  return entries;
}

}  // namespace surfheat
