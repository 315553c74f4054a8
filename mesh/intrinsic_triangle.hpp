#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// Length k faces corner k.
using SideLengths = std::array<double, 3>;

/// A triangle known by its edge lengths alone.
struct IntrinsicTriangle {
  Triangle vertices{};
  /// Scales its weights and its area: one half on each sheet of a double cover.
  float share = 1;
  SideLengths lengths{};
};

SURFHEAT_HOST_DEVICE inline SideLengths side_lengths(const std::array<Vec3, 3>& corners) {
  const auto& [a, b, c] = corners;
  return {norm(b - c), norm(c - a), norm(a - b)};
}

SURFHEAT_HOST_DEVICE inline double longest_of(const SideLengths& lengths) {
  return std::max({lengths[0], lengths[1], lengths[2]});
}

/// Heron's formula in Kahan's arrangement, which stays accurate for needles.
SURFHEAT_HOST_DEVICE inline double area_from_lengths(const SideLengths& lengths) {
  const auto [x, y, z] = lengths;
  const double lower = std::min(x, y);
  const double higher = std::max(x, y);
  const double a = std::max(higher, z);
  const double b = std::max(lower, std::min(higher, z));
  const double c = std::min(lower, z);
  const double product = (a + (b + c)) * (c - (a - b)) * (c + (a - b)) * (a + (b - c));
  return std::sqrt(std::max(product, 0.0)) / 4;
}

/// Zero where the area is rounding noise, as the cotangents would be.
SURFHEAT_HOST_DEVICE inline double counted_area(const SideLengths& lengths, double area) {
  const double longest = longest_of(lengths);
  return area > 1e-14 * (longest * longest) ? area : 0;
}

/// Times its share. Zero for a triangle that is flat to rounding, and so adds nothing.
SURFHEAT_HOST_DEVICE inline double intrinsic_area(const IntrinsicTriangle& triangle) {
  return triangle.share * counted_area(triangle.lengths, area_from_lengths(triangle.lengths));
}

/// What a triangle with area adds to the weights of its edges, by the corners that face them.
class EdgeWeights {
 public:
  /// `area` includes the share.
  SURFHEAT_HOST_DEVICE EdgeWeights(const IntrinsicTriangle& triangle, double area, double factor) {
    const double scale = factor * triangle.share * triangle.share / (8 * area);
    // cot(angle) = (b^2 + c^2 - a^2) / (4 area), where side a faces the angle.
    const auto weight = [scale](double a, double b, double c) {
      return scale * (std::min(b * b, c * c) + (std::max(b * b, c * c) - a * a));
    };
    const auto [a, b, c] = triangle.lengths;
    weights_ = {weight(a, b, c), weight(b, c, a), weight(c, a, b)};
  }

  SURFHEAT_HOST_DEVICE double operator[](int corner) const { return weights_[corner]; }

 private:
  std::array<double, 3> weights_{};
};

inline double edge_weight(const IntrinsicTriangle& triangle, int corner) {
  return EdgeWeights(triangle, intrinsic_area(triangle), 1)[corner];
}

/// What the triangle inequality has to spare at the corner between sides `b` and `c`. Accurate for
/// needles too, and never negative.
SURFHEAT_HOST_DEVICE inline double slack(double facing, double b, double c) {
  return std::max(std::min(b, c) + (std::max(b, c) - facing), 0.0);
}

/// The squared sine and cosine of half a corner's angle, both times 4 x the two sides beside it.
/// Being products of slacks, they keep their digits where the law of cosines loses them.
struct HalfAngle {
  SURFHEAT_HOST_DEVICE HalfAngle(const SideLengths& lengths, int k) {
    const double a = lengths[k];
    const double b = lengths[(k + 1) % 3];
    const double c = lengths[(k + 2) % 3];
    sine = slack(b, c, a) * slack(c, a, b);
    cosine = slack(a, b, c) * (lengths[0] + lengths[1] + lengths[2]);
  }

  double sine = 0;
  double cosine = 0;
};

/// Of the angle at corner k.
SURFHEAT_HOST_DEVICE inline double corner_cotangent(const SideLengths& lengths, int k) {
  const HalfAngle half(lengths, k);
  return (half.cosine - half.sine) / (2 * std::sqrt(half.sine * half.cosine));
}

/// Whether two sides are of one length, but for rounding.
SURFHEAT_HOST_DEVICE inline bool are_alike(double a, double b) {
  return std::abs(a - b) <= 1e-10 * std::max(a, b);
}

}  // namespace surfheat
