#pragma once

#include <cmath>
#include <cstring>

#include "kernels/nearest_on_triangle.hpp"
#include "kernels/octree.hpp"

namespace surfheat {

/// A depth-first search of the pool that enters the nearest child first, and skips every box that
/// is farther than the best triangle so far. Boxes are judged in float32, always in their favour,
/// and triangles in float64, so the answer is that of a float64 search. The mesh's size must be
/// within float32's range.
template <class View>
class NearestPointSearch {
 public:
  SURFHEAT_HOST_DEVICE NearestPointSearch(const View& tree, const Vec3& query)
      : tree_(tree), query_(query) {
    for (int axis = 0; axis < 3; ++axis) {
      around_query_.min[axis] = float_below(query[axis] - tree.centre[axis]);
      around_query_.max[axis] = float_above(query[axis] - tree.centre[axis]);
    }
  }

  SURFHEAT_HOST_DEVICE SurfacePoint run(double max_distance) {
    const SurfacePoint none{no_index, {}, HUGE_VAL};
    if (!std::isfinite(squared_norm(query_))) {
      return none;
    }
    // A little more, so that a point at just that distance is found.
    narrow_to(max_distance * max_distance * (1 + 4 * DBL_EPSILON) + DBL_MIN);
    Visit path[octree_max_depth];
    path[0] = visit(0);
    int depth = 0;
    // With this loop inside the other, the threads of a warp search their leaves together.
    for (Index leaf = next_leaf(path, depth); leaf != no_index; leaf = next_leaf(path, depth)) {
      search_leaf(leaf);
    }
    best_.distance = std::sqrt(best_squared_distance_);
    return best_.triangle != no_index && best_.distance <= max_distance ? best_ : none;
  }

 private:
  /// All that the search keeps for a level, so that its stack is short.
  struct Visit {
    Index node;
    /// Four bits for each child that waits, the nearest lowest: 8 plus its octant.
    std::uint32_t waiting;
  };

  /// Orders as the squared distance does, since it is the float's bits. The lowest three are clear.
  SURFHEAT_HOST_DEVICE static std::int32_t key_of(float squared_distance) {
    std::int32_t bits = 0;
    memcpy(&bits, &squared_distance, sizeof bits);
    return bits & ~7;
  }

  SURFHEAT_HOST_DEVICE void narrow_to(double squared_distance) {
    best_squared_distance_ = squared_distance;
    // A box's squared distance takes five roundings, of half an epsilon each.
    farthest_key_ = key_of(float_above(squared_distance * (1 + 4.0 * FLT_EPSILON)));
  }

  SURFHEAT_HOST_DEVICE std::int32_t key_of_box(pool::Texel texel) const {
    const OctreeBox& box = tree_.box_of(texel);
    float sum = 0;
    for (int axis = 0; axis < 3; ++axis) {
      sum += squared_gap(box.min[axis] - around_query_.max[axis],
                         around_query_.min[axis] - box.max[axis]);
    }
    return key_of(sum);
  }

  /// From how far a point is below an interval, and how far above.
  template <class Real>
  SURFHEAT_HOST_DEVICE static Real squared_gap(Real below, Real above) {
    const Real most = below > above ? below : above;
    // A comparison with zero would become a branch, which a CPU cannot predict here.
    const Real gap = (most + std::fabs(most)) / 2;
    return gap * gap;
  }

  SURFHEAT_HOST_DEVICE Visit visit(Index node) const {
    std::int32_t keys[8];
    for (int octant = 0; octant < 8; ++octant) {
      const pool::Texel texel = tree_.texels[pool::place_of(node, octant)];
      keys[octant] = texel == pool::empty ? INT32_MAX : key_of_box(texel) | octant;
    }
    std::uint32_t waiting = 0;
    for (int octant = 0; octant < 8; ++octant) {
      int nearer = 0;
      for (const std::int32_t other : keys) {
        nearer += other < keys[octant] ? 1 : 0;
      }
      waiting |= ((keys[octant] & ~7) <= farthest_key_ ? 8U + octant : 0U) << 4 * nearer;
    }
    return {node, waiting};
  }

  /// Walks on to a leaf that may hold a nearer point, or else gives `no_index`.
  SURFHEAT_HOST_DEVICE Index next_leaf(Visit* path, int& depth) const {
    while (depth >= 0) {
      Visit& level = path[depth];
      const auto octant = static_cast<int>(level.waiting & 7U);
      const pool::Texel texel =
          level.waiting == 0 ? pool::empty : tree_.texels[pool::place_of(level.node, octant)];
      if (texel == pool::empty || key_of_box(texel) > farthest_key_) {
        --depth;  // The children that still wait are farther yet.
        continue;
      }
      level.waiting >>= 4U;
      const auto index = static_cast<Index>(texel & pool::payload_mask);
      if ((texel & pool::leaf_flag) != 0) {
        return index;
      }
      path[++depth] = visit(index);
    }
    return no_index;
  }

  /// From the origin to the box around three points.
  SURFHEAT_HOST_DEVICE static double squared_distance_to_box(const Vec3& a, const Vec3& b,
                                                             const Vec3& c) {
    const auto along = [](double p, double q, double r) {
      const double low = p < q ? p : q;
      const double high = p > q ? p : q;
      return squared_gap(low < r ? low : r, -(high > r ? high : r));
    };
    return along(a.x, b.x, c.x) + along(a.y, b.y, c.y) + along(a.z, b.z, c.z);
  }

  SURFHEAT_HOST_DEVICE void search_leaf(Index leaf) {
    const Index end = tree_.leaf_starts[leaf + 1];
    for (Index i = tree_.leaf_starts[leaf]; i < end; ++i) {
      const OctreeTriangle triangle = tree_.triangles[i];
      const Vec3 a = tree_.point(triangle.vertices[0]) - query_;
      const Vec3 b = tree_.point(triangle.vertices[1]) - query_;
      const Vec3 c = tree_.point(triangle.vertices[2]) - query_;
      if (squared_distance_to_box(a, b, c) >= best_squared_distance_) {
        continue;
      }
      const TrianglePoint point = nearest_on_triangle(a, b, c);
      if (point.squared_distance < best_squared_distance_) {
        narrow_to(point.squared_distance);
        best_ = {triangle.id, point.weights};
      }
    }
  }

  const View& tree_;
  Vec3 query_;
  OctreeBox around_query_{};
  SurfacePoint best_;
  double best_squared_distance_ = 0;
  /// A box with a greater key holds nothing nearer than the best.
  std::int32_t farthest_key_ = 0;
};

template <class View>
struct FindNearestPoints {
  View tree;
  const Vec3* queries;
  double max_distance;
  SurfacePoint* found;

  SURFHEAT_HOST_DEVICE void operator()(Index i) const {
    found[i] = NearestPointSearch<View>(tree, queries[i]).run(max_distance);
  }
};

}  // namespace surfheat
