#pragma once

#include <optional>
#include <vector>

#include "mesh/mask/image.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// A lattice of cubes around a closed mesh that faces outward. Its first axes are `fixed_axes`,
/// which are of length 1 and at right angles, and the others follow the largest flat faces. Without
/// a `cell_size`, the solid gets a few thousand voxels, or up to two million to follow
/// `finest_data`. Throws BadInput if it would get too many.
ImageGrid lattice_around(const TriangleMesh& mesh, std::vector<Vec3> fixed_axes,
                         std::optional<double> cell_size, double finest_data = HUGE_VAL);

}  // namespace surfheat
