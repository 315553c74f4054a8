#pragma once

#include <vector>

#include "mesh/mask/staircase.hpp"
#include "mesh/parts.hpp"

namespace surfheat {

/// Gives each closed part of a surface the volume and the centroid of the voxels that it encloses.
class VolumeKeeper {
 public:
  /// The voxels in a part.
  struct Goal {
    /// Negative for a cavity.
    double volume = 0;
    Vec3 centroid;
    bool is_closed = false;
  };

  /// Both must outlive the keeper.
  VolumeKeeper(const Staircase& staircase, const Parts& parts);

  /// Moves `points` along their normals, by a distance that varies linearly across each part. Flat
  /// triangles lie inside the curved surface through their corners, and it is that surface which
  /// gets the volume; so the triangles enclose up to 0.4% less. Open parts stay as they are.
  void restore(std::vector<Vec3>& points) const;

 private:
  const Staircase& staircase_;
  const Parts& parts_;
  RawVector<Goal> goals_;
};

}  // namespace surfheat
