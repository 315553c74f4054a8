#pragma once

#ifdef __SSE__
#include <xmmintrin.h>
#endif

#include <cstdint>
#include <cstring>

#include "kernels/rays/ray_tree.hpp"

namespace surfheat::rays {

/// A RayTree on a processor.
struct TreeView {
  const Node* nodes;
  const Leaf* leaves;
  const Float3* normals;
};

inline TreeView view_on_host(const RayTree& tree) {
  return {tree.nodes.data(), tree.leaves.data(), tree.normals.data()};
}

struct Ray {
  Float3 origin;
  /// Of length 1.
  Float3 direction;
};

struct Hit {
  /// `no_index` if the ray escapes.
  Index face = no_index;
  float distance = 4;
};

/// `formula(read)` in four lanes, where `read(row)` gives a lane's number of a row of four. A CPU
/// takes all lanes at once, and a GPU thread one after another.
template <class Formula>
SURFHEAT_INLINE SURFHEAT_HOST_DEVICE void in_four_lanes(float* results, const Formula& formula) {
#ifdef __CUDACC__
  for (int k = 0; k < 4; ++k) {
    results[k] = formula([k](const float* row) {
      const float4 all = *reinterpret_cast<const float4*>(row);
      return k == 0 ? all.x : (k == 1 ? all.y : (k == 2 ? all.z : all.w));
    });
  }
#else
  using Lanes = float __attribute__((vector_size(16)));
  const Lanes all = formula([](const float* row) {
    Lanes lanes;
    std::memcpy(&lanes, row, sizeof lanes);
    return lanes;
  });
  std::memcpy(results, &all, sizeof all);
#endif
}

/// One ray's search. What it finds is the same on every processor, and in every tree of the mesh.
class Tracer {
 public:
  SURFHEAT_HOST_DEVICE Tracer(const TreeView& tree, const Ray& ray) : tree_(tree), ray_(ray) {
    const auto [x, y, z] = ray.direction;
    for (int axis = 0; axis < 3; ++axis) {
      const float part = ray.direction[axis];
      inverse_[axis] = 1 / (std::fabs(part) < 1e-20F ? 1e-20F : part);
      offset_[axis] = -ray.origin[axis] * inverse_[axis];
      near_[axis] = inverse_[axis] < 0 ? axis + 3 : axis;
      far_[axis] = 2 * axis + 3 - near_[axis];
    }
    across_ = std::fabs(x) > std::fabs(z) ? Float3{-y, x, 0} : Float3{0, -z, y};
    upward_ = {y * across_.z - z * across_.y, z * across_.x - x * across_.z,
               x * across_.y - y * across_.x};
  }

  SURFHEAT_HOST_DEVICE Hit first_hit() {
    search<false>();
    if (triangle_ == no_index) {
      return {};
    }
    return {face_of(triangle_, inner(tree_.normals[triangle_], ray_.direction) > 0), distance_};
  }

  SURFHEAT_HOST_DEVICE bool escapes() {
    search<true>();
    return triangle_ == no_index;
  }

 private:
  struct alignas(8) Waiting {
    float entry;
    Index child;
  };
  static constexpr Index nothing = INT32_MIN;

  template <class T>
  SURFHEAT_INLINE SURFHEAT_HOST_DEVICE static T lesser(T a, T b) {
#ifdef __CUDACC__
    return fminf(a, b);
#else
    return a < b ? a : b;
#endif
  }

  template <class T>
  SURFHEAT_INLINE SURFHEAT_HOST_DEVICE static T greater(T a, T b) {
#ifdef __CUDACC__
    return fmaxf(a, b);
#else
    return a > b ? a : b;
#endif
  }

  /// The boxes' margin covers either rounding.
  template <class T>
  SURFHEAT_INLINE SURFHEAT_HOST_DEVICE T distance_to(T plane, int axis) const {
#ifdef __CUDACC__
    return fmaf(plane, inverse_[axis], offset_[axis]);
#else
    return plane * inverse_[axis] + offset_[axis];
#endif
  }

  template <bool takes_any>
  SURFHEAT_INLINE SURFHEAT_HOST_DEVICE void search() {
    Waiting waiting[most_waiting + 1];
    int count = 0;
    const auto take_waiting = [&] {
      while (count > 0) {
        if (const Waiting last = waiting[--count]; last.entry <= distance_) {
          return last.child;
        }
      }
      return nothing;
    };
    for (Index next = 0; next != nothing;) {
      // Two loops, so that a warp's threads take their nodes together, and then their leaves.
      while (next >= 0) {
        next = enter(tree_.nodes[next], waiting, count);
        next = next == nothing ? take_waiting() : next;
      }
      if (next != nothing) {
        meet(tree_.leaves[~next]);
        next = takes_any && triangle_ != no_index ? nothing : take_waiting();
      }
    }
  }

