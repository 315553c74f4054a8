#include "mesh/solid/voxel_solid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "core/buckets.hpp"
#include "core/errors.hpp"
#include "core/limits.hpp"
#include "core/parallel_scan.hpp"
#include "core/parallel_sets.hpp"
#include "mesh/mask/voxel_rows.hpp"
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
  const auto [length, rows_a_slice, slices] = mask.grid.size;
  const Index rows = rows_a_slice * slices;
  const auto voxels_of = [&](Index row) {
    return &mask.inside[static_cast<std::size_t>(row) * mask.grid.size[0]];
  };
  // The stretches of each row that are inside, from their first voxel up to their end.
  const Buckets<Edge> stretches(rows, rows, [&, count = length](Index row, const auto& put) {
    for_each_run(voxels_of(row), count, [&](std::uint8_t is_inside, int begin, int end) {
      if (is_inside != 0) {
        put(row, Edge{begin, end});
      }
    });
  });
  const std::span<const Edge> all(stretches[0].data(), stretches.item_count());
  const auto number_of = [&](const Edge& stretch) {
    return static_cast<Index>(&stretch - all.data());
  };
  ConcurrentSets sets(count_of(all));
  const auto join = [&](std::span<const Edge> own, std::span<const Edge> other) {
    while (!own.empty() && !other.empty()) {
      if (own[0][0] < other[0][1] && other[0][0] < own[0][1]) {
        sets.merge(number_of(own[0]), number_of(other[0]));
      }
      std::span<const Edge>& first_to_end = own[0][1] < other[0][1] ? own : other;
      first_to_end = first_to_end.subspan(1);
    }
  };
  parallel_for(rows, [&, across = rows_a_slice](Index row) {
    if (row % across > 0) {
      join(stretches[row], stretches[row - 1]);
    }
    if (row >= across) {
      join(stretches[row], stretches[row - across]);
    }
  });
  const RawVector<Index> body = tabulate(count_of(all), [&](Index i) { return sets.find(i); });
  std::vector<std::int64_t> sizes(all.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    sizes[body[i]] += all[i][1] - all[i][0];
  }
  const auto largest = static_cast<Index>(std::ranges::max_element(sizes) - sizes.begin());
  parallel_for(rows, [&](Index row) {
    for (const Edge& stretch : stretches[row]) {
      if (body[number_of(stretch)] != largest) {
        std::fill(voxels_of(row) + stretch[0], voxels_of(row) + stretch[1], 0);
      }
    }
  });
}

}  // namespace surfheat
