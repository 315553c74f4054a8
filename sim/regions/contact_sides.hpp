#pragma once

#include "mesh/surface.hpp"
#include "sim/model/problem.hpp"

namespace surfheat {

/// Notes the two regions of each contact as groups that are kept apart, so that no seam between
/// them lets heat past it. The surface is as its file has it.
void keep_contacts_apart(Surface& surface, const Problem& problem);

}  // namespace surfheat
