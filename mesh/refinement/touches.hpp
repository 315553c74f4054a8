#pragma once

#include <vector>

#include "mesh/sides.hpp"

namespace surfheat {

/// A stretch of an open edge that lies on a triangle, inside it or along a side.
struct Touch {
  /// The edge, with its own triangle.
  Side open;
  Index triangle = 0;
  /// Shares of the way along the edge.
  double from = 0;
  double to = 0;
  /// How far apart the two may lie here.
  double tolerance = 0;
};

/// The sides that no other triangle shares by its vertices' numbers.
std::vector<Side> open_sides(const TriangleMesh& mesh);

/// Leaves out a triangle that has corners at both ends of the edge, since joining vertices ties
/// that. Nothing is taken for a gap that is not far smaller than both triangles.
std::vector<Touch> find_touches(const TriangleMesh& mesh, const std::vector<Side>& open,
                                double tolerance);

}  // namespace surfheat
