#pragma once

#include <vector>

#include "mesh/bool_array.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// The lines that decimation may shorten but not cross: rims, edges of three triangles or more,
/// groups of edges, and the edges between groups of faces or patches of a cell array.
struct Borders {
  /// For each vertex within one such line, its two neighbours there. Otherwise `no_index` twice.
  std::vector<Edge> neighbours;
  /// The vertices where lines end or meet.
  BoolArray corners;
};

/// The surface must be clean.
Borders find_borders(const Surface& surface);

}  // namespace surfheat
