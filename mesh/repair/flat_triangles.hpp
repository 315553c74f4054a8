#pragma once

#include <vector>

#include "mesh/measures.hpp"

namespace surfheat {

/// Whether the corners lie on one line, to within rounding. A thin needle is not flat.
SURFHEAT_HOST_DEVICE inline bool is_flat(const std::array<Vec3, 3>& corners) {
  // Edge lengths in double precision cannot tell an angle this close to pi from pi itself.
  constexpr double straight = 1e-7;
  constexpr double noise = 4 * std::numeric_limits<double>::epsilon();
  const auto& [a, b, c] = corners;
  const Vec3 sides{squared_norm(b - c), squared_norm(c - a), squared_norm(a - b)};
  const double shortest = std::min({sides.x, sides.y, sides.z});
  const double longest = std::max({sides.x, sides.y, sides.z});
  const double magnitude = std::max({squared_norm(a), squared_norm(b), squared_norm(c)});
  const double squared_height = std::max(straight * straight * shortest, noise * noise * magnitude);
  return 4 * squared_norm(area_vector(corners)) <= squared_height * longest;
}

/// A flat triangle ties its middle vertex into its longest edge: it seals a T-junction. This keeps
/// the tie without the triangle, by splitting the triangles of `mesh` on that edge at that vertex.
/// `flat` were taken out of `mesh`. New triangles are appended, with their parent's `source`.
void seal_t_junctions(const std::vector<Triangle>& flat, TriangleMesh& mesh,
                      std::vector<Index>& source);

}  // namespace surfheat
