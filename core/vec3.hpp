#pragma once

#include <cmath>

#include "core/host_device.hpp"

namespace surfheat {

/// A point or a direction, usable in device code.
struct Vec3 {
  double x = 0;
  double y = 0;
  double z = 0;

  SURFHEAT_HOST_DEVICE double operator[](int axis) const {
    return axis == 0 ? x : (axis == 1 ? y : z);
  }
  SURFHEAT_HOST_DEVICE double& operator[](int axis) { return axis == 0 ? x : (axis == 1 ? y : z); }
};

SURFHEAT_HOST_DEVICE inline Vec3 operator+(const Vec3& a, const Vec3& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
SURFHEAT_HOST_DEVICE inline Vec3 operator-(const Vec3& a, const Vec3& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
SURFHEAT_HOST_DEVICE inline Vec3 operator-(const Vec3& a) {
  return {-a.x, -a.y, -a.z};
}
SURFHEAT_HOST_DEVICE inline Vec3 operator*(double scale, const Vec3& a) {
  return {scale * a.x, scale * a.y, scale * a.z};
}
SURFHEAT_HOST_DEVICE inline Vec3 operator/(const Vec3& a, double divisor) {
  return {a.x / divisor, a.y / divisor, a.z / divisor};
}
SURFHEAT_HOST_DEVICE inline Vec3& operator+=(Vec3& a, const Vec3& b) {
  return a = a + b;
}
SURFHEAT_HOST_DEVICE inline Vec3& operator-=(Vec3& a, const Vec3& b) {
  return a = a - b;
}
SURFHEAT_HOST_DEVICE inline bool operator==(const Vec3& a, const Vec3& b) {
  return a.x == b.x && a.y == b.y && a.z == b.z;
}

SURFHEAT_HOST_DEVICE inline double dot(const Vec3& a, const Vec3& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
SURFHEAT_HOST_DEVICE inline Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
SURFHEAT_HOST_DEVICE inline double squared_norm(const Vec3& a) {
  return dot(a, a);
}
SURFHEAT_HOST_DEVICE inline double norm(const Vec3& a) {
  return std::sqrt(dot(a, a));
}

/// The unit vector along `a`, or zero where `a` has no direction.
SURFHEAT_HOST_DEVICE inline Vec3 normalized(const Vec3& a) {
  const double length = norm(a);
  return length > 0 ? a / length : Vec3{};
}

inline bool is_finite(const Vec3& a) {
  return std::isfinite(a.x) && std::isfinite(a.y) && std::isfinite(a.z);
}

}  // namespace surfheat
