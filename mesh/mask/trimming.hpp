#pragma once

// What is taken from a mask's mesh before it is smoothed, and how it leaves index space afterwards.

#include "mesh/mask/selection.hpp"
#include "mesh/part_search.hpp"

namespace surfheat {

/// Less what lies beyond the centres of the image's outermost voxels.
SURFHEAT_ON_BOTH(MirroredMesh, without_caps, const Mask& mask, const MeshView& mesh);

/// Of a mesh in the grid's index space.
SURFHEAT_ON_BOTH(std::vector<double>, physical_areas, const ImageGrid& grid, const MeshView& mesh,
                 const Parts& parts);

SURFHEAT_ON_BOTH(MirroredMesh, one_part, const MeshView& mesh, const Parts& parts, Index part);

/// From the grid's index space to physical space.
SURFHEAT_ON_BOTH(void, place_mesh, const ImageGrid& grid, MirroredMesh& mesh);

}  // namespace surfheat
