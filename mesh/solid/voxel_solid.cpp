#include "mesh/solid/voxel_solid.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/limits.hpp"
#include "core/parallel_scan.hpp"
#include "core/parallel_sets.hpp"
#include "mesh/solid/solid_cells.hpp"

namespace surfheat {

SolidCells cells_of_voxels(const Mask& mask) {
  SolidCells cells{CellTree(mask.grid)};
  CellTree& tree = cells.tree;
  std::vector<std::int64_t> counts(tree.brick_count());
  const auto count = [&](int brick) {
    tree.for_each_voxel(
        brick, [&](const CellTree::Node& voxel) { counts[brick] += mask.inside[voxel.slot]; });
  };
  parallel_for(tree.brick_count(), count, 16);
  const auto starts = prefix_sums<std::int64_t>(counts.size(), [&](auto i) { return counts[i]; });
  if (starts.back() > limits::cells) {
    throw BadInput(fmt::format("it has {} voxels inside, and a solid may have {} cells",
                               starts.back(), limits::cells));
  }
  cells.keys.resize(starts.back());
  const auto number = [&](int brick) {
    auto cell = static_cast<Index>(starts[brick]);
    tree.for_each_voxel(brick, [&](const CellTree::Node& voxel) {
      if (mask.inside[voxel.slot] != 0) {
        cells.keys[cell] = voxel.key;
        tree[voxel] = cell++;
      }
    });
  };
  parallel_for(tree.brick_count(), number, 16);
  return cells;
}

void keep_largest_body(Mask& mask) {
  const SolidCells cells = cells_of_voxels(mask);
  ConcurrentSets sets(cells.size());
  parallel_for(cells.size(), [&](Index cell) {
    for (int axis = 0; axis < 3; ++axis) {
      const auto before = cells.tree.find(cells.keys[cell].beside(axis, -1));
      if (before && cells.tree[*before] != no_index) {
        sets.merge(cell, cells.tree[*before]);
      }
    }
  });
  const RawVector<Index> body = tabulate(cells.size(), [&](Index cell) { return sets.find(cell); });
  RawVector<Index> sizes = filled(body.size(), Index{0});
  Index largest = 0;
  for (const Index each : body) {
    largest = ++sizes[each] > sizes[largest] ? each : largest;
  }
  parallel_for(cells.size(), [&](Index cell) {
    const auto [i, j, k] = cells.keys[cell].at;
    mask.inside[mask.grid.offset(i, j, k)] = body[cell] == largest ? 1 : 0;
  });
}

}  // namespace surfheat
