#pragma once

#include <vector>

#include "io/mesh/vtk/content.hpp"

namespace surfheat::vtk {

struct Faces {
  std::vector<Triangle> triangles;
  /// For each triangle, the cell that it takes its data from.
  std::vector<Index> cells;
};

/// The surface that the cells describe: flat cells as they are, and of solid cells the boundary.
/// Where pieces of a solid meet, `content`'s cells are changed to share their points.
Faces triangulate_cells(Content& content, Notices& notices);

}  // namespace surfheat::vtk
