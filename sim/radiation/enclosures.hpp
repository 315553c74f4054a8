#pragma once

#include <optional>

#include "sim/assembly/assembly.hpp"

namespace surfheat {

/// A node of parts whose radiation never reaches the sky, and that nothing else gives a level. They
/// have no steady state, although each of them loses heat.
std::optional<Index> node_in_adrift_enclosure(const PackedPhysics& physics,
                                              const Assembly& assembly);

}  // namespace surfheat
