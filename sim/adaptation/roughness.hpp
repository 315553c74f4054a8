#pragma once

#include "sim/adaptation/error_model.hpp"

namespace surfheat {

/// Sets what the roughness of the problem's maps and labels accounts for. A finer mesh would only
/// follow their noise, and the corners that their sampling gave them.
void add_roughness(const Domain& domain, const MeshView& placed, const Problem& problem,
                   const Buckets<Neighbour>& conductances, ErrorModel& model);

}  // namespace surfheat
