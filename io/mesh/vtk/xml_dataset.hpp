#pragma once

#include <functional>
#include <string>

#include "mesh/surface.hpp"

namespace surfheat::vtk {

/// What an array stands for. A piece gives its points first, and may have several lists of cells.
enum class ArrayRole {
  field,
  points,
  offsets,
  connectivity,
  /// Ends a list of cells.
  types,
  point_data,
  cell_data,
  /// The name of an array that holds no numbers.
  skipped
};

using ArraySink = std::function<void(ArrayRole, const DataArray&)>;

/// Has VTK read a .vtp or a .vtu. Throws a BadInput that names no file. It may also crash or
/// print, and it changes global settings: call it in a process of its own.
void read_xml_arrays(std::string bytes, bool only_fields, const ArraySink& put);

}  // namespace surfheat::vtk
