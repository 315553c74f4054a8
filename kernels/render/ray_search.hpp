#pragma once

#include <cmath>

#include "kernels/render/bundle.hpp"
#include "kernels/render/renderer.hpp"

namespace surfheat::rendering {

/// Finds the first hit of each ray of a bundle, by one depth-first search of the pool. It enters
/// the nearest child first, and skips every box behind all the hits so far. What a ray hits does
/// not depend on the bundle that it travels in.
template <class View>
class RaySearch {
 public:
  /// `footprints` only save time, and may be null.
  SURFHEAT_HOST_DEVICE RaySearch(const View& tree, const RayGrid& grid, const Footprint* footprints,
                                 const BundleHits& hits)
      : tree_(tree),
        grid_(grid),
        footprints_(footprints),
        hits_(hits),
        misses_(hits.bundle.side * hits.bundle.side) {}

  SURFHEAT_HOST_DEVICE void run() {
    for (int ray = 0; ray < misses_; ++ray) {
      hits_.depths[ray] = HUGE_VAL;
      hits_.places[ray] = no_index;
    }
    const Beam beam(tree_, grid_, hits_.bundle);
    // Each level leaves at most seven siblings waiting.
    Pending pending[7 * octree_max_depth + 8];
    pending[0] = {-HUGE_VALF, pool::node_flag};
    for (int count = 1; count > 0;) {
      // Two loops, so that a warp's threads take their nodes together, and then their leaves.
      Index leaf = no_index;
      while (leaf == no_index && count > 0) {
        const Pending next = pending[--count];
        const auto index = static_cast<Index>(next.texel & pool::payload_mask);
        if (next.entry <= deepest_) {
          if ((next.texel & pool::leaf_flag) != 0) {
            leaf = index;
          } else {
            count += list_children(index, beam, pending + count);
          }
        }
      }
      if (leaf != no_index) {
        search_leaf(leaf);
      }
    }
  }

 private:
  struct Pending {
    float entry;
    pool::Texel texel;
  };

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

  /// From `place` on, the first triangle that may be hit, or `end`.
  SURFHEAT_HOST_DEVICE Index next_in_sight(Index place, Index end) const {
    while (footprints_ != nullptr && place < end &&
           !Footprint(footprints_[place]).overlaps(hits_.bundle)) {
      ++place;
    }
    return place;
  }

  SURFHEAT_HOST_DEVICE void search_leaf(Index leaf) {
    bool changed = false;
    const Index end = tree_.leaf_starts[leaf + 1];
    for (Index place = next_in_sight(tree_.leaf_starts[leaf], end); place < end;
         place = next_in_sight(place + 1, end)) {
      changed = meet(place) || changed;
    }
    if (changed && misses_ == 0) {
      double deepest = -HUGE_VAL;
      for (int ray = 0; ray < hits_.bundle.side * hits_.bundle.side; ++ray) {
        deepest = greater(deepest, hits_.depths[ray]);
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
    const double side = hits_.bundle.side;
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
    const Span columns = span_of(seen.a.x, seen.b.x, seen.c.x, hits_.bundle.x);
    const Span rows = span_of(seen.a.y, seen.b.y, seen.c.y, hits_.bundle.y);
    bool changed = false;
    for (int y = rows.first; y < rows.end; ++y) {
      for (int x = columns.first; x < columns.end; ++x) {
        if (hits_.depth(x, y) < nearest) {
          continue;
        }
        const Vec3 areas = seen.areas_at(x, y);
        const double least = lesser(areas.x, lesser(areas.y, areas.z));
        const double most = greater(areas.x, greater(areas.y, areas.z));
        // Inside, no two signs differ. All three are zero if the triangle is seen edge on.
        if ((least < 0) != (most > 0)) {
          const double depth = greater(dot(areas, depths) / (areas.x + areas.y + areas.z), nearest);
          changed = offer(hits_.slot(x, y), depth, place, triangle.id) || changed;
        }
      }
    }
    return changed;
  }

  SURFHEAT_HOST_DEVICE bool offer(int ray, double depth, Index place, Index id) {
    const bool is_first =
        depth < hits_.depths[ray] || (depth == hits_.depths[ray] && depth < HUGE_VAL &&
                                      id < tree_.triangles[hits_.places[ray]].id);
    if (!is_first || depth < grid_.start) {
      return false;
    }
    misses_ -= hits_.places[ray] == no_index ? 1 : 0;
    hits_.depths[ray] = depth;
    hits_.places[ray] = place;
    return true;
  }

  const View& tree_;
  const RayGrid& grid_;
  const Footprint* footprints_;
  BundleHits hits_;
  int misses_;
  /// Of the hits so far. Infinite while any ray has none.
  double deepest_ = HUGE_VAL;
};

template <class View>
struct FindFirstHits {
  View tree;
  const Ray* rays;
  RayHit* hits;

  SURFHEAT_HOST_DEVICE void operator()(Index i) const {
    const RayGrid grid = grid_along(rays[i].origin, rays[i].direction, tree.centre);
    double depth = 0;
    Index place = no_index;
    RaySearch<View>(tree, grid, nullptr, {{}, &depth, &place}).run();
    RayHit hit;
    if (place != no_index) {
      const OctreeTriangle triangle = tree.triangles[place];
      hit = {triangle.id, project(tree, grid, triangle.vertices).weights_at(0, 0),
             depth - grid.start};
    }
    hits[i] = hit;
  }
};

}  // namespace surfheat::rendering
