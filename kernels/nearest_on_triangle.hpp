#pragma once

#include "core/vec3.hpp"

namespace surfheat {

struct TrianglePoint {
  /// Barycentric, for corners a, b and c.
  Vec3 weights;
  double squared_distance;
};

/// Where the segment from `from` to `to` comes nearest to the origin, from 0 to 1.
SURFHEAT_HOST_DEVICE inline double nearest_on_segment(const Vec3& from, const Vec3& to) {
  const Vec3 along = to - from;
  const double reach = -dot(from, along);
  const double squared_length = squared_norm(along);
  if (reach <= 0) {
    return 0;
  }
  return reach >= squared_length ? 1 : reach / squared_length;
}

/// The point of triangle (a, b, c) that is nearest to the origin. Each candidate is a true point of
/// the triangle, and is judged by its own distance, so slivers and collapsed triangles are safe.
SURFHEAT_HOST_DEVICE inline TrianglePoint nearest_on_triangle(const Vec3& a, const Vec3& b,
                                                              const Vec3& c) {
  TrianglePoint best{{1, 0, 0}, squared_norm(a)};
  const auto consider = [&](const Vec3& weights) {
    const double squared_distance = squared_norm(weights.x * a + weights.y * b + weights.z * c);
    if (squared_distance < best.squared_distance) {
      best = {weights, squared_distance};
    }
  };

  const double on_ab = nearest_on_segment(a, b);
  const double on_bc = nearest_on_segment(b, c);
  const double on_ca = nearest_on_segment(c, a);
  consider({1 - on_ab, on_ab, 0});
  consider({0, 1 - on_bc, on_bc});
  consider({on_ca, 0, 1 - on_ca});

  const Vec3 normal = cross(b - a, c - a);
  const Vec3 areas{dot(normal, cross(b, c - b)), dot(normal, cross(c, a - c)),
                   dot(normal, cross(a, b - a))};
  if (areas.x > 0 && areas.y > 0 && areas.z > 0) {
    consider(areas / (areas.x + areas.y + areas.z));
  }
  return best;
}

}  // namespace surfheat
