#pragma once

#include <numbers>

#include "mesh/triangle_mesh.hpp"

namespace surfheat::bench {

inline constexpr double bowl_angle = 40 * std::numbers::pi / 180;

/// The bottom of the unit sphere, up to that angle, with at least so many vertices. Its front is
/// the hollow side.
TriangleMesh make_bowl(double vertices);

}  // namespace surfheat::bench
