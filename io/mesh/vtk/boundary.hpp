#pragma once

#include <vector>

#include "io/mesh/vtk/cell_shapes.hpp"
#include "io/mesh/vtk/cells.hpp"

namespace surfheat::vtk {

/// Changes `content`'s cells to share those of the solids' points that only rounding tells apart.
/// Pieces and blocks have their own copies of the points where they meet, and in the output of
/// many solvers every cell has.
void share_points(Content& content, const std::vector<Index>& solids);

/// The faces that belong to one of the solids only, facing outward, in the order of the solids.
Faces boundary_of(const Content& content, CellShapes& shapes, const std::vector<Index>& solids);

}  // namespace surfheat::vtk
