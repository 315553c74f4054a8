#pragma once

#include <map>
#include <string>
#include <vector>

#include "mesh/repair/clean_mesh.hpp"
#include "mesh/surface.hpp"
#include "sim/model/problem.hpp"

namespace surfheat {

struct RegionEdge {
  /// The lower one first.
  Edge vertices{};
  /// One that has the edge.
  Index triangle = 0;
};

/// A part of a clean mesh. Each list is sorted, and has no item twice.
struct Region {
  /// What `fixed` and initial temperatures take. A region given by a shape or a condition has the
  /// vertices that satisfy it themselves, so it may have vertices and no triangle.
  std::vector<Index> vertices;
  /// What materials and loads take: by centroid.
  std::vector<Index> triangles;
  /// Of a region of edges. Their ends are among `vertices`.
  std::vector<RegionEdge> edges;
};

/// "all"; "boundary", which may be empty, if the problem names it; and the regions of `problem`,
/// but for those that were removed, lie wholly in what was removed, or only define a removed one.
/// Every region that a condition, a material or an initial temperature names is there. `clean` is
/// of `surface`, after `remove_regions`. Throws SettingError, with the geometry's bounds, for a
/// region that selects nothing.
std::map<std::string, Region> select_regions(const Problem& problem, const Surface& surface,
                                             const CleanMesh& clean);

}  // namespace surfheat
