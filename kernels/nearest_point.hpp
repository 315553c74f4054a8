#pragma once

#include <cmath>

#include "kernels/nearest_on_triangle.hpp"
#include "kernels/octree_view.hpp"

namespace surfheat {

/// A depth-first search of the pool that enters the nearest child first, and skips every box that
/// is farther than the best triangle so far.
template <class View>
class NearestPointSearch {
 public:
  SURFHEAT_HOST_DEVICE NearestPointSearch(const View& tree, const Vec3& query, double max_distance)
      : tree_(tree),
        query_(query),
        best_squared_distance_(max_distance * max_distance * (1 + 1e-15) + 1e-300) {}

  SURFHEAT_HOST_DEVICE SurfacePoint run() {
    push_children(0);
    while (pending_count_ > 0) {
      const Pending next = pending_[--pending_count_];
      if (next.squared_distance >= best_squared_distance_) {
        continue;
      }
      const auto index = static_cast<Index>(next.texel & pool::payload_mask);
      if ((next.texel & pool::leaf_flag) != 0) {
        search_leaf(index);
      } else {
        push_children(index);
      }
    }
    best_.distance = best_.triangle == no_index ? HUGE_VAL : std::sqrt(best_squared_distance_);
    return best_;
  }

 private:
  struct Pending {
    double squared_distance;
    pool::Texel texel;
  };

  SURFHEAT_HOST_DEVICE double squared_distance_to(pool::Texel texel) const {
    const OctreeBox& box = tree_.box_of(texel);
    const Vec3 point = query_ - tree_.centre;
    double sum = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double below = box.min[axis] - point[axis];
      const double above = point[axis] - box.max[axis];
      const double gap = below > above ? below : above;
      sum += gap > 0 ? gap * gap : 0;
    }
    return sum;
  }

  /// Leaves the nearest child on top.
  SURFHEAT_HOST_DEVICE void push_children(Index node) {
    const int first = pending_count_;
    for (int octant = 0; octant < 8; ++octant) {
      const pool::Texel texel = tree_.texels[pool::place_of(node, octant)];
      if (texel == pool::empty) {
        continue;
      }
      const Pending child{squared_distance_to(texel), texel};
      int slot = pending_count_++;
      for (; slot > first && pending_[slot - 1].squared_distance < child.squared_distance; --slot) {
        pending_[slot] = pending_[slot - 1];
      }
      pending_[slot] = child;
    }
  }

  SURFHEAT_HOST_DEVICE Vec3 from_query(Index vertex) const { return tree_.point(vertex) - query_; }

  SURFHEAT_HOST_DEVICE void search_leaf(Index leaf) {
    for (Index i = tree_.leaf_starts[leaf]; i < tree_.leaf_starts[leaf + 1]; ++i) {
      const OctreeTriangle triangle = tree_.triangles[i];
      const TrianglePoint point =
          nearest_on_triangle(from_query(triangle.vertices[0]), from_query(triangle.vertices[1]),
                              from_query(triangle.vertices[2]));
      if (point.squared_distance < best_squared_distance_) {
        best_squared_distance_ = point.squared_distance;
        best_ = {triangle.id, point.weights};
      }
    }
  }

  const View& tree_;
  Vec3 query_;
  SurfacePoint best_;
  double best_squared_distance_;
  /// Each level leaves at most seven siblings waiting.
  Pending pending_[7 * octree_max_depth + 8];
  int pending_count_ = 0;
};

template <class View>
struct FindNearestPoints {
  View tree;
  const Vec3* queries;
  double max_distance;
  SurfacePoint* found;

  SURFHEAT_HOST_DEVICE void operator()(Index i) const {
    found[i] = NearestPointSearch<View>(tree, queries[i], max_distance).run();
  }
};

}  // namespace surfheat
