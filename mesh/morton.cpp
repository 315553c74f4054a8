#include "mesh/morton.hpp"

#include "core/parallel_sort.hpp"

namespace surfheat {

MortonKeys::MortonKeys(const Bounds& bounds) : corner_(bounds.min) {
  const Vec3 size = bounds.size();
  const double side = std::max({size.x, size.y, size.z});
  cells_per_unit_ = side > 0 ? cells / side : 0;
}

RawVector<MortonEntry> morton_order(const std::vector<Vec3>& points, const Bounds& bounds) {
  const MortonKeys key_of(bounds);
  RawVector<MortonEntry> entries = tabulate(
      count_of(points), [&](Index item) { return MortonEntry{key_of(points[item]), item}; });
  const auto descends = [&](Index i) { return i > 0 && entries[i] < entries[i - 1]; };
  if (parallel_any(count_of(entries), descends)) {
    parallel_sort(entries);
  }
  return entries;
}

}  // namespace surfheat
