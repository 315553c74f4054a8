#pragma once

#include <algorithm>
#include <array>

#include "kernels/rays/ray_caster.hpp"
#include "mesh/measures.hpp"
#include "mesh/solid/convex_polygon.hpp"

namespace surfheat {

/// In a RayTree's units: a triangle that crosses a plane by no more is not cut.
inline constexpr double cutting_slack = 1e-7;

inline constexpr Bounds all_of_space{{-Bounds::far, -Bounds::far, -Bounds::far},
                                     {Bounds::far, Bounds::far, Bounds::far}};

/// The sides of a plane that a triangle reaches. One that lies in it counts as above.
struct Reach {
  bool is_below;
  bool is_above;
};

inline Reach reach_of(const rays::PatchNode& plane, const std::array<Vec3, 3>& corners,
                      const Vec3& normal) {
  if (plane.axis >= 3) {
    const bool is_below = normal[plane.axis - 3] < plane.level;
    return {is_below, !is_below};
  }
  const auto [low, high] =
      std::minmax({corners[0][plane.axis], corners[1][plane.axis], corners[2][plane.axis]});
  const bool is_below = low < plane.level - cutting_slack;
  return {is_below, !is_below || high > plane.level + cutting_slack};
}

/// Calls `visit(corners, weights)` for triangles that make up the part of a triangle in a box.
/// `weights` is their centroid in the whole one's barycentric coordinates.
template <class Visit>
void for_each_piece(const std::array<Vec3, 3>& triangle, const Bounds& cell, const Visit& visit) {
  const Bounds box = bounds_of(triangle);
  const auto sticks_out = [&](int axis, bool at_top) {
    return (at_top ? box.max[axis] - cell.max[axis] : cell.min[axis] - box.min[axis]) >
           cutting_slack;
  };
  bool is_whole = true;
  for (int plane = 0; plane < 6; ++plane) {
    is_whole = is_whole && !sticks_out(plane / 2, plane % 2 == 1);
  }
  if (is_whole) {
    visit(triangle, Vec3{1.0 / 3, 1.0 / 3, 1.0 / 3});
    return;
  }
  ConvexPolygon polygon(triangle);
  for (int plane = 0; plane < 6; ++plane) {
    if (const int axis = plane / 2; sticks_out(axis, plane % 2 == 1)) {
      polygon = polygon.above([&](const ConvexPolygon::Corner& corner) {
        return plane % 2 == 1 ? cell.max[axis] - corner.point[axis]
                              : corner.point[axis] - cell.min[axis];
      });
    }
  }
  const std::span<const ConvexPolygon::Corner> corners = polygon.corners();
  for (std::size_t i = 2; i < corners.size(); ++i) {
    visit(std::array{corners[0].point, corners[i - 1].point, corners[i].point},
          (corners[0].weights + corners[i - 1].weights + corners[i].weights) / 3);
  }
}

}  // namespace surfheat
