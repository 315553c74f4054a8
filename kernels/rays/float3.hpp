#pragma once

#include <cmath>

#include "core/host_device.hpp"
#include "core/vec3.hpp"

namespace surfheat::rays {

/// A point or a direction in single precision, which rays are cast in.
struct Float3 {
  float x = 0;
  float y = 0;
  float z = 0;

  SURFHEAT_HOST_DEVICE float operator[](int axis) const {
    return axis == 0 ? x : (axis == 1 ? y : z);
  }
};

SURFHEAT_HOST_DEVICE inline Float3 narrowed(const Vec3& a) {
  return {static_cast<float>(a.x), static_cast<float>(a.y), static_cast<float>(a.z)};
}
SURFHEAT_HOST_DEVICE inline Vec3 widened(const Float3& a) {
  return {a.x, a.y, a.z};
}

SURFHEAT_HOST_DEVICE inline Float3 along(const Float3& from, float times, const Float3& step) {
  return {from.x + times * step.x, from.y + times * step.y, from.z + times * step.z};
}
SURFHEAT_HOST_DEVICE inline float inner(const Float3& a, const Float3& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

}  // namespace surfheat::rays
