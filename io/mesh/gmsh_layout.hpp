#pragma once

#include <string>
#include <vector>

#include "mesh/surface.hpp"

namespace surfheat {

/// How a surface's groups become Gmsh's entities and physical groups. Gmsh puts whole entities in
/// groups, so there is a surface for each set of groups that some triangle has, and a curve for
/// each group of edges.
struct GmshLayout {
  struct PhysicalName {
    int dimension;
    int tag;
    Index group;
  };

  struct Entity {
    int dimension;
    int tag;
    /// {0} for triangles in no group, because meshio needs a tag on all entities or on none.
    std::vector<int> physicals;
  };

  /// Consecutive triangles of one entity, or the edges of a group.
  struct Run {
    Index entity;
    Index count;
    Index first_triangle = no_index;
    const Edge* edges = nullptr;
  };

  std::vector<PhysicalName> names;
  /// Curves first.
  std::vector<Entity> entities;
  /// Triangles first, and in their order.
  std::vector<Run> runs;
};

/// The layout points into `surface`.
GmshLayout lay_out_for_gmsh(const Surface& surface);

}  // namespace surfheat
