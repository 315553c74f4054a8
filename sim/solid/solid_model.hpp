#pragma once

#include <vector>

#include "sim/solid/cell_materials.hpp"
#include "sim/temperatures.hpp"

namespace surfheat {

/// For a GradientFit over a cell's links, which must see across a layer a thousandth as thick.
inline constexpr double thinnest_span = 1e-8;

/// A way by which heat leaves a cell: to another, or to a vertex.
struct CellLink {
  Index site = 0;
  /// Its area over its length, in any one unit; and the conductivity along it.
  float width = 0;
  float conductivity = 0;
};

/// What reading a solid's field takes, beside the cells themselves.
struct SolidModel {
  const SolidDomain& solid;
  CellMaterials materials;
  std::vector<Index> row_of_site;
  /// For each vertex, the cell that it is most closely tied to.
  RawVector<Index> home_cells;
  /// By cell. It is empty for voxels, whose links are plain.
  Buckets<CellLink> links;

  /// Calls `visit(site, offset, width, conductivity)` for each of the cell's links.
  template <class Visit>
  void for_each_link(Index cell, const Visit& visit) const {
    const SolidCells& cells = solid.cells();
    if (!cells.are_voxels()) {
      const Vec3 node = cells.node(cell);
      for (const CellLink& link : links[cell]) {
        visit(link.site, place_of_site(link.site) - node, link.width, link.conductivity);
      }
      return;
    }
    cells.for_each_neighbour(cell, [&](Index other, int side) {
      const Vec3& step = cells.tree.lattice().axes[side / 2];
      visit(solid.site_of(other), step_across(side) * step, cells.volume(cell) / squared_norm(step),
            2 / (1 / materials.along(cell, side / 2) + 1 / materials.along(other, side / 2)));
    });
  }

  Vec3 place_of_site(Index site) const {
    const Index cell = site - solid.site_of(0);
    return cell < 0 ? solid.domain().mesh().points[site] : solid.cells().node(cell);
  }
  /// Slow, and for messages.
  Vec3 place_of_row(Index row) const;

  /// -k grad T in a cell, in W/m^2.
  Vec3 heat_flux(Index cell, const Temperatures& temperatures, double time) const;
};

}  // namespace surfheat
