#pragma once

#include <cfloat>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "core/host_device.hpp"
#include "core/index.hpp"
#include "core/mirrored.hpp"
#include "core/vec3.hpp"

namespace surfheat {

/// The indirection pool, after Lefebvre, Hornus and Neyret, "Octree Textures on the GPU", 2005: a
/// 3D texture with a 2 x 2 x 2 grid of texels for each node, the root's first.
namespace pool {

/// Two bits of kind, and 30 bits that hold a child grid's place or a leaf's index.
using Texel = std::uint32_t;

inline constexpr Texel empty = 0;
inline constexpr Texel node_flag = 1U << 30U;
inline constexpr Texel leaf_flag = 1U << 31U;
inline constexpr Texel payload_mask = node_flag - 1;

/// The pool has 64 x 64 grids in each pair of layers, so a node's index is also its place, packed.
inline constexpr int grids_across = 64;
inline constexpr int texels_across = 2 * grids_across;

struct Place {
  int x;
  int y;
  int z;
};

/// Bits 0, 1 and 2 of `octant` choose the upper half along x, y and z.
SURFHEAT_HOST_DEVICE inline Place place_of(Index node, int octant) {
  return {2 * (node % grids_across) + (octant & 1),
          2 * (node / grids_across % grids_across) + (octant >> 1 & 1),
          2 * (node / (grids_across * grids_across)) + (octant >> 2)};
}

SURFHEAT_HOST_DEVICE inline std::size_t offset_of(const Place& place) {
  return (static_cast<std::size_t>(place.z) * texels_across + place.y) * texels_across + place.x;
}

}  // namespace pool

/// Cells are halved at most this often: three times 21 bits fit a 64-bit key.
inline constexpr int octree_max_depth = 21;

/// Holds all the triangles under a node or in a leaf. It is relative to the tree's centre, and
/// rounded outward.
struct OctreeBox {
  float min[3];
  float max[3];
};

/// One 16-byte texel.
struct OctreeTriangle {
  Index vertices[3];
  /// Its index in the mesh that the tree was built on.
  Index id;
};

/// A triangle belongs to the one leaf that holds its centroid, and may reach out of that cell. So
/// searches are steered by the boxes, not by the cells.
struct Octree {
  /// In whole layers of `texels_across` squared, with x fastest.
  Mirrored<pool::Texel> texels;
  Vec3 centre;
  Mirrored<OctreeBox> node_boxes;
  Mirrored<OctreeBox> leaf_boxes;
  /// Leaf l holds the triangles from `leaf_starts[l]` up to `leaf_starts[l + 1]`.
  Mirrored<Index> leaf_starts;
  /// In depth-first order.
  Mirrored<OctreeTriangle> triangles;
  /// x, y and z of each vertex.
  Mirrored<double> coordinates;
};

/// A point on a mesh, as a search finds it.
struct SurfacePoint {
  Index triangle = no_index;
  /// Barycentric: x, y and z weigh the triangle's three corners.
  Vec3 weights;
  /// From the query.
  double distance = 0;
};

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

/// A float just above `value`, by more than the rounding of the double arithmetic that gave it.
SURFHEAT_HOST_DEVICE inline float float_above(double value) {
  const double held = value < -FLT_MAX ? -FLT_MAX : value;
  return static_cast<float>(held + (FLT_EPSILON * std::fabs(held) + FLT_MIN));
}

SURFHEAT_HOST_DEVICE inline float float_below(double value) {
  return -float_above(-value);
}

}  // namespace surfheat
