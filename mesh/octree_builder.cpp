#include "mesh/octree_builder.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/octree.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/morton.hpp"
#include "mesh/octree_cells.hpp"

namespace surfheat {
namespace {

double squared_distance(const Bounds& box, const Vec3& point) {
  return squared_norm(point - Vec3{std::clamp(point.x, box.min.x, box.max.x),
                                   std::clamp(point.y, box.min.y, box.max.y),
                                   std::clamp(point.z, box.min.z, box.max.z)});
}

/// Keeps the runs of triangles whose box is no farther from some query than a sample of the
/// vertices is.
std::vector<Index> triangles_near(const TriangleMesh& mesh, const std::vector<Vec3>& queries) {
  constexpr std::size_t run_size = 64;
  struct Run {
    Bounds box;
    Vec3 vertex;
  };
  RawVector<Run> runs(chunk_count(mesh.triangles.size(), run_size));
  parallel_chunks(mesh.triangles.size(), run_size, [&](std::size_t begin, std::size_t end) {
    Bounds box;
    for (std::size_t triangle = begin; triangle < end; ++triangle) {
      box.include(bounds_of(mesh.corners(static_cast<Index>(triangle))));
    }
    runs[begin / run_size] = {box, mesh.points[mesh.triangles[begin][0]]};
  });
  BoolArray is_near(runs.size());
  const auto mark_near = [&](std::size_t query) {
    double reach = HUGE_VAL;
    for (const Run& run : runs) {
      reach = std::min(reach, squared_norm(queries[query] - run.vertex));
    }
    for (std::size_t i = 0; i < runs.size(); ++i) {
      if (squared_distance(runs[i].box, queries[query]) <= reach) {
        set_shared(is_near[i]);
      }
    }
  };
  parallel_for(queries.size(), mark_near, 1);
  return indices_where(mesh.triangle_count(), [&](Index i) { return is_near[i / run_size]; });
}

/// Where each leaf starts in the cells' order, and last, where they all end.
RawVector<Index> leaf_starts_of(const OctreeCells& cells) {
  const Index end = count_of(cells.order);
  RawVector<std::uint8_t> is_start = filled<std::uint8_t>(end, 0);
  for (const RawVector<OctreeCells::Node>& level : cells.levels) {
    const auto mark_leaves = [&](std::size_t i) {
      for (int octant = 0; octant < 8; ++octant) {
        if (level[i].is_leaf(octant)) {
          is_start[level[i].starts[octant]] = 1;
        }
      }
    };
    parallel_for(level.size(), mark_leaves, nodes_per_task);
  }
  const std::vector<Index> starts = indices_where(end, [&](Index i) { return is_start[i] != 0; });
  return tabulate(starts.size() + 1,
                  [&](std::size_t leaf) { return leaf < starts.size() ? starts[leaf] : end; });
}

/// Fills in the triangles and the leaves' boxes. In `order`, each leaf's first item is then
/// replaced by the leaf's index.
void add_leaves(Octree& tree, const TriangleMesh& mesh, RawVector<Index>& order) {
  tree.triangles.resize(order.size());
  tree.leaf_boxes.resize(tree.leaf_starts.size() - 1);
  const auto add_leaf = [&](Index leaf) {
    Bounds bounds;
    for (Index i = tree.leaf_starts[leaf]; i < tree.leaf_starts[leaf + 1]; ++i) {
      const auto [a, b, c] = mesh.triangles[order[i]];
      tree.triangles[i] = {{a, b, c}, order[i]};
      bounds.include(bounds_of(mesh.corners(order[i])));
    }
    const Vec3 low = bounds.min - tree.centre;
    const Vec3 high = bounds.max - tree.centre;
    tree.leaf_boxes[leaf] = {{float_below(low.x), float_below(low.y), float_below(low.z)},
                             {float_above(high.x), float_above(high.y), float_above(high.z)}};
    order[tree.leaf_starts[leaf]] = leaf;
  };
  parallel_for(count_of(tree.leaf_boxes), add_leaf, 4 * nodes_per_task);
}

/// The nodes of the next level, which start at `next_level`, must have their boxes.
void add_node(Octree& tree, Index index, const OctreeCells::Node& node, Index next_level,
              const RawVector<Index>& leaf_at) {
  OctreeBox box{{HUGE_VALF, HUGE_VALF, HUGE_VALF}, {-HUGE_VALF, -HUGE_VALF, -HUGE_VALF}};
  const auto link = [&](int octant, pool::Texel flag, Index child, const OctreeBox& inner) {
    tree.texels[pool::offset_of(pool::place_of(index, octant))] =
        flag | static_cast<pool::Texel>(child);
    for (int axis = 0; axis < 3; ++axis) {
      box.min[axis] = std::min(box.min[axis], inner.min[axis]);
      box.max[axis] = std::max(box.max[axis], inner.max[axis]);
    }
  };
  Index child = next_level + node.first_child;
  for (int octant = 0; octant < 8; ++octant) {
    if (node.is_split(octant)) {
      link(octant, pool::node_flag, child, tree.node_boxes[child]);
      ++child;
    } else if (node.is_leaf(octant)) {
      const Index leaf = leaf_at[node.starts[octant]];
      link(octant, pool::leaf_flag, leaf, tree.leaf_boxes[leaf]);
    }
  }
  tree.node_boxes[index] = box;
}

/// Nodes are numbered level by level, and filled in from the deepest up.
void add_nodes(Octree& tree, const std::vector<RawVector<OctreeCells::Node>>& levels,
               const RawVector<Index>& leaf_at) {
  Index end = 0;
  for (const RawVector<OctreeCells::Node>& level : levels) {
    end += count_of(level);
  }
  tree.node_boxes.resize(end);
  tree.texels = filled(pool::offset_of({0, 0, pool::place_of(end - 1, 7).z + 1}), pool::empty);
  for (std::size_t depth = levels.size(); depth-- > 0;) {
    const RawVector<OctreeCells::Node>& level = levels[depth];
    const Index first = end - count_of(level);
    parallel_for(
        count_of(level), [&](Index i) { add_node(tree, first + i, level[i], end, leaf_at); },
        nodes_per_task);
    end = first;
  }
}

}  // namespace

Octree build_octree(const TriangleMesh& mesh) {
  const Bounds bounds = bounds_of(mesh);
  const MortonKeys key_of(bounds);
  OctreeCells cells = split_into_cells(tabulate(
      mesh.triangle_count(), [&](Index i) { return key_of(triangle_centroid(mesh.corners(i))); }));

  Octree tree;
  tree.centre = bounds.centre();
  tree.leaf_starts = leaf_starts_of(cells);
  add_leaves(tree, mesh, cells.order);
  add_nodes(tree, cells.levels, cells.order);
  tree.coordinates.resize(3 * mesh.points.size());
  parallel_for(mesh.points.size(), [&](std::size_t vertex) {
    for (int axis = 0; axis < 3; ++axis) {
      tree.coordinates[3 * vertex + axis] = mesh.points[vertex][axis];
    }
  });
  return tree;
}

Octree build_octree_near(const TriangleMesh& mesh, const std::vector<Vec3>& queries) {
  // Each query looks at every run, so for very many the whole tree is quicker.
  constexpr std::size_t many_queries = 1000;
  if (queries.size() > many_queries) {
    return build_octree(mesh);
  }
  const std::vector<Index> near = triangles_near(mesh, queries);
  // Below, each corner gets a vertex of its own, which pays only for a small share of the mesh.
  if (near.empty() || near.size() > mesh.triangles.size() / 4) {
    return build_octree(mesh);
  }
  TriangleMesh part;
  part.points.resize(3 * near.size());
  part.triangles.resize(near.size());
  parallel_for(count_of(near), [&](Index i) {
    const Index first = 3 * i;
    part.triangles[i] = {first, first + 1, first + 2};
    std::ranges::copy(mesh.corners(near[i]), part.points.begin() + first);
  });
  Octree tree = build_octree(part);
  parallel_for(near.size(),
               [&](std::size_t i) { tree.triangles[i].id = near[tree.triangles[i].id]; });
  return tree;
}

}  // namespace surfheat
