#pragma once

#include "core/buckets.hpp"
#include "sim/solid/cell_materials.hpp"

namespace surfheat {

/// Where some of the heat that crosses a facet enters the cells.
struct Inlet {
  Index cell = 0;
  /// Of the facet's area.
  double share = 0;
  /// Of the cell's node under the facet, in the geometry's unit, and the conductivity that way.
  double depth = 0;
  double conductivity = 0;
};

/// By facet. Faces conduct as if every node were at its cube's centre, which is exact for a field
/// along the surface. But a cut cell's node lies deeper, so for a field across the surface its
/// faces carry too little. Handing just that much of its facets to the cells behind those faces
/// makes every linear field exact, at any slant and for a wall of any thickness.
Buckets<Inlet> find_inlets(const SolidDomain& solid, const CellMaterials& materials);

}  // namespace surfheat
