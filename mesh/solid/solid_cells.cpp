#include "mesh/solid/solid_cells.hpp"

#include "core/errors.hpp"

namespace surfheat {

Index SolidCells::cell_in(const CellTree::Node& leaf, Index body, const Vec3& place) const {
  Index nearest = no_index;
  double least = HUGE_VAL;
  for (Index cell = tree[leaf]; cell >= 0 && cell < size() && keys[cell] == leaf.key; ++cell) {
    const double distance = squared_norm(leaf.key.place(shape(cell).centroid) - place);
    if (shape(cell).body == body && distance < least) {
      nearest = cell;
      least = distance;
    }
  }
  return nearest;
}

CellTree tree_of(const ImageGrid& lattice, std::span<const CellKey> keys) {
  CellTree tree(lattice);
  for (Index cell = count_of(keys) - 1; cell >= 0; --cell) {
    const CellKey& key = keys[cell];
    if (key.level < 0 || key.level > CellTree::deepest_level || !tree.find(key)) {
      throw BadInput("a cell lies outside the lattice");
    }
    const CellTree::Node node = tree.make(key);
    if (tree.is_split(node)) {
      throw BadInput("two cells overlap");
    }
    tree[node] = cell;
  }
  return tree;
}

}  // namespace surfheat
