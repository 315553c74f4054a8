#pragma once

#include <array>

#include "mesh/solid/solid_cells.hpp"

namespace surfheat {

/// A solid's cells, for a viewer. Whole cubes share their corners. A cut cell is the box around its
/// piece, so a thin fin looks thin.
struct Hexahedra {
  RawVector<Vec3> points;
  /// In VTK's order, with a positive volume.
  RawVector<std::array<Index, 8>> corners;
};

Hexahedra hexahedra_of(const SolidCells& cells);

}  // namespace surfheat
