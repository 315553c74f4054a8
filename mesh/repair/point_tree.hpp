#pragma once

#include <cstdint>
#include <vector>

#include "kernels/index.hpp"
#include "kernels/vec3.hpp"

namespace surfheat {

/// A k-d tree. Unlike a grid, it stays quick however unevenly the points lie.
class PointTree {
 public:
  struct Entry {
    Vec3 point;
    Index id = 0;
  };

  explicit PointTree(std::vector<Entry> entries);

  /// Calls `visit(id)` for each point no farther than `radius` from `centre`.
  template <class Visit>
  void within(const Vec3& centre, double radius, const Visit& visit) const {
    search(0, entries_.size(), centre, radius, visit);
  }

 private:
  void build(std::size_t begin, std::size_t end);

  template <class Visit>
  void search(std::size_t begin, std::size_t end, const Vec3& centre, double radius,
              const Visit& visit) const {
    if (begin == end) {
      return;
    }
    const std::size_t middle = (begin + end) / 2;
    const Vec3 offset = centre - entries_[middle].point;
    if (squared_norm(offset) <= radius * radius) {
      visit(entries_[middle].id);
    }
    if (offset[axes_[middle]] <= radius) {
      search(begin, middle, centre, radius, visit);
    }
    if (offset[axes_[middle]] >= -radius) {
      search(middle + 1, end, centre, radius, visit);
    }
  }

  /// The middle entry of each range divides the rest along its axis.
  std::vector<Entry> entries_;
  std::vector<std::uint8_t> axes_;
};

}  // namespace surfheat
