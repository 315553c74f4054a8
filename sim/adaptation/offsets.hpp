#pragma once

// How far values at the vertices lie from the means of their neighbours. A `roughness` has one for
// each vertex, or is empty, which stands for zeros. It only rises.

#include <span>

#include "mesh/mesh_view.hpp"
#include "mesh/weights.hpp"

namespace surfheat {

/// To `scale` times what a linear map would not explain. A value may be NaN.
SURFHEAT_ON_BOTH(void, include_offsets, const MeshView& mesh,
                 const Buckets<Neighbour>& conductances, std::span<const double> values,
                 double scale, Mirrored<float>& roughness);

/// For values of 0 and 1. Their outline is rough where it steps: along a straight one, all on a
/// side lie alike.
SURFHEAT_ON_BOTH(void, include_steps, const MeshView& mesh, const Buckets<Neighbour>& conductances,
                 std::span<const double> values, Mirrored<float>& roughness);

/// As heat carries it to the vertices nearby.
SURFHEAT_ON_BOTH(void, spread_roughness, const Buckets<Neighbour>& conductances,
                 Mirrored<float>& roughness);

}  // namespace surfheat
