#pragma once

#include <vector>

#include "mesh/solid/solid_cells.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// The cells as plain numbers, for a file: "Lattice", "Keys" and, unless they are voxels, "Shapes".
/// docs/results.md gives their columns.
std::vector<DataArray> arrays_of(const SolidCells& cells, bool with_keys = true);

/// The reverse. Throws BadInput, without a file's name, if they describe no cells.
SolidCells cells_in(const std::vector<DataArray>& arrays);

}  // namespace surfheat
