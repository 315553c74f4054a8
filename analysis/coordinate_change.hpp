#pragma once

#include <optional>

#include "mesh/surface.hpp"

namespace surfheat {

/// What a file says of its coordinates. The members are as in Surface.
struct Coordinates {
  std::optional<LengthUnit> unit;
  std::optional<Space> space;
  Vec3 scanner_offset;
};

inline Coordinates coordinates_of(const Surface& surface) {
  return {surface.unit, surface.space, surface.scanner_offset};
}

/// From one file's coordinates to another's. Unless both tell their unit, it is taken to be the
/// same; and unless both tell their space, so are the directions and the origin.
class CoordinateChange {
 public:
  CoordinateChange(const Coordinates& from, const Coordinates& to) {
    if (from.unit && to.unit) {
      scale_ = metres_per(*from.unit) / metres_per(*to.unit);
    }
    if (from.space && to.space) {
      turns_ = from.space != to.space;
      shift_ = scale_ * direction(from.scanner_offset) - to.scanner_offset;
    }
  }

  Vec3 point(const Vec3& from) const { return scale_ * direction(from) + shift_; }

  /// For a vector that is no length, such as a heat flux. The change is its own inverse.
  Vec3 direction(const Vec3& from) const { return turns_ ? swap_lps_and_ras(from) : from; }

  bool changes_nothing() const { return scale_ == 1 && !turns_ && shift_ == Vec3{}; }

 private:
  double scale_ = 1;
  bool turns_ = false;
  Vec3 shift_;
};

}  // namespace surfheat
