#pragma once

#include <optional>

#include "mesh/surface.hpp"
#include "sim/model/problem.hpp"

namespace surfheat {

/// Cuts `problem.removed_regions` out of the surface, along their outlines, and records each one's
/// rim in a group for `select_regions`. If there are any, the surface is cleaned first, so that the
/// cut goes across its seams. Arrays and groups follow. The vertices that stay keep their order,
/// and new ones come last. Throws SettingError, after which the surface is of no use.
void remove_regions(Surface& surface, const Problem& problem, std::optional<double> join_tolerance);

}  // namespace surfheat
