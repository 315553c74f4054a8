#pragma once

#include "kernels/bulk/sum_plan.hpp"
#include "mesh/mask/staircase.hpp"
#include "mesh/part_search.hpp"

namespace surfheat {

/// The voxels that each closed part of a surface encloses.
struct VolumeGoals {
  struct Goal {
    /// Negative for a cavity.
    double volume = 0;
    Vec3 centroid;
    bool is_closed = false;
  };

  const Parts& parts;
  /// The vertices of each part, and how to sum over them.
  Buckets<Index> members;
  SumPlan plan;
  Mirrored<Goal> goals;
};

SURFHEAT_ON_BOTH(VolumeGoals, volume_goals, const Staircase& staircase, const Parts& parts);

/// Gives each closed part the volume and the centroid of its voxels. It moves `points` along their
/// normals, by a distance that varies linearly across each part. Flat triangles lie inside the
/// curved surface through their corners, and it is that surface which gets the volume; so the
/// triangles enclose up to 0.4% less. Open parts stay as they are.
SURFHEAT_ON_BOTH(void, restore_volumes, const Staircase& staircase, const VolumeGoals& wanted,
                 Mirrored<Vec3>& points);

}  // namespace surfheat
