#pragma once

#include "sim/assembly/network.hpp"

namespace surfheat {

/// As `assemble`, for a solid, which must outlive the assembly.
Network assemble_solid(const SolidDomain& solid, const FieldSetup& setup, Assembly& assembly);

/// For all the fields of `problem`, before the first is assembled.
std::shared_ptr<SharedNodes> share_nodes(const SolidDomain& solid, const Problem& problem);

/// The part of a solid's problem that acts on its surface.
Problem on_surface(const Problem& problem);

}  // namespace surfheat
