#pragma once

#include <optional>
#include <string>
#include <vector>

namespace surfheat {

/// What a volume mesh gives. Other files do not heed it.
struct MeshReadOptions {
  /// All of it is among the triangles, even where it lies inside a Gmsh mesh. Other groups that lie
  /// inside are listed without members.
  std::optional<std::string> group;
  /// For a solid: each body has a closed boundary of its own. The elements of one body are in the
  /// same groups, and have the same values in `body_arrays`.
  bool splits_bodies = false;
  std::vector<std::string> body_arrays;
};

}  // namespace surfheat
