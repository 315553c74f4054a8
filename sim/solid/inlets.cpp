#include "sim/solid/inlets.hpp"

#include <algorithm>

#include "core/parallel_scan.hpp"

namespace surfheat {
namespace {

/// Lengths are in the lattice's voxels, along its axes.
class InletFinder {
 public:
  InletFinder(const SolidDomain& solid, const CellMaterials& materials)
      : cells_(solid.cells()),
        cuts_(solid.cuts()),
        materials_(materials),
        voxel_(norm(cells_.tree.lattice().axes[0])) {}

  struct Found {
    Index facet;
    Inlet inlet;
  };

  void find(Index cell, std::vector<Found>& found) const {
    if (!cells_.shape(cell).is_cut) {
      return;
    }
    std::vector<Handover> handovers;
    for (const CellFace& face : cuts_.faces[cell]) {
      handovers.push_back(handover(cell, face));
    }
    std::vector<double> shares(handovers.size());
    for (const Index i : cuts_.facets_of_cell[cell]) {
      const Facet& facet = cuts_.facets[i];
      double total = 0;
      for (std::size_t k = 0; k < shares.size(); ++k) {
        total += shares[k] = share_handed(cell, facet, handovers[k]);
      }
      for (std::size_t k = 0; k < shares.size(); ++k) {
        if (shares[k] > 0) {
          found.push_back({i, inlet(facet, handovers[k].to, shares[k] / std::max(total, 1.0))});
        }
      }
      if (total < 1) {
        found.push_back({i, inlet(facet, cell, 1 - total)});
      }
    }
  }

 private:
  struct Handover {
    Index to;
    int axis;
    /// The area to hand over, along the normal of the facets that are to give it.
    Vec3 area;
    /// Over the facets of both cells that can give some: the sum of area times normal times normal.
    LinearMap offered{{}};
  };

  Vec3 node_of(Index cell) const { return cells_.keys[cell].place(cells_.shape(cell).node); }

  /// Of the cell, or of all the smaller ones that share a face of `other` with it.
  Vec3 mean_node(Index cell, Index other, int others_side) const {
    if (cells_.keys[cell].level <= cells_.keys[other].level) {
      return node_of(cell);
    }
    Vec3 sum;
    double area = 0;
    for (const CellFace& face : cuts_.faces[other]) {
      if (face.side == others_side) {
        sum += face.area * node_of(face.other);
        area += face.area;
      }
    }
    return sum / area;
  }

  Handover handover(Index cell, const CellFace& face) const {
    const double length = (cells_.keys[cell].size() + cells_.keys[face.other].size()) / 2;
    Vec3 skew = mean_node(face.other, cell, face.side) - mean_node(cell, face.other, face.side ^ 1);
    skew[face.side / 2] -= step_across(face.side) * length;
    Handover result{face.other, face.side / 2, face.area / (voxel_ * voxel_ * length) * skew};
    for (const auto& [giver, sign] : {std::pair(cell, 1), std::pair(face.other, -1)}) {
      for (const Index i : cuts_.facets_of_cell[giver]) {
        const Facet& facet = cuts_.facets[i];
        const double area = facet.area * facet.leaf.key.size() * facet.leaf.key.size();
        for (int axis = 0; sign * dot(facet.normal, result.area) > 0 && axis < 3; ++axis) {
          result.offered.columns[axis] += area * facet.normal[axis] * facet.normal;
        }
      }
    }
    return result;
  }

  double share_handed(Index cell, const Facet& facet, const Handover& handover) const {
    const double area = dot(facet.normal, handover.area) * materials_.along(cell, handover.axis) /
                        materials_.towards(cell, facet.normal);
    const double offered = dot(facet.normal, handover.offered(facet.normal));
    return area > 1e-9 * offered && offered > 0 ? area / offered : 0;
  }

  // Where a wall is thinner than its own bend, a node may lie outside it.
  Inlet inlet(const Facet& facet, Index cell, double share) const {
    const CellKey& key = facet.leaf.key;
    const double least =
        0.1 * key.size() * std::max(cells_.shape(facet.cell).share, cells_.shape(cell).share);
    const double depth = dot(facet.normal, key.place(facet.centroid) - node_of(cell));
    return {cell, share, voxel_ * std::max(depth, least), materials_.towards(cell, facet.normal)};
  }

  const SolidCells& cells_;
  const Cuts& cuts_;
  const CellMaterials& materials_;
  double voxel_;
};

}  // namespace

Buckets<Inlet> find_inlets(const SolidDomain& solid, const CellMaterials& materials) {
  const InletFinder finder(solid, materials);
  const std::vector<InletFinder::Found> found = collect<InletFinder::Found>(
      solid.cells().size(), [&](Index cell, auto& some) { finder.find(cell, some); });
  return {count_of(solid.cuts().facets), count_of(found),
          [&](Index i, const auto& put) { put(found[i].facet, found[i].inlet); }};
}

}  // namespace surfheat
