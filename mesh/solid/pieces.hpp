#pragma once

#include <array>
#include <span>
#include <vector>

#include "mesh/solid/facets.hpp"

namespace surfheat {

/// A connected piece of one body within a leaf, in the leaf's own measure as Facet is.
struct SolidPiece {
  Index body = 0;
  double volume = 1;
  Vec3 centroid{0.5, 0.5, 0.5};
  /// The area that it has on each of the leaf's sides.
  std::array<double, 6> apertures{1, 1, 1, 1, 1, 1};
  Bounds bounds{{0, 0, 0}, {1, 1, 1}};
};

/// Sorts the facets of one leaf, which `chosen` lists, into pieces, and sets each one's `cell` to
/// its piece's place in the result. So two walls of a gap stay apart, however narrow it is.
std::vector<SolidPiece> find_pieces(std::span<Facet> facets, std::span<const Index> chosen,
                                    const TriangleMesh& placed,
                                    std::span<const Index> body_of_triangle);

}  // namespace surfheat
