#include "mesh/octree_cells.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "core/parallel_scan.hpp"
#include "core/parallel_sort.hpp"
#include "kernels/octree.hpp"

namespace surfheat {
namespace {

using Keys = RawVector<std::uint64_t>;
using Node = OctreeCells::Node;

constexpr std::size_t leaf_capacity = 16;

/// The octants that a key takes in so many levels from `depth` down, three bits each.
std::size_t octants_of(std::uint64_t key, int depth, int levels) {
  return key << (64 - 3 * (octree_max_depth - depth)) >> (64 - 3 * levels);
}

/// A radix sort from the highest digit, which stops at cells that will not be split.
void sort_cell(const Keys& keys, std::span<Index> items, Index* scratch, int depth) {
  constexpr int levels = 2;
  constexpr std::size_t digits = 1U << 3U * levels;
  constexpr std::size_t most_for_one_thread = 1U << 16U;
  const auto digit_of = [&](Index item) { return octants_of(keys[item], depth, levels); };
  const auto sort_part = [&](std::size_t begin, std::size_t end) {
    if (end - begin > leaf_capacity && depth + levels < octree_max_depth) {
      sort_cell(keys, items.subspan(begin, end - begin), scratch + begin, depth + levels);
    }
  };

  if (items.size() > most_for_one_thread) {
    const Grouped<Index> parts = group_by_few_keys<Index>(
        digits, items.size(),
        [&](std::size_t i, const auto& put) { put(digit_of(items[i]), items[i]); });
    parallel_for(items.size(), [&](std::size_t i) { items[i] = parts.items[i]; });
    parallel_chunks(digits, 1, [&](std::size_t digit, std::size_t next) {
      sort_part(parts.starts[digit], parts.starts[next]);
    });
    return;
  }

  std::array<Index, digits> ends{};
  for (std::size_t i = 0; i < items.size(); ++i) {
    scratch[i] = items[i];
    ++ends[digit_of(items[i])];
  }
  Index total = 0;
  for (Index& end : ends) {
    total += std::exchange(end, total);
  }
  for (const Index item : std::span(scratch, items.size())) {
    items[ends[digit_of(item)]++] = item;
  }
  Index begin = 0;
  for (const Index end : ends) {
    sort_part(std::exchange(begin, end), end);
  }
}

RawVector<Index> depth_first_order(const Keys& keys) {
  RawVector<Index> order = tabulate(count_of(keys), [](Index item) { return item; });
  RawVector<Index> scratch(order.size());
  sort_cell(keys, order, scratch.data(), 0);
  return order;
}

/// Leaves `first_child` to the caller.
Node split_cell(const Keys& keys, const RawVector<Index>& order, Index begin, Index end,
                int depth) {
  constexpr Index most_to_count = 256;
  const auto octant_of = [&](Index item) { return octants_of(keys[item], depth, 1); };
  const std::span items(order.data() + begin, order.data() + end);
  std::array<Index, 8> sizes{};
  if (end - begin <= most_to_count) {
    for (const Index item : items) {
      ++sizes[octant_of(item)];
    }
  } else {
    for (std::size_t octant = 0; octant < 8; ++octant) {
      sizes[octant] = count_of(std::ranges::equal_range(items, octant, {}, octant_of));
    }
  }
  Node node{.starts = {begin}};
  for (std::size_t octant = 0; octant < 8; ++octant) {
    const std::span cell(order.data() + node.starts[octant], sizes[octant]);
    node.starts[octant + 1] = node.starts[octant] + sizes[octant];
    if (cell.size() > leaf_capacity && keys[cell.front()] != keys[cell.back()]) {
      node.split_octants |= 1U << octant;
    }
  }
  return node;
}

}  // namespace

OctreeCells split_into_cells(const Keys& keys) {
  OctreeCells cells{.order = depth_first_order(keys)};
  RawVector<Node> nodes{split_cell(keys, cells.order, 0, count_of(keys), 0)};
  for (int depth = 1; !nodes.empty(); ++depth) {
    const RawVector<Index> first_children = prefix_sums<Index>(
        nodes.size(), [&](std::size_t i) { return std::popcount(nodes[i].split_octants); });
    RawVector<Node> children(first_children.back());
    const auto split_children = [&](std::size_t i) {
      Node& node = nodes[i];
      Index child = node.first_child = first_children[i];
      for (int octant = 0; octant < 8; ++octant) {
        if (node.is_split(octant)) {
          children[child++] =
              split_cell(keys, cells.order, node.starts[octant], node.starts[octant + 1], depth);
        }
      }
    };
    parallel_for(nodes.size(), split_children, nodes_per_task);
    cells.levels.push_back(std::exchange(nodes, std::move(children)));
  }
  return cells;
}

}  // namespace surfheat
