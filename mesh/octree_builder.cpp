#include "mesh/octree_builder.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "kernels/parallel.hpp"
#include "mesh/morton.hpp"

namespace surfheat {
namespace {

/// A cell with more triangles is split, unless their centroids coincide.
constexpr std::size_t leaf_capacity = 16;

class OctreeBuilder {
 public:
  explicit OctreeBuilder(const TriangleMesh& mesh)
      : mesh_(mesh), new_vertex_(mesh.points.size(), no_index) {}

  Octree build() && {
    const Bounds bounds = bounds_of(mesh_);
    tree_.centre = bounds.centre();
    std::vector<Vec3> centroids(mesh_.triangles.size());
    parallel_for(mesh_.triangle_count(), [&](Index triangle) {
      centroids[triangle] = triangle_centroid(mesh_.corners(triangle));
    });
    tree_.triangles.reserve(mesh_.triangles.size());
    tree_.leaf_starts.push_back(0);
    add_node(morton_order(centroids, bounds), 0);
    return std::move(tree_);
  }

 private:
  struct Subtree {
    pool::Texel texel;
    Bounds bounds;
  };

  Subtree add_node(std::span<const MortonEntry> entries, int depth) {
    const Index node = count_of(tree_.node_boxes);
    tree_.node_boxes.emplace_back();
    const int layers = pool::place_of(node, 7).z + 1;
    tree_.texels.resize(pool::offset_of({0, 0, layers}), pool::empty);

    const int shift = 3 * (octree_max_depth - 1 - depth);
    const auto octant_of = [&](const MortonEntry& entry) {
      return static_cast<int>(entry.key >> shift & 7U);
    };
    Bounds bounds;
    while (!entries.empty()) {
      const int octant = octant_of(entries.front());
      const std::span cell(entries.begin(),
                           std::ranges::upper_bound(entries, octant, {}, octant_of));
      const bool is_leaf = cell.size() <= leaf_capacity || cell.front().key == cell.back().key;
      const Subtree child = is_leaf ? add_leaf(cell) : add_node(cell, depth + 1);
      tree_.texels[pool::offset_of(pool::place_of(node, octant))] = child.texel;
      bounds.include(child.bounds);
      entries = entries.subspan(cell.size());
    }
    tree_.node_boxes[node] = box_around(bounds);
    return {pool::node_flag | static_cast<pool::Texel>(node), bounds};
  }

  Subtree add_leaf(std::span<const MortonEntry> entries) {
    Bounds bounds;
    for (const MortonEntry& entry : entries) {
      const auto [a, b, c] = mesh_.triangles[entry.item];
      tree_.triangles.push_back({{add_vertex(a), add_vertex(b), add_vertex(c)}, entry.item});
      for (const Vec3& corner : mesh_.corners(entry.item)) {
        bounds.include(corner);
      }
    }
    const auto leaf = static_cast<pool::Texel>(tree_.leaf_boxes.size());
    tree_.leaf_boxes.push_back(box_around(bounds));
    tree_.leaf_starts.push_back(count_of(tree_.triangles));
    return {pool::leaf_flag | leaf, bounds};
  }

  Index add_vertex(Index vertex) {
    if (new_vertex_[vertex] == no_index) {
      new_vertex_[vertex] = static_cast<Index>(tree_.coordinates.size() / 3);
      const Vec3& point = mesh_.points[vertex];
      tree_.coordinates.insert(tree_.coordinates.end(), {point.x, point.y, point.z});
    }
    return new_vertex_[vertex];
  }

  OctreeBox box_around(const Bounds& bounds) const {
    const Vec3 low = bounds.min - tree_.centre;
    const Vec3 high = bounds.max - tree_.centre;
    OctreeBox box{};
    for (int axis = 0; axis < 3; ++axis) {
      box.min[axis] = std::nextafter(static_cast<float>(low[axis]), -HUGE_VALF);
      box.max[axis] = std::nextafter(static_cast<float>(high[axis]), HUGE_VALF);
    }
    return box;
  }

  const TriangleMesh& mesh_;
  std::vector<Index> new_vertex_;
  Octree tree_;
};

}  // namespace

Octree build_octree(const TriangleMesh& mesh) {
  return OctreeBuilder(mesh).build();
}

}  // namespace surfheat
