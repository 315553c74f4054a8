#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/buckets.hpp"
#include "core/raw_vector.hpp"
#include "mesh/mask/selection.hpp"
#include "mesh/triangle_mesh.hpp"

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

  bool is_hub() const { return outward == 0; }
  Vec3 point() const { return {0.5 * halves[0], 0.5 * halves[1], 0.5 * halves[2]}; }

  /// For a face only.
  std::array<int, 3> voxel_inside() const {
    std::array<int, 3> centre = halves;
    centre[axis] -= outward;
    return {centre[0] / 2, centre[1] / 2, centre[2] / 2};
  }
};

/// `point` is a vertex of `mesh_voxels(mask)`.
Site site_at(const Mask& mask, const Vec3& point);

/// The triangles around each vertex, in their order, as the edges that face it: {a, b} stands for
/// the triangle {vertex, a, b}.
using Fans = Buckets<Edge>;

/// Quick where triangles that are near in the list use vertices that are near in theirs, as in
/// `mesh_voxels`: each thread then finds its vertices' triangles without sorting them.
Fans fans_of(const TriangleMesh& mesh);

/// The mesh before smoothing, in index space: what each stage of smoothing measures against.
struct Staircase {
  /// In voxels, along each axis. Under one, so that rounding to float32 cannot take it past that.
  static constexpr double longest_move = 0.95;

  /// `mesh` is `mesh_voxels(source)`. Whole parts, and the caps at the image's border, may have
  /// been taken from it.
  Staircase(const Mask& source, const TriangleMesh& mesh);

  /// The point nearest to `wanted` that the vertex may move to.
  Vec3 within_reach(Index vertex, const Vec3& wanted) const {
    const Vec3 start = sites[vertex].point();
    const Vec3 move = wanted - start;
    const auto limited = [](double part) { return std::clamp(part, -longest_move, longest_move); };
    return start + Vec3{limited(move.x), limited(move.y), limited(move.z)};
  }

  /// Whether the vertex is on a rim in a plane of the image's border across `axis`.
  bool is_pinned(Index vertex, int axis) const;

  /// Whether the vertex is on an open edge.
  bool is_on_rim(Index vertex) const;

  const Mask& mask;
  RawVector<Site> sites;
  Fans fans;
};

}  // namespace surfheat
