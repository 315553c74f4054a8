#pragma once

#include "sim/plan.hpp"

namespace surfheat {

/// Warns where the model or the mesh may not be what the user thinks.
void advise(const Domain& domain, const Problem& problem, const SolverSettings& settings,
            const Plan& plan, Notices& notices);

}  // namespace surfheat
