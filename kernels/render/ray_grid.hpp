#pragma once

#include <cmath>

#include "kernels/render/camera.hpp"

namespace surfheat::rendering {

/// Parallel rays, one at each whole x and y of a frame whose z is the depth along them. The frame's
/// unit of length is the rays' spacing.
struct RayGrid {
  /// Of the frame. It lies abreast of the surface, so that depths stay small and exact.
  Vec3 origin;
  /// The frame's axes, as unit vectors.
  Vec3 across;
  Vec3 down;
  Vec3 forward;
  double rays_per_length = 1;
  /// The depth at which the rays start.
  double start = -HUGE_VAL;

  SURFHEAT_HOST_DEVICE Vec3 turn(const Vec3& direction) const {
    return {dot(direction, across), dot(direction, down), dot(direction, forward)};
  }
  SURFHEAT_HOST_DEVICE Vec3 project(const Vec3& point) const {
    return rays_per_length * turn(point - origin);
  }
};

/// Its ray (0, 0) is the one given. `centre` is the surface's.
SURFHEAT_HOST_DEVICE inline RayGrid grid_along(const Vec3& origin, const Vec3& direction,
                                               const Vec3& centre) {
  const Vec3 forward = normalized(direction);
  const Vec3 across =
      normalized(cross(forward, std::abs(forward.x) < 0.5 ? Vec3{1, 0, 0} : Vec3{0, 1, 0}));
  const double lead = dot(centre - origin, forward);
  return {origin + lead * forward, across, cross(forward, across), forward, 1, -lead};
}

/// Its ray (0, 0) is the picture's top left sample.
inline RayGrid grid_of(const Camera& camera, const Vec3& centre) {
  const Vec3 across = camera.orientation.right;
  const Vec3 down = -camera.orientation.up;
  const Vec3 forward = -camera.orientation.toward_eye();
  const double spacing = camera.pixel_size / camera.samples_across;
  const Vec3 to_corner = (spacing - camera.width * camera.pixel_size) / 2 * across +
                         (spacing - camera.height * camera.pixel_size) / 2 * down +
                         dot(centre - camera.target, forward) * forward;
  return {camera.target + to_corner, across, down, forward, 1 / spacing};
}

/// A triangle in a RayGrid's frame.
struct ProjectedTriangle {
  Vec3 a;
  Vec3 b;
  Vec3 c;

  /// The barycentric weights of the ray at (x, y), times twice the signed area. As in Woop, Benthin
  /// and Wald, "Watertight Ray/Triangle Intersection", 2013: each depends on one edge alone, so the
  /// two triangles there get exact opposites. Rounding can make one zero, but cannot change its
  /// sign.
  SURFHEAT_HOST_DEVICE Vec3 areas_at(double x, double y) const {
    const auto area = [&](const Vec3& from, const Vec3& to) {
      return (from.x - x) * (to.y - y) - (from.y - y) * (to.x - x);
    };
    return {area(b, c), area(c, a), area(a, b)};
  }

  /// For a place that the triangle covers.
  SURFHEAT_HOST_DEVICE Vec3 weights_at(double x, double y) const {
    const Vec3 areas = areas_at(x, y);
    const Vec3 sizes{std::abs(areas.x), std::abs(areas.y), std::abs(areas.z)};
    const double sum = sizes.x + sizes.y + sizes.z;
    return sum > 0 ? sizes / sum : Vec3{1, 0, 0};
  }

  /// A unit vector on the side that the rays come from.
  SURFHEAT_HOST_DEVICE Vec3 facing_normal() const {
    const Vec3 normal = normalized(cross(b - a, c - a));
    return normal.z > 0 ? -normal : normal;
  }
};

template <class View>
SURFHEAT_HOST_DEVICE ProjectedTriangle project(const View& tree, const RayGrid& grid,
                                               const Index (&vertices)[3]) {
  return {grid.project(tree.point(vertices[0])), grid.project(tree.point(vertices[1])),
          grid.project(tree.point(vertices[2]))};
}

}  // namespace surfheat::rendering
