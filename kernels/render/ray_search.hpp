#pragma once

#include <cmath>

#include "kernels/octree_view.hpp"
#include "kernels/render/ray_grid.hpp"
#include "kernels/render/renderer.hpp"

namespace surfheat::render {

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

/// The first hit of each ray of a bundle up to `MaxSide` wide, by one depth-first search of the
/// pool. It enters the nearest child first, and skips every box behind all the hits so far. What a
/// ray hits does not depend on the bundle that it travels in.
template <class View, int MaxSide>
class RaySearch {
 public:
  SURFHEAT_HOST_DEVICE RaySearch(const View& tree, const RayGrid& grid, const Bundle& bundle)
      : tree_(tree), grid_(grid), bundle_(bundle), misses_(bundle.side * bundle.side) {
    for (int ray = 0; ray < misses_; ++ray) {
      depths_[ray] = HUGE_VAL;
      places_[ray] = no_index;
    }
    search();
  }

  /// Where the triangle that the grid's ray (x, y) hits lies in the tree's list, or `no_index`.
  SURFHEAT_HOST_DEVICE Index place(int x, int y) const { return places_[slot(x, y)]; }
  SURFHEAT_HOST_DEVICE double depth(int x, int y) const { return depths_[slot(x, y)]; }

 private:
  struct Pending {
    float entry;
    pool::Texel texel;
  };

  SURFHEAT_HOST_DEVICE int slot(int x, int y) const {
    return (y - bundle_.y) * bundle_.side + (x - bundle_.x);
  }

  SURFHEAT_HOST_DEVICE void search() {
    const Beam beam(tree_, grid_, bundle_);
    // Each level leaves at most seven siblings waiting.
    Pending pending[7 * octree_max_depth + 8];
    pending[0] = {-HUGE_VALF, pool::node_flag};
    for (int count = 1; count > 0;) {
      const Pending next = pending[--count];
      if (next.entry > deepest_) {
        continue;
      }
      const auto index = static_cast<Index>(next.texel & pool::payload_mask);
      if ((next.texel & pool::leaf_flag) != 0) {
        search_leaf(index);
      } else {
        count += list_children(index, beam, pending + count);
      }
    }
  }

  /// Those that the beam meets, with the nearest last. Returns their number.
  SURFHEAT_HOST_DEVICE int list_children(Index node, const Beam& beam, Pending* list) const {
    // All at once, so that a GPU waits for the eight fetches together.
    pool::Texel texels[8];
    for (int octant = 0; octant < 8; ++octant) {
      texels[octant] = tree_.texels[pool::place_of(node, octant)];
    }
    int count = 0;
    for (const pool::Texel texel : texels) {
      const float entry = texel == pool::empty ? HUGE_VALF : beam.entry(tree_.box_of(texel));
      if (entry < HUGE_VALF) {
        int at = count++;
        for (; at > 0 && list[at - 1].entry < entry; --at) {
          list[at] = list[at - 1];
        }
        list[at] = {entry, texel};
      }
    }
    return count;
  }

  SURFHEAT_HOST_DEVICE void search_leaf(Index leaf) {
    bool changed = false;
    const Index end = tree_.leaf_starts[leaf + 1];
    for (Index place = tree_.leaf_starts[leaf]; place < end; ++place) {
      changed = meet(place) || changed;
    }
    if (changed && misses_ == 0) {
      double deepest = -HUGE_VAL;
      for (int ray = 0; ray < bundle_.side * bundle_.side; ++ray) {
        deepest = greater(deepest, depths_[ray]);
      }
      deepest_ = deepest;
    }
  }

  /// The rays from `first` up to `end` along one axis of the grid.
  struct Span {
    int first;
    int end;
  };

  /// The bundle's rays between the least and the greatest of a, b and c.
  SURFHEAT_HOST_DEVICE Span span_of(double a, double b, double c, int first) const {
    const double side = bundle_.side;
    const double low = lesser(greater(lesser(a, lesser(b, c)) - first, 0.0), side);
    const double high = greater(lesser(greater(a, greater(b, c)) - first + 1, side), 0.0);
    const auto below = static_cast<int>(low);
    return {first + below + (below < low ? 1 : 0), first + static_cast<int>(high)};
  }

  /// Returns whether the triangle became any ray's first hit.
  SURFHEAT_HOST_DEVICE bool meet(Index place) {
    const OctreeTriangle triangle = tree_.triangles[place];
    const ProjectedTriangle seen = project(tree_, grid_, triangle.vertices);
    const Vec3 depths{seen.a.z, seen.b.z, seen.c.z};
    const double nearest = lesser(depths.x, lesser(depths.y, depths.z));
    if (nearest > deepest_) {
      return false;
    }
    const Span columns = span_of(seen.a.x, seen.b.x, seen.c.x, bundle_.x);
    if (columns.first >= columns.end) {
      return false;
    }
    const Span rows = span_of(seen.a.y, seen.b.y, seen.c.y, bundle_.y);
    bool changed = false;
    for (int y = rows.first; y < rows.end; ++y) {
      for (int x = columns.first; x < columns.end; ++x) {
        if (depths_[slot(x, y)] < nearest) {
          continue;
        }
        const Vec3 areas = seen.areas_at(x, y);
        const double least = lesser(areas.x, lesser(areas.y, areas.z));
        const double most = greater(areas.x, greater(areas.y, areas.z));
        // Inside, no two signs differ. All three are zero if the triangle is seen edge on.
        if ((least < 0) != (most > 0)) {
          const double depth = greater(dot(areas, depths) / (areas.x + areas.y + areas.z), nearest);
          changed = offer(slot(x, y), depth, place, triangle.id) || changed;
        }
      }
    }
    return changed;
  }

  SURFHEAT_HOST_DEVICE bool offer(int ray, double depth, Index place, Index id) {
    const bool is_first = depth < depths_[ray] || (depth == depths_[ray] && depth < HUGE_VAL &&
                                                   id < tree_.triangles[places_[ray]].id);
    if (!is_first || depth < grid_.start) {
      return false;
    }
    misses_ -= places_[ray] == no_index ? 1 : 0;
    depths_[ray] = depth;
    places_[ray] = place;
    return true;
  }

  const View& tree_;
  const RayGrid& grid_;
  Bundle bundle_;
  int misses_;
  /// Of the hits so far. Infinite while any ray has none.
  double deepest_ = HUGE_VAL;
  double depths_[MaxSide * MaxSide];
  Index places_[MaxSide * MaxSide];
};

template <class View>
struct FindFirstHits {
  View tree;
  const Ray* rays;
  RayHit* hits;

  SURFHEAT_HOST_DEVICE void operator()(Index i) const {
    const RayGrid grid = grid_along(rays[i].origin, rays[i].direction, tree.centre);
    const RaySearch<View, 1> search(tree, grid, {});
    RayHit hit;
    if (search.place(0, 0) != no_index) {
      const OctreeTriangle triangle = tree.triangles[search.place(0, 0)];
      hit = {triangle.id, project(tree, grid, triangle.vertices).weights_at(0, 0),
             search.depth(0, 0) - grid.start};
    }
    hits[i] = hit;
  }
};

}  // namespace surfheat::render
