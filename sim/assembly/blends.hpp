#pragma once

#include <vector>

#include "sim/assembly/materials.hpp"
#include "sim/regions/features.hpp"

namespace surfheat {

/// A triangle that is not of one material. It conducts as the one at its centroid.
struct Blend {
  Index triangle = 0;
  /// Means over it, in J/(m^2 K) and kg/m^2.
  double capacity = 0;
  double mass = 0;
  /// In W/K: at its centroid, and as layers side by side and in series would conduct.
  double own_conductance = 0;
  double parallel_conductance = 0;
  double series_conductance = 0;
  /// A unit vector across those layers.
  Vec3 across;
};

/// `temperature` is for a conductivity that depends on it. `unresolved` gains the triangles that
/// are too large for a formula.
std::vector<Blend> find_blends(const Domain& domain, const Material& material, double temperature,
                               std::vector<Unresolved>& unresolved);

/// Gives the blended triangles their true mass and capacity.
void apply_blends(const std::vector<Blend>& blends, Index triangle_count,
                  TriangleMaterials& materials);

}  // namespace surfheat
