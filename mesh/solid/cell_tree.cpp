#include "mesh/solid/cell_tree.hpp"

#include "core/parallel.hpp"

namespace surfheat {

CellTree::CellTree(const ImageGrid& lattice)
    : lattice_(lattice),
      corner_(lattice.position({-0.5, -0.5, -0.5})),
      to_places_(LinearMap{lattice.axes}.inverse()),
      voxel_volume_(std::abs(lattice.signed_voxel_volume())),
      slots_(filled(lattice.voxel_count(), no_index)) {
  for (int axis = 0; axis < 3; ++axis) {
    bricks_[axis] = (lattice.size[axis] + brick_size - 1) / brick_size;
  }
}

std::optional<CellTree::Node> CellTree::leaf_at(const Vec3& place) const {
  CellKey voxel;
  for (int axis = 0; axis < 3; ++axis) {
    if (!(place[axis] >= 0 && place[axis] < lattice_.size[axis])) {
      return std::nullopt;
    }
    voxel.at[axis] = static_cast<int>(place[axis]);
  }
  Node node = *find(voxel);
  while (is_split(node)) {
    const auto [x, y, z] = place - node.key.centre();
    node = child(node, (x >= 0 ? 1 : 0) | (y >= 0 ? 2 : 0) | (z >= 0 ? 4 : 0));
  }
  return node;
}

void CellTree::divide(const Node& leaf) {
  slots_[leaf.slot] = -2 - static_cast<Index>((slots_.size() - lattice_.voxel_count()) / 8);
  slots_.insert(slots_.end(), 8, no_index);
}

CellTree::Node CellTree::make(const CellKey& key) {
  Node node = find(key).value();
  for (; node.key.level < key.level; node = *find(key)) {
    divide(node);
  }
  return node;
}

void CellTree::split(const CellKey& key) {
  if (const Node node = *find(key); node.key == key && is_split(node)) {
    return;
  }
  for (int side = 0; side < 6; ++side) {
    const CellKey other = key.beside(side / 2, side % 2 == 0 ? -1 : 1);
    if (const std::optional<Node> found = find(other); found && found->key.level < key.level) {
      split(other.ancestor(key.level - 1));
    }
  }
  divide(make(key));
}

void CellTree::list_leaves(const Node& node, std::vector<Node>& leaves) const {
  if (!is_split(node)) {
    leaves.push_back(node);
    return;
  }
  for (int octant = 0; octant < 8; ++octant) {
    list_leaves(child(node, octant), leaves);
  }
}

std::vector<CellTree::Node> CellTree::leaves() const {
  std::vector<Node> leaves;
  for (int brick = 0; brick < brick_count(); ++brick) {
    for_each_voxel(brick, [&](const Node& voxel) { list_leaves(voxel, leaves); });
  }
  return leaves;
}

}  // namespace surfheat
