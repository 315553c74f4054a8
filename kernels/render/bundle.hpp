#pragma once

#include <cmath>

#include "kernels/octree.hpp"
#include "kernels/render/ray_grid.hpp"

namespace surfheat::rendering {

template <class Real>
SURFHEAT_HOST_DEVICE Real lesser(Real a, Real b) {
  return a < b ? a : b;
}
template <class Real>
SURFHEAT_HOST_DEVICE Real greater(Real a, Real b) {
  return a > b ? a : b;
}

/// The square of `side` by `side` rays of a RayGrid that starts at ray (x, y).
struct Bundle {
  int x = 0;
  int y = 0;
  int side = 1;
};

/// Tests boxes against a whole bundle: its middle ray, against boxes grown by its width.
class Beam {
 public:
  template <class View>
  SURFHEAT_HOST_DEVICE Beam(const View& tree, const RayGrid& grid, const Bundle& bundle)
      : start_(static_cast<float>(grid.start)) {
    const double spacing = 1 / grid.rays_per_length;
    const double half = (bundle.side - 1) / 2.0;
    const Vec3 middle = grid.origin - tree.centre +
                        spacing * ((bundle.x + half) * grid.across + (bundle.y + half) * grid.down);
    const OctreeBox& root = tree.node_boxes[0];
    // Several times what float32 can lose below, so that no box is missed by rounding.
    const double slack = 1e-6 * (norm(middle) + norm({root.max[0], root.max[1], root.max[2]}));
    for (int axis = 0; axis < 3; ++axis) {
      const double growth =
          slack + half * spacing * (std::abs(grid.across[axis]) + std::abs(grid.down[axis]));
      above_[axis] = static_cast<float>(middle[axis] + growth);
      below_[axis] = static_cast<float>(middle[axis] - growth);
      // Finite even along a face of the box, where infinity would bring NaN.
      const double slope = grid.rays_per_length / grid.forward[axis];
      depth_per_length_[axis] = static_cast<float>(greater(-1e30, lesser(slope, 1e30)));
    }
  }

  /// No ray enters the box at a smaller depth. Infinite if all of them miss it.
  SURFHEAT_HOST_DEVICE float entry(const OctreeBox& box) const {
    float enter = start_;
    float leave = HUGE_VALF;
    for (int axis = 0; axis < 3; ++axis) {
      const float at_min = (box.min[axis] - above_[axis]) * depth_per_length_[axis];
      const float at_max = (box.max[axis] - below_[axis]) * depth_per_length_[axis];
      enter = greater(enter, lesser(at_min, at_max));
      leave = lesser(leave, greater(at_min, at_max));
    }
    return enter <= leave ? enter : HUGE_VALF;
  }

 private:
  float start_;
  float above_[3]{};
  float below_[3]{};
  float depth_per_length_[3]{};
};

/// A triangle's bounds in a RayGrid's frame. Rounding takes none past a ray, since those lie at
/// whole numbers.
struct alignas(16) Footprint {
  float left;
  float right;
  float top;
  float bottom;

  SURFHEAT_HOST_DEVICE bool overlaps(const Bundle& bundle) const {
    const float beside = greater(left - static_cast<float>(bundle.x + bundle.side - 1),
                                 static_cast<float>(bundle.x) - right);
    const float apart = greater(top - static_cast<float>(bundle.y + bundle.side - 1),
                                static_cast<float>(bundle.y) - bottom);
    return greater(beside, apart) <= 0;
  }
};

/// For each place in the tree's list of triangles.
template <class View>
struct FindFootprints {
  View tree;
  RayGrid grid;
  Footprint* footprints;

  SURFHEAT_HOST_DEVICE void operator()(Index place) const {
    const OctreeTriangle triangle = tree.triangles[place];
    const auto [a, b, c] = project(tree, grid, triangle.vertices);
    footprints[place] = {static_cast<float>(lesser(a.x, lesser(b.x, c.x))),
                         static_cast<float>(greater(a.x, greater(b.x, c.x))),
                         static_cast<float>(lesser(a.y, lesser(b.y, c.y))),
                         static_cast<float>(greater(a.y, greater(b.y, c.y)))};
  }
};

/// The first hit of each ray of a bundle, row after row. The arrays lie outside, so that a GPU can
/// keep whatever holds this in registers.
struct BundleHits {
  Bundle bundle;
  double* depths;
  /// Of the triangles in the tree's list, or `no_index`.
  Index* places;

  /// For the grid's ray (x, y).
  SURFHEAT_HOST_DEVICE double& depth(int x, int y) const { return depths[slot(x, y)]; }
  SURFHEAT_HOST_DEVICE Index& place(int x, int y) const { return places[slot(x, y)]; }
  SURFHEAT_HOST_DEVICE int slot(int x, int y) const {
    return (y - bundle.y) * bundle.side + (x - bundle.x);
  }
};

}  // namespace surfheat::rendering
