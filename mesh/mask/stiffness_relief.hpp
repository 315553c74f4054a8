#pragma once

#include "mesh/mask/staircase.hpp"

namespace surfheat {

/// Nudges the stiffest of the `points`, and their neighbours, one after another on the host. Few
/// surfaces need it. `stiffness` is as from `intolerable_stiffness`.
void relieve_stiff_vertices(const StaircaseView& staircase, const RawVector<float>& stiffness,
                            RawVector<Vec3>& points);

}  // namespace surfheat
