#pragma once

#include <vector>

#include "io/mesh/vtk/content.hpp"

namespace surfheat::vtk {

struct Faces {
  std::vector<Triangle> triangles;
  /// For each triangle, the cell that it takes its data from.
  std::vector<Index> cells;
  /// For each of the first triangles, the solid cell that it bounds.
  std::vector<Index> solids;
};

/// The surface that the cells describe: flat cells as they are, and of solid cells the boundary.
/// Where solid cells meet, `content`'s cells are changed to share their points.
Faces triangulate_cells(Content& content, const MeshReadOptions& options, Notices& notices);

}  // namespace surfheat::vtk
