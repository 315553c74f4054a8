#pragma once

#include "mesh/repair/clean_mesh.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// Gives `surface` the mesh of `clean`, which was made from it, and carries its arrays and groups
/// over. Joined vertices take the mean of their values, or the first one's in an integer array.
void weld(Surface& surface, CleanMesh clean);

/// A group's edges in the clean mesh's numbering, lower vertex first. Those that were joined into a
/// point, or have an end off the surface, are left out.
std::vector<Edge> clean_edges(const Group& group, const CleanMesh& clean);

}  // namespace surfheat
