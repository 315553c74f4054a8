#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/buckets.hpp"
#include "mesh/mask/selection.hpp"
#include "mesh/mesh_view.hpp"

namespace surfheat {

/// Where a vertex of `mesh_voxels` stands: on the face between an inside voxel and an outside one,
/// or at a hub.
struct Site {
  /// In half voxels.
  std::array<int, 3> halves{};
  /// The axis that the face lies across.
  std::uint8_t axis = 0;
  /// 1 or -1: the step along `axis` that leads outside. A hub has 0.
  std::int8_t outward = 0;

  SURFHEAT_HOST_DEVICE bool is_hub() const { return outward == 0; }
  SURFHEAT_HOST_DEVICE Vec3 point() const {
    return {0.5 * halves[0], 0.5 * halves[1], 0.5 * halves[2]};
  }

  /// For a face only.
  SURFHEAT_HOST_DEVICE std::array<int, 3> voxel_inside() const {
    std::array<int, 3> centre = halves;
    centre[axis] -= outward;
    return {centre[0] / 2, centre[1] / 2, centre[2] / 2};
  }
};

/// The triangles around each vertex, in their order, as the edges that face it: {a, b} stands for
/// the triangle {vertex, a, b}.
using Fans = Buckets<Edge>;

/// A Staircase in a processor's memory.
struct StaircaseView {
  /// In voxels, along each axis. Under one, so that rounding to float32 cannot take it past that.
  static constexpr double longest_move = 0.95;

  /// The point nearest to `wanted` that the vertex may move to.
  SURFHEAT_HOST_DEVICE Vec3 within_reach(Index vertex, const Vec3& wanted) const {
    const Vec3 start = sites[vertex].point();
    const Vec3 move = wanted - start;
    const auto limited = [](double part) {
      return std::min(std::max(part, -longest_move), +longest_move);
    };
    return start + Vec3{limited(move.x), limited(move.y), limited(move.z)};
  }

  /// Whether the vertex is on a rim in a plane of the image's border across `axis`.
  SURFHEAT_HOST_DEVICE bool is_pinned(Index vertex, int axis) const {
    const int place = sites[vertex].halves[axis];
    const auto [low, high] = at_image_border[axis];
    if (!(low && place == 0) && !(high && place == 2 * (grid.size[axis] - 1))) {
      return false;
    }
    // In a closed fan each neighbour is once the start and once the end of an edge.
    Index unpaired = 0;
    for (const auto& [a, b] : fans[vertex]) {
      unpaired ^= a ^ b;
    }
    return unpaired != 0;
  }

  /// Whether the vertex is on an open edge.
  SURFHEAT_HOST_DEVICE bool is_on_rim(Index vertex) const {
    return is_pinned(vertex, 0) || is_pinned(vertex, 1) || is_pinned(vertex, 2);
  }

  ImageGrid grid;
  std::array<std::array<bool, 2>, 3> at_image_border;
  const Site* sites;
  BucketsView<const Edge> fans;
};

/// The mesh before smoothing, in index space: what each stage of smoothing measures against.
struct Staircase {
  Index size() const { return count_of(sites); }
  StaircaseView on(Processor processor) const {
    return {mask.grid, mask.at_image_border, sites.on(processor), fans.on(processor)};
  }

  const Mask& mask;
  Mirrored<Site> sites;
  Fans fans;
};

/// `mesh` is `mesh_voxels(mask)`. Whole parts, and the caps at the image's border, may have been
/// taken from it.
SURFHEAT_ON_BOTH(Staircase, staircase_of, const Mask& mask, const MeshView& mesh);

/// For each vertex of a mask's surface, the voxel's face that it stands for. A hub has one of its
/// neighbours'.
struct VoxelFaces {
  RawVector<Site> sites;
  RawVector<std::uint8_t> is_hub;
};

SURFHEAT_ON_BOTH(VoxelFaces, faces_of, const Staircase& staircase);

/// The label of the voxel behind each of those faces.
SURFHEAT_ON_BOTH(std::vector<double>, labels_of, const Staircase& staircase);

}  // namespace surfheat
