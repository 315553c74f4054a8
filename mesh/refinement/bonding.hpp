#pragma once

#include <optional>

#include "mesh/surface.hpp"

namespace surfheat {

/// Where an open edge lies on another edge or on a face, to within the join tolerance, redraws the
/// triangles of both so that they share it: at butt joints, ribs, and seams whose vertices do not
/// match. The surface is then as from a Refiner. It gains a vertex only where such an edge crosses
/// a fold, a rim or a border of data. Returns whether there was any; if not, nothing has changed.
bool bond(Surface& surface, std::optional<double> join_tolerance);

}  // namespace surfheat
