#pragma once

#include <vector>

#include "core/vec3.hpp"
#include "mesh/packing.hpp"
#include "sim/temperatures.hpp"

namespace surfheat {

/// How far one temperature, or the layers that it has, put a wall off, in kelvin, and where most.
struct WallError {
  double kelvins = 0;
  Index unknown = 0;
};

/// The unknowns through a thick wall, from its front face to its back. Layer l of unknown v is site
/// l V + v. They lie closer together towards the faces, where a field changes first. The
/// layers part at Gauss's points, and the gaps are his weights. So the faces and the mean are exact
/// once the whole wall warms at one pace.
class WallLayers {
 public:
  /// `order` is of the shell's own unknowns.
  WallLayers(int count, RowOrder order);

  int count() const { return count_of(shares_); }
  Index unknowns() const { return count_of(order_.row_of_vertex); }
  Index site(int layer, Index unknown) const { return layer * unknowns() + unknown; }
  const RowOrder& order() const { return order_; }

  /// As shares of the thickness: what a layer stands for, and the way from it to the next.
  double share(int layer) const { return shares_[layer]; }
  double gap(int layer) const { return gaps_[layer]; }

  /// These two read as a thin shell's field would, and last as long as `storage`.
  Temperatures layer_of(const Temperatures& sites, int layer, RawVector<double>& storage) const;
  Temperatures mean_of(const Temperatures& sites, RawVector<double>& storage) const;

  /// By how the field bends between the layers.
  WallError error_of(const Temperatures& sites) const;

 private:
  std::vector<double> shares_;
  std::vector<double> gaps_;
  RowOrder order_;
};

}  // namespace surfheat
