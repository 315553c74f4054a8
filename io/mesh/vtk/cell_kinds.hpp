#pragma once

#include <cstddef>

#include "mesh/polygons.hpp"

namespace surfheat::vtk {

/// What to do with a cell.
enum class CellRole { unsupported, point_or_line, polygon, strip, curved_face, solid };

struct CellKind {
  CellRole role = CellRole::unsupported;
  /// For a solid.
  CellShape shape = CellShape::tetrahedron;
  /// Pixels and voxels list their corners row by row, not round the face.
  bool in_rows = false;
};

/// For one of VTK's cell types with that many points; `unsupported` if the two do not go together.
CellKind kind_of_cell(int type, std::size_t point_count);

}  // namespace surfheat::vtk
