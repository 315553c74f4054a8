#pragma once

// What set-up reads off an assembly's lists, on the processor that holds them. Sums round alike on
// both.

#include "kernels/physics/packed_physics.hpp"
#include "mesh/packing.hpp"
#include "mesh/part_search.hpp"
#include "sim/extremes.hpp"

namespace surfheat {

SURFHEAT_ON_BOTH(Extremes, extremes_of, const Mirrored<double>& values);

/// Of capacity times temperature.
SURFHEAT_ON_BOTH(double, heat_of, const Mirrored<double>& capacity,
                 const Mirrored<double>& temperatures);

/// Of capacity, by node, times the distance of `by_row` from `mean`.
SURFHEAT_ON_BOTH(double, heat_beside, const Mirrored<double>& capacity, const RowOrder& order,
                 const Mirrored<double>& by_row, double mean);

SURFHEAT_ON_BOTH(Mirrored<double>, stored_by_row, const Mirrored<double>& temperatures,
                 const RowOrder& order, const StoredScale& scale);

/// The greatest share of `area` that one part has.
SURFHEAT_ON_BOTH(double, largest_share, const Mirrored<double>& area, const Parts& parts);

}  // namespace surfheat
