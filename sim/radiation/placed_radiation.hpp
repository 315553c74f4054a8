#pragma once

#include <string>
#include <vector>

#include "kernels/device.hpp"
#include "kernels/physics/packed_physics.hpp"
#include "sim/assembly/footprint.hpp"
#include "sim/phase_clock.hpp"

namespace surfheat {

class Scene;
struct Network;

/// As in a PatchRequest.
struct RayEffort {
  double tolerance = 0.01;
  std::vector<Index> focus;
};

/// How a run follows radiation between faces.
struct Sight {
  /// Null for one of the run's own domain.
  Scene* scene = nullptr;
  /// Casts the rays. Null for the run's own.
  const Device* device = nullptr;
  RayEffort effort;
};

/// What is left to know of a problem's radiation, once its bands are packed.
struct PlacedRadiation {
  /// For each site of each condition, the share of its area on front faces. Empty for a condition
  /// whose side was not looked into.
  std::vector<RawVector<double>> front_shares;
  std::vector<std::string> notes;
  /// Over all bands, and with the rough exchange's rays.
  Index patches = 0;
  std::int64_t rays = 0;
  /// As in RadiationPatches.
  double closeness = 0;
};

/// Finds the sides and the views of the conditions that `looks_around`, and gives the network's
/// physics their radiation. Its terms must be packed, at `row_of_vertex`. `unresolved` gains the
/// triangles that are too large. Throws SettingError.
PlacedRadiation place_radiation(const Domain& domain, const Problem& problem, const Sight& sight,
                                double mesh_tolerance, const Mirrored<Index>& row_of_vertex,
                                const std::function<Footprint(Index)>& footprint_of,
                                Network& network, std::vector<Unresolved>& unresolved,
                                PhaseClock& clock);

/// In a thick wall, a site becomes one for each face that it has area on.
void split_sites_by_side(const std::vector<RawVector<double>>& front_shares,
                         PackedRadiation& radiation);

}  // namespace surfheat
