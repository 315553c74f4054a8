#include "mesh/solid/hexahedra.hpp"

#include <bit>
#include <cstdint>
#include <utility>

#include "core/parallel.hpp"
#include "core/parallel_scan.hpp"

namespace surfheat {
namespace {

/// Of the whole cubes of the cell's size around one of its corners: the first that there is, and
/// which of its corners that is. Corners are numbered as octants.
std::pair<Index, int> owner_of_corner(const SolidCells& cells, Index cell, int corner) {
  for (int own = 0; own < 8 && !cells.shape(cell).is_cut && own != corner; ++own) {
    CellKey key = cells.keys[cell];
    for (int axis = 0; axis < 3; ++axis) {
      key.at[axis] += (corner >> axis & 1) - (own >> axis & 1);
    }
    const std::optional<CellTree::Node> node = cells.tree.find(key);
    const Index other = node && node->key == key ? cells.tree[*node] : no_index;
    if (other >= 0 && !cells.shape(other).is_cut) {
      return {other, own};
    }
  }
  return {cell, corner};
}

}  // namespace

Hexahedra hexahedra_of(const SolidCells& cells) {
  const RawVector<std::uint8_t> owned = tabulate(cells.size(), [&](Index cell) {
    unsigned bits = 0;
    for (int corner = 0; corner < 8; ++corner) {
      bits |= owner_of_corner(cells, cell, corner).first == cell ? 1U << corner : 0;
    }
    return static_cast<std::uint8_t>(bits);
  });
  const auto firsts =
      prefix_sums<Index>(cells.size(), [&](Index cell) { return std::popcount(owned[cell]); });
  const int mirror = cells.tree.lattice().signed_voxel_volume() < 0 ? 4 : 0;
  Hexahedra mesh{RawVector<Vec3>(firsts.back()),
                 RawVector<std::array<Index, 8>>(cells.keys.size())};
  parallel_for(cells.size(), [&](Index cell) {
    const Bounds& box = cells.shape(cell).bounds;
    for (int k = 0; k < 8; ++k) {
      // VTK goes round each of two faces.
      const int corner = k ^ (k >> 1 & 1) ^ mirror;
      const auto [owner, own] = owner_of_corner(cells, cell, corner);
      mesh.corners[cell][k] = firsts[owner] + std::popcount(owned[owner] & ((1U << own) - 1));
      const auto end = [&](int axis) {
        return ((corner >> axis & 1) != 0 ? box.max : box.min)[axis];
      };
      if (owner == cell) {
        mesh.points[mesh.corners[cell][k]] = cells.point_in(cell, {end(0), end(1), end(2)});
      }
    }
  });
  return mesh;
}

}  // namespace surfheat