  /// Returns the nearest child that the ray meets, and has the others wait.
  SURFHEAT_INLINE SURFHEAT_HOST_DEVICE Index enter(const Node& node, Waiting* waiting,
                                                   int& count) const {
    alignas(16) float entries[4];
    in_four_lanes(entries, [&](const auto& read) {
      const auto to = [&](const int* planes, int axis) {
        return distance_to(read(node.bounds[planes[axis]]), axis);
      };
      const decltype(to(near_, 0)) zero{};
      const auto in = greater(greater(to(near_, 0), to(near_, 1)), greater(to(near_, 2), zero));
      const auto out =
          lesser(lesser(to(far_, 0), to(far_, 1)), lesser(to(far_, 2), zero + distance_));
      return in <= out ? in : zero - 1;
    });
#ifdef __CUDACC__
    const int4 all = *reinterpret_cast<const int4*>(node.children);
    const Index children[4] = {all.x, all.y, all.z, all.w};
    Waiting nearest{HUGE_VALF, nothing};
    for (int k = 0; k < 4; ++k) {
      const Waiting child{entries[k], children[k]};
      if (child.entry >= 0) {
        const bool is_nearer = child.entry < nearest.entry;
        if (nearest.child != nothing) {
          waiting[count++] = is_nearer ? nearest : child;
        }
        nearest = is_nearer ? child : nearest;
      }
    }
    return nearest.child;
#else
    // A loop over the bits has fewer branches for a CPU to guess.
    unsigned met = lanes_from_zero(entries);
    if (met == 0) {
      return nothing;
    }
    int k = __builtin_ctz(met);
    Waiting nearest{entries[k], node.children[k]};
    while ((met &= met - 1) != 0) {
      k = __builtin_ctz(met);
      const Waiting child{entries[k], node.children[k]};
      const bool is_nearer = child.entry < nearest.entry;
      waiting[count++] = is_nearer ? nearest : child;
      nearest = is_nearer ? child : nearest;
    }
    return nearest.child;
#endif
  }

  /// A bit for each lane that is not negative.
  SURFHEAT_INLINE SURFHEAT_HOST_DEVICE static unsigned lanes_from_zero(const float* lanes) {
#if defined(__SSE__) && !defined(__CUDACC__)
    return 15U ^ static_cast<unsigned>(_mm_movemask_ps(_mm_load_ps(lanes)));
#else
    return (lanes[0] >= 0 ? 1U : 0U) | (lanes[1] >= 0 ? 2U : 0U) | (lanes[2] >= 0 ? 4U : 0U) |
           (lanes[3] >= 0 ? 8U : 0U);
#endif
  }

  /// The corners are seen along the ray, where triangles that share one round it alike. So no ray
  /// slips between them, as in Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection",
  /// 2013.
  SURFHEAT_INLINE SURFHEAT_HOST_DEVICE void meet(const Leaf& leaf) {
    alignas(16) float distances[4];
    in_four_lanes(distances, [&](const auto& read) {
      using T = decltype(read(distances));
      const T normal[3] = {read(leaf.normals[0]), read(leaf.normals[1]), read(leaf.normals[2])};
      T u[3];
      T v[3];
      T height{};
      for (int corner = 0; corner < 3; ++corner) {
        const T x = read(leaf.corners[corner][0]) - ray_.origin.x;
        const T y = read(leaf.corners[corner][1]) - ray_.origin.y;
        const T z = read(leaf.corners[corner][2]) - ray_.origin.z;
        u[corner] = x * across_.x + y * across_.y + z * across_.z;
        v[corner] = x * upward_.x + y * upward_.y + z * upward_.z;
        height = x * normal[0] + y * normal[1] + z * normal[2];
      }
      const T a = u[1] * v[2] - v[1] * u[2];
      const T b = u[2] * v[0] - v[2] * u[0];
      const T c = u[0] * v[1] - v[0] * u[1];
      const auto [x, y, z] = ray_.direction;
      const T distance = height / (x * normal[0] + y * normal[1] + z * normal[2]);
      // Inside, no two signs differ. All three are zero if the triangle is seen edge on.
      const auto is_inside = (lesser(a, lesser(b, c)) < 0) != (greater(a, greater(b, c)) > 0);
      return (is_inside & (distance > 0) & (distance <= distance_)) ? distance : T{} - 1;
    });
    if (lanes_from_zero(distances) == 0) {
      return;
    }
    for (int k = 0; k < 4; ++k) {
      if (distances[k] > 0 && (distances[k] < distance_ ||
                               (distances[k] == distance_ && leaf.triangles[k] < triangle_))) {
        distance_ = distances[k];
        triangle_ = leaf.triangles[k];
      }
    }
  }

  const TreeView& tree_;
  Ray ray_;
  float inverse_[3];
  float offset_[3];
  /// The rows of a node's bounds that the ray enters and leaves by.
  int near_[3];
  int far_[3];
  /// At right angles to the ray.
  Float3 across_;
  Float3 upward_;
  Index triangle_ = no_index;
  float distance_ = Hit().distance;
};

}  // namespace surfheat::rays
