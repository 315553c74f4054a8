#pragma once

#include <span>
#include <vector>

#include "core/buckets.hpp"
#include "sim/assembly/materials.hpp"

namespace surfheat {

/// Each triangle's scalar conductivity at this time, where `temperature` is by unknown. Where it is
/// anisotropic, the geometric mean of the two.
/// Other fields have their typical values.
std::vector<double> conductivities_now(const Domain& domain, const TriangleMaterials& materials,
                                       double time, std::span<const double> temperature);

class HeatFlux {
 public:
  /// Both must outlive it. It does no work until it is first asked.
  HeatFlux(const Domain& domain, const TriangleMaterials& materials)
      : domain_(domain), materials_(materials) {}

  /// -k grad T at each unknown, in W/m^2 of the wall's cross-section: the mean, by area, of the
  /// triangles around it.
  RawVector<Vec3> at(double time, std::span<const double> temperature);

 private:
  const Domain& domain_;
  const TriangleMaterials& materials_;
  Buckets<Index> triangles_at_;
};

}  // namespace surfheat
