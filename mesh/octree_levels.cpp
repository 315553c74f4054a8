#include "mesh/octree_levels.hpp"

#include "kernels/bulk/loops.hpp"
#include "kernels/bulk/short_lists.hpp"
#include "mesh/morton.hpp"

namespace surfheat {
namespace {

constexpr Index leaf_capacity = 16;
/// Nodes are few and dear.
constexpr std::size_t nodes_per_task = 128;

struct OctreeNode {
  /// Octant k holds the sorted triangles from `starts[k]` up to `starts[k + 1]`.
  std::array<Index, 9> starts;
  /// Bit k is set if octant k is a node too. Otherwise it is a leaf, or empty.
  unsigned split_octants;
  Index child_count;

  SURFHEAT_HOST_DEVICE bool is_split(int octant) const {
    return (split_octants >> octant & 1U) != 0;
  }
  SURFHEAT_HOST_DEVICE bool is_leaf(int octant) const {
    return !is_split(octant) && starts[octant] < starts[octant + 1];
  }
};

struct OctreeLevel {
  Mirrored<OctreeNode> nodes;
  /// Where each one's children begin in the next level.
  Mirrored<Index> first_children;
};

SURFHEAT_HOST_DEVICE OctreeNode split_cell(const std::uint64_t* keys, Index begin, Index end,
                                           int depth) {
  const int shift = 3 * (octree_max_depth - 1 - depth);
  const std::uint64_t cell = keys[begin] >> shift & ~std::uint64_t{7};
  OctreeNode node{{begin}, 0, 0};
  for (int octant = 0; octant < 8; ++octant) {
    const Index first = node.starts[octant];
    const Index size = count_below(keys + first, end - first, (cell + octant + 1) << shift);
    node.starts[octant + 1] = first + size;
    if (size > leaf_capacity && keys[first] != keys[first + size - 1]) {
      node.split_octants |= 1U << octant;
      ++node.child_count;
    }
  }
  return node;
}

std::vector<OctreeLevel> split_into_cells(const Mirrored<std::uint64_t>& sorted) {
  const std::uint64_t* const keys = sorted.on(here);
  const Index count = count_of(sorted);
  std::vector<OctreeLevel> levels;
  Mirrored<OctreeNode> nodes = bulk::tabulate<OctreeNode>(
      1, SURFHEAT_LAMBDA(Index /*root*/) { return split_cell(keys, 0, count, 0); });
  for (int depth = 1; !nodes.empty(); ++depth) {
    const OctreeNode* const node = nodes.on(here);
    Mirrored<Index> firsts = bulk::prefix_sums<Index>(
        count_of(nodes), SURFHEAT_LAMBDA(Index i) { return node[i].child_count; });
    Mirrored<OctreeNode> children(here, firsts.back());
    const Index* const first = firsts.on(here);
    OctreeNode* const next = children.edit_on(here);
    bulk::for_each(
        count_of(nodes),
        SURFHEAT_LAMBDA(Index i) {
          for (Index child = first[i], octant = 0; octant < 8; ++octant) {
            if (node[i].is_split(octant)) {
              next[child++] =
                  split_cell(keys, node[i].starts[octant], node[i].starts[octant + 1], depth);
            }
          }
        },
        nodes_per_task);
    levels.push_back({std::exchange(nodes, std::move(children)), std::move(firsts)});
  }
  return levels;
}

/// Where each leaf starts among the `count` triangles, and last, where they all end.
Mirrored<Index> leaf_starts_of(const std::vector<OctreeLevel>& levels, Index count) {
  Mirrored<std::uint8_t> flags = bulk::filled<std::uint8_t>(count, 0);
  std::uint8_t* const is_start = flags.edit_on(here);
  for (const OctreeLevel& level : levels) {
    const OctreeNode* const node = level.nodes.on(here);
    bulk::for_each(
        count_of(level.nodes), SURFHEAT_LAMBDA(Index i) {
          for (int octant = 0; octant < 8; ++octant) {
            if (node[i].is_leaf(octant)) {
              is_start[node[i].starts[octant]] = 1;
            }
          }
        });
  }
  return bulk::indices_where(
      count + 1, SURFHEAT_LAMBDA(Index i) { return i == count || is_start[i] != 0; });
}

/// Fills in the triangles and the leaves' boxes. In `order`, each leaf's first item is then
/// replaced by the leaf's index.
void add_leaves(Octree& tree, const MeshView mesh, Mirrored<Index>& order) {
  tree.triangles = Mirrored<OctreeTriangle>(here, order.size());
  OctreeTriangle* const triangles = tree.triangles.edit_on(here);
  Index* const item = order.edit_on(here);
  const Index* const starts = tree.leaf_starts.on(here);
  const Vec3 centre = tree.centre;
  tree.leaf_boxes = bulk::tabulate<OctreeBox>(
      count_of(tree.leaf_starts) - 1,
      SURFHEAT_LAMBDA(Index leaf) {
        Bounds bounds;
        for (Index i = starts[leaf]; i < starts[leaf + 1]; ++i) {
          const auto [a, b, c] = mesh.triangles[item[i]];
          triangles[i] = {{a, b, c}, item[i]};
          bounds.include(bounds_of(mesh.corners(item[i])));
        }
        item[starts[leaf]] = leaf;
        const Vec3 low = bounds.min - centre;
        const Vec3 high = bounds.max - centre;
        return OctreeBox{{float_below(low.x), float_below(low.y), float_below(low.z)},
                         {float_above(high.x), float_above(high.y), float_above(high.z)}};
      },
      4 * nodes_per_task);
}

struct PoolWriter {
  pool::Texel* texels;
  OctreeBox* node_boxes;
  const OctreeBox* leaf_boxes;
  const Index* leaf_at;

