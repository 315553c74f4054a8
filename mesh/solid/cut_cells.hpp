#pragma once

#include <span>
#include <vector>

#include "core/buckets.hpp"
#include "mesh/solid/facets.hpp"
#include "mesh/solid/solid_cells.hpp"
#include "mesh/solid/surface_search.hpp"

namespace surfheat {

/// Where heat passes from a cell to a neighbour.
struct CellFace {
  Index other = 0;
  int side = 0;
  /// In the geometry's unit, squared.
  double area = 0;
};

/// How a closed surface cuts the leaves of a tree, beyond what the cells themselves say.
struct Cuts {
  /// Triangle after triangle.
  std::vector<Facet> facets;
  /// Each triangle's first, and then the end.
  RawVector<Index> first_facets;
  Buckets<Index> facets_of_cell;
  /// Both cells list each face. A cell's are in the order of their sides.
  Buckets<CellFace> faces;

  std::span<const Facet> facets_of(Index triangle) const {
    return {facets.data() + first_facets[triangle], facets.data() + first_facets[triangle + 1]};
  }
};

/// Fills `cells`, which has a tree of cubes around the mesh, with the pieces of its bodies. The
/// mesh is clean, and as from `separate_bodies`.
Cuts cut_into_cells(const TriangleMesh& mesh, std::span<const Index> body_of_triangle,
                    const SurfaceSearch& search, SolidCells& cells);

}  // namespace surfheat
