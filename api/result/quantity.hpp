#pragma once

#include "analysis/picture/labels.hpp"
#include "io/config/config.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// Notes on a run's surface which species it has, and what its first field holds: as the config
/// names it, or else the array or the column that it starts from. The notes of an earlier result on
/// that surface go.
void note_quantity(Surface& surface, const Config& config);

/// What those notes say. Without any, it is a temperature.
Quantity quantity_of(const Surface& surface);

}  // namespace surfheat