  /// Its children, which start at `child`, must have their boxes.
  SURFHEAT_HOST_DEVICE void add(Index index, const OctreeNode& node, Index child) const {
    OctreeBox box{{HUGE_VALF, HUGE_VALF, HUGE_VALF}, {-HUGE_VALF, -HUGE_VALF, -HUGE_VALF}};
    const auto link = [&](int octant, pool::Texel flag, Index target, const OctreeBox& inner) {
      texels[pool::offset_of(pool::place_of(index, octant))] =
          flag | static_cast<pool::Texel>(target);
      for (int axis = 0; axis < 3; ++axis) {
        box.min[axis] = std::min(box.min[axis], inner.min[axis]);
        box.max[axis] = std::max(box.max[axis], inner.max[axis]);
      }
    };
    for (int octant = 0; octant < 8; ++octant) {
      if (node.is_split(octant)) {
        link(octant, pool::node_flag, child, node_boxes[child]);
        ++child;
      } else if (node.is_leaf(octant)) {
        const Index leaf = leaf_at[node.starts[octant]];
        link(octant, pool::leaf_flag, leaf, leaf_boxes[leaf]);
      }
    }
    node_boxes[index] = box;
  }
};

/// From the deepest level up.
void add_nodes(Octree& tree, const std::vector<OctreeLevel>& levels,
               const Mirrored<Index>& leaf_at) {
  Index end = 0;
  for (const OctreeLevel& level : levels) {
    end += count_of(level.nodes);
  }
  tree.node_boxes = Mirrored<OctreeBox>(here, end);
  tree.texels = bulk::filled(
      static_cast<Index>(pool::offset_of({0, 0, pool::place_of(end - 1, 7).z + 1})), pool::empty);
  const PoolWriter writer{tree.texels.edit_on(here), tree.node_boxes.edit_on(here),
                          tree.leaf_boxes.on(here), leaf_at.on(here)};
  for (std::size_t depth = levels.size(); depth-- > 0;) {
    const OctreeNode* const node = levels[depth].nodes.on(here);
    const Index* const first_child = levels[depth].first_children.on(here);
    const Index first = end - count_of(levels[depth].nodes);
    bulk::for_each(
        end - first,
        SURFHEAT_LAMBDA(Index i) { writer.add(first + i, node[i], end + first_child[i]); },
        nodes_per_task);
    end = first;
  }
}

}  // namespace

Octree grow_octree(Here /*on*/, const MeshView& mesh) {
  const Bounds bounds = bulk::reduce<bulk::Enclose<Bounds>>(
      mesh.triangle_count, SURFHEAT_LAMBDA(Index i) { return bounds_of(mesh.corners(i)); });
  const MortonKeys key_of(bounds);
  Mirrored<std::uint64_t> keys = bulk::tabulate<std::uint64_t>(
      mesh.triangle_count,
      SURFHEAT_LAMBDA(Index i) { return key_of(triangle_centroid(mesh.corners(i))); });
  Mirrored<Index> order = bulk::sort_keys(keys);
  const std::vector<OctreeLevel> levels = split_into_cells(keys);
  keys = {};

  Octree tree;
  tree.centre = bounds.centre();
  tree.leaf_starts = leaf_starts_of(levels, mesh.triangle_count);
  add_leaves(tree, mesh, order);
  add_nodes(tree, levels, order);
  tree.coordinates = bulk::tabulate<double>(
      3 * mesh.vertex_count, SURFHEAT_LAMBDA(Index i) { return mesh.points[i / 3][i % 3]; });
  return tree;
}

}  // namespace surfheat
