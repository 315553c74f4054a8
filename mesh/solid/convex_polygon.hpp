#pragma once

#include <array>
#include <span>
#include <tuple>

#include "core/vec3.hpp"

namespace surfheat {

/// A convex part of a triangle.
class ConvexPolygon {
 public:
  struct Corner {
    Vec3 point;
    /// Barycentric, in the triangle.
    Vec3 weights;
  };

  ConvexPolygon() = default;
  explicit ConvexPolygon(const std::array<Vec3, 3>& triangle)
      : corners_{{{triangle[0], {1, 0, 0}}, {triangle[1], {0, 1, 0}}, {triangle[2], {0, 0, 1}}}},
        size_(3) {}

  std::span<const Corner> corners() const { return {corners_.data(), size_}; }
  bool empty() const { return size_ < 3; }

  /// The part where `height(corner)`, which is linear, is 0 or more. `settle(corner)` may mend the
  /// rounding of a new corner. Polygons that share a side cut it at the very same point.
  template <class Height, class Settle>
  ConvexPolygon above(const Height& height, const Settle& settle) const {
    ConvexPolygon kept;
    for (std::size_t i = 0; i < size_ && kept.size_ + 2 <= corners_.size(); ++i) {
      const Corner& from = corners_[i];
      const Corner& to = corners_[i + 1 == size_ ? 0 : i + 1];
      const bool is_kept = height(from) >= 0;
      if (is_kept) {
        kept.corners_[kept.size_++] = from;
      }
      if (is_kept != (height(to) >= 0)) {
        const bool is_in_order = std::tie(from.point.x, from.point.y, from.point.z) <
                                 std::tie(to.point.x, to.point.y, to.point.z);
        const Corner& a = is_in_order ? from : to;
        const Corner& b = is_in_order ? to : from;
        const double share = height(a) / (height(a) - height(b));
        Corner& between = kept.corners_[kept.size_++];
        between = {a.point + share * (b.point - a.point),
                   a.weights + share * (b.weights - a.weights)};
        settle(between);
      }
    }
    return kept;
  }
  template <class Height>
  ConvexPolygon above(const Height& height) const {
    return above(height, [](Corner& /*corner*/) {});
  }

  /// Of the triangle's area.
  double share() const {
    double sum = 0;
    for (std::size_t i = 2; i < size_; ++i) {
      sum += cross(corners_[i - 1].weights - corners_[0].weights,
                   corners_[i].weights - corners_[0].weights)
                 .z;
    }
    return sum > 0 ? sum : 0;
  }

 private:
  /// A cube's six sides and two medians each add one corner at most.
  std::array<Corner, 14> corners_;
  std::size_t size_ = 0;
};

}  // namespace surfheat
