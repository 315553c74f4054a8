#pragma once

#include "sim/assembly/assembly.hpp"

namespace surfheat {

/// As `assemble`, for a solid, which must outlive the assembly.
Assembly assemble_solid(const SolidDomain& solid, const Problem& problem,
                        const SolverSettings& settings, const Device& device, PhaseClock& clock,
                        const Sight& sight);

/// The part of a solid's problem that acts on its surface.
Problem on_surface(const Problem& problem);

}  // namespace surfheat
