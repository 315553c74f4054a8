#pragma once

#include <vector>

#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// Whether the corners lie on one line, to within rounding. A thin needle is not flat.
bool is_flat(const std::array<Vec3, 3>& corners);

/// A flat triangle ties its middle vertex into its longest edge: it seals a T-junction. This keeps
/// the tie without the triangle, by splitting the triangles of `mesh` on that edge at that vertex.
/// `flat` were taken out of `mesh`. New triangles are appended, with their parent's `source`.
void seal_t_junctions(const std::vector<Triangle>& flat, TriangleMesh& mesh,
                      std::vector<Index>& source);

}  // namespace surfheat
