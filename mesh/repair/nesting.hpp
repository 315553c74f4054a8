#pragma once

#include <vector>

#include "mesh/repair/shells.hpp"

namespace surfheat {

/// For each closed shell, the largest closed shell around it; where there is none, itself.
std::vector<Index> outermost_shells(const TriangleMesh& mesh, const Shells& shells);

}  // namespace surfheat
