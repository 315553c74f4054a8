#pragma once

#include "mesh/mask/staircase.hpp"

namespace surfheat {

// As multiples of the median. The promise is 8; the room below it is for rounding, and for the
// median itself, which moves a little with the vertices.
inline constexpr double tolerated_stiffness = 7;
inline constexpr double wanted_stiffness = 6;

/// K_ii / M_ii, from points in physical space. A triangle adds |far edge|^2 / (4 area) to the
/// first, and area / 3 to the second.
SURFHEAT_HOST_DEVICE inline double stiffness_of(const StaircaseView& staircase, const Vec3* placed,
                                                Index vertex) {
  double conductance = 0;
  double twice_area = 0;
  for (const auto& [a, b] : staircase.fans[vertex]) {
    const Vec3 far_edge = placed[b] - placed[a];
    const double twice = norm(cross(placed[a] - placed[vertex], far_edge));
    conductance += squared_norm(far_edge) / twice;
    twice_area += twice;
  }
  return 3 * conductance / twice_area;
}

/// That of each of the `points`, which are in index space. Empty if all are tolerated.
SURFHEAT_ON_BOTH(Mirrored<float>, intolerable_stiffness, const Staircase& staircase,
                 const Mirrored<Vec3>& points);

}  // namespace surfheat
