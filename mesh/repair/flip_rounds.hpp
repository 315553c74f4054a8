#pragma once

// The bulk of the work towards an intrinsic Delaunay triangulation, on a single sheet.

#include "mesh/repair/edge_flip.hpp"
#include "mesh/weights.hpp"

namespace surfheat {

SURFHEAT_ON_BOTH(IntrinsicTriangles, measure_triangles, const MeshView& mesh);

/// How much each corner lacks of the slack that keeps a triangle from being flat by its lengths.
SURFHEAT_HOST_DEVICE inline SideLengths missing_slack(const SideLengths& lengths) {
  const double least = 1e-13 * longest_of(lengths);  // A thousand times the rounding of a length.
  const auto [a, b, c] = lengths;
  return {least - slack(a, b, c), least - slack(b, c, a), least - slack(c, a, b)};
}

/// The triangles that lack any.
SURFHEAT_ON_BOTH(Mirrored<Index>, find_slackless, const IntrinsicTriangles& triangles);

/// For each side, whether both its ends are flagged.
SURFHEAT_ON_BOTH(Mirrored<std::uint8_t>, flag_sides_between, const MeshView& mesh,
                 const Mirrored<std::uint8_t>& flags);

/// Glues the two sides of each edge that has two, if they are of one length. `is_barred` is empty,
/// or not zero on the sides that must stay loose.
SURFHEAT_ON_BOTH(Mirrored<SideLink>, glue_twins, const IntrinsicTriangles& triangles,
                 const EdgeRings& rings, const Mirrored<std::uint8_t>& is_barred);

/// Flips many edges at once, round after round. Returns the sides that may still need a flip, if
/// they form chains so long that one thread had better follow them.
SURFHEAT_ON_BOTH(Mirrored<Index>, flip_in_rounds, IntrinsicTriangles& triangles,
                 Mirrored<SideLink>& links, double margin);

/// The ends of each loose side that faces an angle beyond a right one, by `margin`.
SURFHEAT_ON_BOTH(Mirrored<Edge>, find_obtuse_rims, const IntrinsicTriangles& triangles,
                 const Mirrored<SideLink>& links, double margin);

}  // namespace surfheat
