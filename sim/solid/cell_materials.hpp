#pragma once

#include <vector>

#include "sim/solid/solid_domain.hpp"

namespace surfheat {

/// What each cell of a solid is made of, in SI. With diffusivity alone, that is the conductivity,
/// and the capacity is 1. A conductivity that varies is as at time 0 and a typical temperature.
struct CellMaterials {
  /// Along the lattice's axes. It has one number for each cell if all are isotropic, and else
  /// three.
  RawVector<double> conductivities;
  bool is_isotropic = true;
  /// J/(m^3 K)
  RawVector<double> capacities;
  /// kg
  double mass = 0;
  /// The conductivities that vary, and each cell's place among them, or their number. Both may be
  /// empty.
  std::vector<Value> laws;
  RawVector<Index> law_of_cell;
  double temperature = 0;
  /// For each cell in which materials meet at a slant: the share by which its conductivity is in
  /// doubt along each axis.
  std::vector<std::pair<Index, Vec3>> doubts;

  double along(Index cell, int axis) const {
    return is_isotropic ? conductivities[cell] : conductivities[3 * std::size_t{1} * cell + axis];
  }
  /// `normal` is of length 1, along the lattice's axes.
  double towards(Index cell, const Vec3& normal) const {
    return is_isotropic
               ? conductivities[cell]
               : along(cell, 0) * normal.x * normal.x + along(cell, 1) * normal.y * normal.y +
                     along(cell, 2) * normal.z * normal.z;
  }
};

/// The directions of the anisotropic materials, which a lattice's axes must follow. Throws
/// SettingError for one that varies, or that is slanted to another.
std::vector<Vec3> axes_of_conduction(const Material& material);

/// Throws SettingError.
CellMaterials assign_cell_materials(const SolidDomain& solid, const Material& material,
                                    double temperature);

}  // namespace surfheat
