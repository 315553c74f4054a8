#pragma once

#include "kernels/octree.hpp"

namespace surfheat {

/// An Octree where a processor can read it: through textures on the GPU, pointers on the CPU.
/// `Pool` is indexed by a pool::Place.
template <class Pool, class Triangles, class Coordinates>
struct OctreeView {
  Pool texels;
  Triangles triangles;
  Coordinates coordinates;
  Vec3 centre;
  const OctreeBox* node_boxes;
  const OctreeBox* leaf_boxes;
  const Index* leaf_starts;

  /// Of the node or the leaf that a texel leads to.
  SURFHEAT_HOST_DEVICE const OctreeBox& box_of(pool::Texel texel) const {
    return ((texel & pool::leaf_flag) != 0 ? leaf_boxes : node_boxes)[texel & pool::payload_mask];
  }

  SURFHEAT_HOST_DEVICE Vec3 point(Index vertex) const {
    const Index first = 3 * vertex;
    return {coordinates[first], coordinates[first + 1], coordinates[first + 2]};
  }
};

}  // namespace surfheat
