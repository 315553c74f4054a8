#pragma once

#include <cstdint>
#include <vector>

#include "core/index.hpp"
#include "core/vec3.hpp"

namespace surfheat {

/// A k-d tree. Unlike a grid, it stays quick however unevenly the points lie.
class PointTree {
 public:
  struct Entry {
    Vec3 point;
    Index id = 0;
  };

  explicit PointTree(std::vector<Entry> entries);
  /// Of some of `points`, each with its index as its id.
  PointTree(const std::vector<Vec3>& points, const std::vector<Index>& chosen);

  /// Calls `visit(id)` for each point no farther than `radius` from `centre`.
  template <class Visit>
  void within(const Vec3& centre, double radius, const Visit& visit) const {
    any_within(centre, radius, [&](Index id) {
      visit(id);
      return false;
    });
  }

  /// Whether `test(id)` holds for any such point.
  template <class Test>
  bool any_within(const Vec3& centre, double radius, const Test& test) const {
    return search(0, entries_.size(), centre, radius, test);
  }

 private:
  void build(std::size_t begin, std::size_t end);

  template <class Test>
  bool search(std::size_t begin, std::size_t end, const Vec3& centre, double radius,
              const Test& test) const {
    if (begin == end) {
      return false;
    }
    const std::size_t middle = (begin + end) / 2;
    const Vec3 offset = centre - entries_[middle].point;
    return (squared_norm(offset) <= radius * radius && test(entries_[middle].id)) ||
           (offset[axes_[middle]] <= radius && search(begin, middle, centre, radius, test)) ||
           (offset[axes_[middle]] >= -radius && search(middle + 1, end, centre, radius, test));
  }

  /// The middle entry of each range divides the rest along its axis.
  std::vector<Entry> entries_;
  std::vector<std::uint8_t> axes_;
};

}  // namespace surfheat
