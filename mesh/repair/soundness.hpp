#pragma once

// Quick tests that a mesh needs no cleaning, as most do not.

#include "mesh/repair/edge_rings.hpp"

namespace surfheat {

/// Whether no triangle `is_flat`, and every vertex is used.
SURFHEAT_ON_BOTH(bool, has_area_everywhere, const MeshView& mesh);

/// Whether no edge has more than two triangles, and no two have the same vertices.
SURFHEAT_ON_BOTH(bool, is_one_sheet, const MeshView& mesh, const EdgeRings& rings);

}  // namespace surfheat
