#pragma once

#include <map>
#include <vector>

#include "sim/domain.hpp"
#include "sim/radiation/focus.hpp"
#include "sim/radiation/traced_sheets.hpp"

namespace surfheat {

/// How much each place deserves patches and rays. Half goes by area. The rest is shared evenly
/// among the separate sheets and the conditions' regions, since a small one may be the hot one.
/// A focus gets far more than all that, since the mouths of gaps also draw patches.
class Importance {
 public:
  /// `regions` are of the clean mesh under `traced`. That must outlive it.
  Importance(const TracedSheets& traced, const std::vector<Region>& regions, const Focus& focus);

  /// Of a piece of a triangle, in the tree's coordinates, with its area.
  double of(Index triangle, const std::array<Vec3, 3>& corners, double area) const {
    return area * (densities_[triangle] + (has_spot_[triangle] ? spots_on(triangle, corners) : 0)) +
           (focus_density_ > 0 ? focus_density_ * area_in_focus(corners) : 0);
  }

 private:
  /// Much of a region, within one triangle.
  struct Spot {
    Quadrature condition;
    Vec3 normal;
    double density;
  };

  double spots_on(Index triangle, std::array<Vec3, 3> corners) const;
  double area_in_focus(const std::array<Vec3, 3>& corners) const;

  const TracedSheets& traced_;
  RawVector<double> densities_;
  BoolArray has_spot_;
  std::multimap<Index, Spot> spots_;
  BoolArray is_in_focus_;
  double focus_density_ = 0;
};

}  // namespace surfheat
