#include "mesh/repair/point_tree.hpp"

#include <algorithm>
#include <span>

#include "core/parallel.hpp"
#include "mesh/measures.hpp"

namespace surfheat {

PointTree::PointTree(std::vector<Entry> entries)
    : entries_(std::move(entries)), axes_(entries_.size()) {
  build(0, entries_.size());
}

PointTree::PointTree(const std::vector<Vec3>& points, const std::vector<Index>& chosen)
    : entries_(chosen.size()), axes_(chosen.size()) {
  parallel_for(chosen.size(), [&](std::size_t i) { entries_[i] = {points[chosen[i]], chosen[i]}; });
  build(0, entries_.size());
}

void PointTree::build(std::size_t begin, std::size_t end) {
  if (end - begin < 2) {
    return;
  }
  const std::span<Entry> range = std::span(entries_).subspan(begin, end - begin);
  Bounds bounds;
  for (const Entry& entry : range) {
    bounds.include(entry.point);
  }
  const Vec3 size = bounds.size();
  const int axis = std::ranges::max({0, 1, 2}, {}, [&](int each) { return size[each]; });
  const std::size_t middle = (begin + end) / 2;
  std::ranges::nth_element(range, range.begin() + static_cast<std::ptrdiff_t>(middle - begin), {},
                           [&](const Entry& entry) { return entry.point[axis]; });
  axes_[middle] = static_cast<std::uint8_t>(axis);

  const auto build_half = [&](int half) {
    half == 0 ? build(begin, middle) : build(middle + 1, end);
  };
  if (range.size() > default_chunk_size) {
    parallel_for(2, build_half, 1);
  } else {
    build_half(0);
    build_half(1);
  }
}

}  // namespace surfheat
