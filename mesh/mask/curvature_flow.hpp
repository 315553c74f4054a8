#pragma once

#include "mesh/mask/staircase.hpp"

namespace surfheat {

/// Moves the face vertices among `points`, which start as the staircase's, so that their curvature
/// evens out while the surface still passes between the centres of inside and outside voxels. Rims
/// stay in their planes. The volume is kept only roughly. Each hub goes to the middle of its
/// polygon.
SURFHEAT_ON_BOTH(void, even_out_curvature, const Staircase& staircase, Mirrored<Vec3>& points);

}  // namespace surfheat
