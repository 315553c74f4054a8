#pragma once

#include "core/context.hpp"
#include "io/config/config.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// The values of a `{ file }`, for each vertex. Throws SettingError.
std::vector<double> read_vertex_values(const VertexFile& input, const Surface& surface,
                                       Notices& notices);

/// A region as the vertices where an array has one of some values.
struct VertexSelection {
  /// Without a name. Regions with the same file and column get the same array, unless one takes all
  /// above 0, and the other does not.
  DataArray array;
  std::vector<double> values;
};

/// Throws SettingError, also if no vertex has one of the labels.
VertexSelection read_vertex_region(const VertexRegion& input, const Surface& surface);

}  // namespace surfheat
