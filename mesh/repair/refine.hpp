#pragma once

#include <optional>

#include "mesh/surface.hpp"

namespace surfheat {

/// The same shape, with no edge longer than `max_edge`. A surface without such an edge comes back
/// as it is. Any other is cleaned as by `clean_mesh`, and then its flat regions are redrawn, so
/// slivers go where they can. Sharp and open edges, groups and the borders of cell arrays stay.
///
/// The input's vertices come first and in their order, less those that are joined to an earlier one
/// with the same values in all point arrays. Where the values differ, the seam stays, with both
/// sides at the very same points. New vertices take their values from the input triangle that they
/// lie in: linearly, or from its nearest corner in an integer array.
///
/// Throws InputError if `max_edge` is not positive, or would give more triangles than the limit or
/// the memory allows.
Surface refine(const Surface& surface, double max_edge, std::optional<double> join_tolerance);

}  // namespace surfheat
