#pragma once

#include <algorithm>
#include <cmath>

#include "core/vec3.hpp"

namespace surfheat {

/// A point in index space. The fourth number is zero: it lets one SIMD register hold a point, and a
/// GPU load it at once.
struct alignas(16) FlowPoint {
  float x;
  float y;
  float z;
  float w;

  SURFHEAT_HOST_DEVICE static FlowPoint of(const Vec3& a) {
    return {static_cast<float>(a.x), static_cast<float>(a.y), static_cast<float>(a.z), 0};
  }
  SURFHEAT_HOST_DEVICE static FlowPoint all(float value) { return {value, value, value, value}; }
  SURFHEAT_HOST_DEVICE static FlowPoint along(int axis, int sign) {
    const auto part = [&](int own) { return static_cast<float>(sign * (axis == own ? 1 : 0)); };
    return {part(0), part(1), part(2), part(3)};
  }
  SURFHEAT_HOST_DEVICE Vec3 widened() const { return {x, y, z}; }
};

SURFHEAT_HOST_DEVICE inline FlowPoint operator+(const FlowPoint& a, const FlowPoint& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
}
SURFHEAT_HOST_DEVICE inline FlowPoint operator-(const FlowPoint& a, const FlowPoint& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w};
}
SURFHEAT_HOST_DEVICE inline FlowPoint operator*(const FlowPoint& a, const FlowPoint& b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z, a.w * b.w};
}
SURFHEAT_HOST_DEVICE inline FlowPoint operator/(const FlowPoint& a, const FlowPoint& b) {
  return {a.x / b.x, a.y / b.y, a.z / b.z, a.w / b.w};
}
SURFHEAT_HOST_DEVICE inline FlowPoint operator*(float scale, const FlowPoint& a) {
  return FlowPoint::all(scale) * a;
}

SURFHEAT_HOST_DEVICE inline float sum_of(const FlowPoint& a) {
  return (a.x + a.z) + (a.y + a.w);
}
SURFHEAT_HOST_DEVICE inline float dot(const FlowPoint& a, const FlowPoint& b) {
  return (a.x * b.x + a.z * b.z) + a.y * b.y;
}
SURFHEAT_HOST_DEVICE inline FlowPoint cross(const FlowPoint& a, const FlowPoint& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x, 0};
}
SURFHEAT_HOST_DEVICE inline FlowPoint sizes_of(const FlowPoint& a) {
  return {std::abs(a.x), std::abs(a.y), std::abs(a.z), std::abs(a.w)};
}
/// Each number, to within `limit` of zero.
SURFHEAT_HOST_DEVICE inline FlowPoint clamped(const FlowPoint& a, float limit) {
  const auto part = [&](float own) { return std::min(std::max(own, -limit), limit); };
  return {part(a.x), part(a.y), part(a.z), part(a.w)};
}

}  // namespace surfheat
