#pragma once

#include <vector>

#include "mesh/repair/glued_triangles.hpp"

namespace surfheat {

/// Does the bulk of the flips on a single sheet, in parallel, with the same result on any number of
/// threads. Returns the sides that may still need one, once they are too few to share out.
std::vector<Index> flip_in_rounds(GluedTriangles& glued, double margin);

}  // namespace surfheat
