#pragma once

#include <map>
#include <string>
#include <vector>

#include "mesh/repair/clean_mesh.hpp"
#include "mesh/surface.hpp"
#include "sim/model/problem.hpp"
#include "sim/regions/region.hpp"

namespace surfheat {

/// The region "all".
Region whole_region(const TriangleMesh& mesh);

/// "boundary", which may be empty, if the problem names it; and the regions of `problem`,
/// but for those that were removed, lie wholly in what was removed, or only define a removed one.
/// Every other region that a condition, a material or an initial temperature names is there.
/// `clean` is of `surface`, after `remove_regions`. Throws SettingError, with the geometry's
/// bounds, for a region that selects nothing.
std::map<std::string, Region> select_regions(const Problem& problem, const Surface& surface,
                                             const CleanMesh& clean);

}  // namespace surfheat
