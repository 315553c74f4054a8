#pragma once

#include <span>
#include <vector>

#include "sim/assembly/materials.hpp"

namespace surfheat {

/// Each triangle's scalar conductivity at this time, where `temperature` is by unknown. Where it is
/// anisotropic, the geometric mean of the two.
std::vector<double> conductivities_now(const Domain& domain, const TriangleMaterials& materials,
                                       double time, std::span<const double> temperature);

/// -k grad T at each unknown, in W/m^2 of the wall's cross-section: the mean, by area, of the
/// triangles around it.
std::vector<Vec3> heat_flux(const Domain& domain, const TriangleMaterials& materials, double time,
                            std::span<const double> temperature);

}  // namespace surfheat
