#pragma once

#include <algorithm>
#include <vector>

#include "core/raw_vector.hpp"
#include "mesh/measures.hpp"

namespace surfheat {

/// A hierarchy of boxes around items that have extent, such as edges.
class BoxTree {
 public:
  /// `box_of(i)` for each item i in [0, count).
  template <class BoxOf>
  BoxTree(Index count, const BoxOf& box_of)
      : entries_(tabulate(count, [&](Index i) { return Entry{box_of(i), {}, i}; })) {
    build(0, entries_.size());
  }

  /// Whether `test(item)` holds for any item whose box passes `may_hold(box)`.
  template <class MayHold, class Test>
  bool any_of(const MayHold& may_hold, const Test& test) const {
    return search(0, entries_.size(), may_hold, test);
  }

 private:
  struct Entry {
    Bounds box;
    /// Around the range of entries that this one is the middle of.
    Bounds around;
    Index item;
  };

  void build(std::size_t begin, std::size_t end) {
    if (begin == end) {
      return;
    }
    const std::span range = std::span(entries_).subspan(begin, end - begin);
    Bounds around;
    Bounds centres;
    for (const Entry& entry : range) {
      around.include(entry.box);
      centres.include(entry.box.centre());
    }
    const int axis = std::ranges::max({0, 1, 2}, {}, [&](int k) { return centres.size()[k]; });
    const std::size_t middle = (begin + end) / 2;
    std::ranges::nth_element(range, range.begin() + static_cast<std::ptrdiff_t>(middle - begin), {},
                             [&](const Entry& entry) { return entry.box.centre()[axis]; });
    entries_[middle].around = around;
    build(begin, middle);
    build(middle + 1, end);
  }

  template <class MayHold, class Test>
  bool search(std::size_t begin, std::size_t end, const MayHold& may_hold, const Test& test) const {
    const std::size_t middle = (begin + end) / 2;
    return begin < end && may_hold(entries_[middle].around) &&
           ((may_hold(entries_[middle].box) && test(entries_[middle].item)) ||
            search(begin, middle, may_hold, test) || search(middle + 1, end, may_hold, test));
  }

  RawVector<Entry> entries_;
};

/// Tells boxes that may meet a triangle. A sliver's own box would hold far too many.
class TriangleCull {
 public:
  explicit TriangleCull(const std::array<Vec3, 3>& corners) : corners_(corners) {
    const Vec3 normal = area_vector(corners);
    for (int k = 0; k < 3; ++k) {
      bounds_.include(corners[k]);
      outward_[k] = cross(corners[(k + 1) % 3] - corners[k], normal);
    }
  }

  bool operator()(const Bounds& box) const {
    const auto is_beyond = [&](int k) {
      const auto [x, y, z] = outward_[k];
      return dot(box.centre() - corners_[k], outward_[k]) >
             dot(box.size(), {std::abs(x), std::abs(y), std::abs(z)}) / 2;
    };
    return box.meets(bounds_) && !is_beyond(0) && !is_beyond(1) && !is_beyond(2);
  }

 private:
  std::array<Vec3, 3> corners_;
  std::array<Vec3, 3> outward_;
  Bounds bounds_;
};

}  // namespace surfheat
