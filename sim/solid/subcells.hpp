#pragma once

#include <array>
#include <functional>
#include <vector>

#include "sim/solid/volume_shape.hpp"

namespace surfheat {

class SolidDomain;

/// For each of so many cells, so that all take a fraction of a second.
inline int samples_across(std::size_t cells, int most) {
  return std::clamp(static_cast<int>(std::cbrt(1e6 / static_cast<double>(cells + 1))), 3, most);
}

/// Whether a point of a cell's cube, from 0 to 1, is in the cell itself, by the facet near it.
bool is_in_cell(const SolidDomain& solid, Index cell, const Vec3& local);

/// A cell as a grid of boxes. Their sides include the planes at which an outline crosses the cell's
/// axes, so layers along the lattice are exact, however thin.
class Subcells {
 public:
  struct Box {
    Vec3 centre;
    std::array<int, 3> at;
    /// As shares of the cell's own box.
    Vec3 size;

    double volume() const { return size.x * size.y * size.z; }
  };

  /// `may_cross(box)` tells where there may be an outline.
  Subcells(const SolidDomain& solid, Index cell, int across,
           const std::function<bool(const LatticeBox&)>& may_cross);

  /// Those in the solid. There is one at least.
  const std::vector<Box>& boxes() const { return boxes_; }
  int count(int axis) const { return counts_[axis]; }

  /// Of `value_at(point)`, by volume.
  template <class ValueAt>
  double mean(const ValueAt& value_at) const {
    double sum = 0;
    double volume = 0;
    for (const Box& box : boxes_) {
      sum += box.volume() * value_at(box.centre);
      volume += box.volume();
    }
    return sum / volume;
  }

 private:
  std::array<int, 3> counts_{};
  std::vector<Box> boxes_;
};

}  // namespace surfheat
