#pragma once

#include <vector>

#include "mesh/repair/flat_regions.hpp"

namespace surfheat {

/// How a new vertex came about.
struct Split {
  /// The ends of the edge that it split.
  Edge parents{};
  /// A triangle of the coarse mesh in the same region.
  Index source = 0;
};

struct Subdivision {
  /// The coarse mesh's vertices come first, then one for each of `splits`.
  TriangleMesh mesh;
  std::vector<Split> splits;
  /// For each triangle, one of the coarse mesh in the same region.
  std::vector<Index> source;
};

/// Redraws the regions until no edge is longer than `max_edge`. Borders are cut into equal pieces,
/// and again where they face an obtuse angle, and the insides are filled with Delaunay triangles.
Subdivision subdivide(const FlatRegions& regions, double max_edge);

/// About how many triangles `subdivide` would give.
double estimate_triangle_count(const FlatRegions& regions, double max_edge);

}  // namespace surfheat
