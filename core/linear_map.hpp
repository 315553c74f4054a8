#pragma once

#include <array>

#include "core/vec3.hpp"

namespace surfheat {

/// A 3 x 3 matrix. By default it changes nothing.
struct LinearMap {
  /// What it makes of the unit vectors along x, y and z.
  std::array<Vec3, 3> columns{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

  bool operator==(const LinearMap&) const = default;

  Vec3 operator()(const Vec3& v) const {
    return v.x * columns[0] + v.y * columns[1] + v.z * columns[2];
  }

  /// Applies `first`, and then this.
  LinearMap after(const LinearMap& first) const {
    return {{(*this)(first.columns[0]), (*this)(first.columns[1]), (*this)(first.columns[2])}};
  }

  double determinant() const { return dot(columns[0], cross(columns[1], columns[2])); }

  LinearMap inverse() const {
    LinearMap result;
    for (int row = 0; row < 3; ++row) {
      const Vec3 entries = cross(columns[(row + 1) % 3], columns[(row + 2) % 3]) / determinant();
      for (int column = 0; column < 3; ++column) {
        result.columns[column][row] = entries[column];
      }
    }
    return result;
  }
};

/// Between LPS and RAS.
inline constexpr LinearMap half_turn_about_z{{{{-1, 0, 0}, {0, -1, 0}, {0, 0, 1}}}};

}  // namespace surfheat
