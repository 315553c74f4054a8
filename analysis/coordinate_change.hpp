#pragma once

#include <optional>

#include "core/linear_map.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// What a file says of its coordinates. In the scanner, p lies at scanner_axes(p) + scanner_offset.
struct Coordinates {
  std::optional<LengthUnit> unit;
  std::optional<Space> space;
  Vec3 scanner_offset;
  LinearMap scanner_axes;
};

/// From one file's coordinates to another's. Unless both tell their unit, it is taken to be the
/// same; and unless both tell their space, so are the directions and the origin.
class CoordinateChange {
 public:
  CoordinateChange(const Coordinates& from, const Coordinates& to) {
    if (from.unit && to.unit) {
      scale_ = metres_per(*from.unit) / metres_per(*to.unit);
    }
    if (from.space && to.space) {
      const LinearMap swap = from.space == to.space ? LinearMap{} : half_turn_about_z;
      const LinearMap back = to.scanner_axes.inverse();
      const LinearMap forth = swap.after(from.scanner_axes);
      // Equal axes must cancel without rounding.
      turn_ = forth == to.scanner_axes ? LinearMap{} : back.after(forth);
      shift_ = back(scale_ * swap(from.scanner_offset) - to.scanner_offset);
    }
  }

  Vec3 point(const Vec3& from) const { return scale_ * direction(from) + shift_; }

  /// For a vector that is no length, such as a heat flux.
  Vec3 direction(const Vec3& from) const { return turn_(from); }

  bool changes_nothing() const { return scale_ == 1 && turn_ == LinearMap{} && shift_ == Vec3{}; }

 private:
  double scale_ = 1;
  LinearMap turn_;
  Vec3 shift_;
};

}  // namespace surfheat
