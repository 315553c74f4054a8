#pragma once

#include <algorithm>
#include <vector>

#include "mesh/mask/fans.hpp"
#include "mesh/mask/voxel_faces.hpp"

namespace surfheat {

/// The mesh before smoothing, in index space: what each stage of smoothing measures against.
struct Staircase {
  /// In voxels, along each axis. Under one, so that rounding to float32 cannot take it past that.
  static constexpr double longest_move = 0.95;

  Staircase(const Mask& source, const TriangleMesh& mesh)
      : mask(source), points(mesh.points), fans(mesh) {}

  /// The point nearest to `wanted` that the vertex may move to.
  Vec3 within_reach(Index vertex, const Vec3& wanted) const {
    const Vec3 move = wanted - points[vertex];
    const auto limited = [](double part) { return std::clamp(part, -longest_move, longest_move); };
    return points[vertex] + Vec3{limited(move.x), limited(move.y), limited(move.z)};
  }

  /// Whether the vertex is on an open edge. In a closed fan each neighbour is once the start and
  /// once the end of an edge.
  bool is_on_rim(Index vertex) const {
    Index unpaired = 0;
    for (const auto& [a, b] : fans[vertex]) {
      unpaired ^= a ^ b;
    }
    return unpaired != 0;
  }

  /// Whether the vertex is on a rim in a plane of the image's border across `axis`.
  bool is_pinned(Index vertex, int axis) const {
    const double place = points[vertex][axis];
    const auto [low, high] = mask.at_image_border[axis];
    return ((low && place == 0) || (high && place == mask.grid.size[axis] - 1)) &&
           is_on_rim(vertex);
  }

  const Mask& mask;
  std::vector<Vec3> points;
  Fans fans;
};

}  // namespace surfheat
