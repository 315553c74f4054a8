#include "mesh/octree_builder.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "kernels/parallel.hpp"
#include "mesh/flags.hpp"
#include "mesh/morton.hpp"

namespace surfheat {
namespace {

/// A cell with more triangles is split, unless their centroids coincide.
constexpr std::size_t leaf_capacity = 16;

Bounds bounds_of(const std::array<Vec3, 3>& corners) {
  Bounds bounds{corners[0], corners[0]};
  bounds.include(corners[1]);
  bounds.include(corners[2]);
  return bounds;
}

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
  Flags is_near(runs.size());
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

class OctreeBuilder {
 public:
  explicit OctreeBuilder(const TriangleMesh& mesh)
      : mesh_(mesh), new_vertex_(mesh.points.size(), no_index) {}

  Octree build(const std::vector<Index>& triangles) && {
    const Bounds bounds = bounds_over(
        count_of(triangles), [&](Index i) { return bounds_of(mesh_.corners(triangles[i])); });
    tree_.centre = bounds.centre();
    std::vector<Vec3> centroids(triangles.size());
    parallel_for(triangles.size(), [&](std::size_t i) {
      centroids[i] = triangle_centroid(mesh_.corners(triangles[i]));
    });
    RawVector<MortonEntry> entries = morton_order(centroids, bounds);
    parallel_for(entries.size(),
                 [&](std::size_t i) { entries[i].item = triangles[entries[i].item]; });
    tree_.triangles.reserve(triangles.size());
    tree_.leaf_starts.push_back(0);
    add_node(entries, 0);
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
      bounds.include(bounds_of(mesh_.corners(entry.item)));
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
  return OctreeBuilder(mesh).build(all_indices(mesh.triangle_count()));
}

Octree build_octree_near(const TriangleMesh& mesh, const std::vector<Vec3>& queries) {
  // Each query looks at every run, so for very many the whole tree is quicker.
  constexpr std::size_t many_queries = 1000;
  return queries.size() > many_queries ? build_octree(mesh)
                                       : OctreeBuilder(mesh).build(triangles_near(mesh, queries));
}

}  // namespace surfheat
