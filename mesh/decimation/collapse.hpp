#pragma once

#include <vector>

#include "mesh/decimation/borders.hpp"

namespace surfheat {

/// What is left of a mesh, in its old numbering.
struct Collapsed {
  std::vector<Triangle> triangles;
  /// For each of those, the triangle that it was.
  std::vector<Index> sources;
  /// For each of those, the volume by which it has sunk against its normal.
  std::vector<double> lost_volumes;
  /// For each vertex, the one that it has become.
  std::vector<Index> survivors;
};

/// Moves vertices onto their neighbours, least error first, until `triangles` are left or no more
/// can go without a fold or a change of topology. The mesh must be clean and consistently wound.
Collapsed collapse_edges(const TriangleMesh& mesh, Borders borders, Index triangles);

}  // namespace surfheat
