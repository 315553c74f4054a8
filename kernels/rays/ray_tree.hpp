#pragma once

#include <array>
#include <functional>

#include "core/index.hpp"
#include "core/raw_vector.hpp"
#include "kernels/rays/float3.hpp"

namespace surfheat::rays {

/// Triangle t has the faces 2 t, which its normal points out of, and 2 t + 1.
SURFHEAT_HOST_DEVICE constexpr Index face_of(Index triangle, bool is_back) {
  return 2 * triangle + (is_back ? 1 : 0);
}

/// A ray starts this far above its face, which clears the rounding of coordinates within 1.
inline constexpr float clearance = 1e-6F;

/// The boxes of four children, side by side for SIMD.
struct alignas(128) Node {
  /// The least x, y and z, and then the greatest. An unused child's box is inside out.
  float bounds[6][4];
  /// A node, or the complement of a leaf.
  Index children[4];
};

/// Four triangles, side by side. One that is unused repeats another.
struct alignas(16) Leaf {
  float corners[3][3][4];
  float normals[3][4];
  Index triangles[4];
};

/// No search has more children waiting.
inline constexpr int most_waiting = 96;

/// A hierarchy of boxes for rays that scatter. It is split by the surface area heuristic, of
/// MacDonald and Booth (1990), and not in octants, so long facets beside small ones cost little.
/// Its own coordinates lie within 1 of the origin.
struct RayTree {
  Vec3 centre;
  /// One of its own units, in the mesh's.
  double unit = 1;
  RawVector<Node> nodes;
  RawVector<Leaf> leaves;
  /// By triangle.
  RawVector<Float3> normals;

  Vec3 own_point(const Vec3& point) const { return (point - centre) / unit; }
  Vec3 mesh_point(const Vec3& own) const { return centre + unit * own; }
  Vec3 normal_of(Index face) const { return (face % 2 == 0 ? 1 : -1) * widened(normals[face / 2]); }
};

/// There is at least one triangle, and each has area.
RayTree build_ray_tree(Index count, const std::function<std::array<Vec3, 3>(Index)>& corners_of);

}  // namespace surfheat::rays
