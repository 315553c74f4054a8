#pragma once

#include <string>
#include <vector>

#include "sim/regions/formula.hpp"

namespace surfheat::region {

/// Imprints the outlines of `formula` where they bound it, and gives up their covers for the
/// formula's own, in which no triangle is crossed. Returns the slot of those.
std::size_t imprint_formula(OutlinedSurface& outlined, const Formula& formula);

/// Takes out the triangles that are inside any of the covers in `slots`. The edges that this opens
/// beside each become a group, named by `rim_names`.
Surface cut_out(OutlinedSurface outlined, const std::vector<std::size_t>& slots,
                const std::vector<std::string>& rim_names);

}  // namespace surfheat::region
