#pragma once

#include <set>
#include <unordered_set>

#include "mesh/refinement/faces.hpp"

namespace surfheat {

/// The nearest point to `point` in the face of the triangle `start`, which is known to be within
/// `reach`. The nearer `start` is, the quicker. `across(side)` is the triangle beyond a side, or
/// `no_index` at a border.
template <class Across>
MeshPoint locate(const TriangleMesh& mesh, const Across& across, const Vec3& point, Index start,
                 double reach) {
  MeshPoint best = nearest_in_triangle(mesh, start, point);
  const auto corners = mesh.corners(start);
  const double noise = 4e-15 * norm(point) + 1e-13 * norm(corners[1] - corners[0]);
  if (best.distance <= noise) {
    return best;
  }
  // Nearest first, since a straight walk could end at a hole.
  std::set<std::pair<double, Index>> frontier{{best.distance, start}};
  std::unordered_set<Index> seen{start};
  while (best.distance > noise && !frontier.empty()) {
    const auto [distance, triangle] = frontier.extract(frontier.begin()).value();
    if (best.distance <= reach && distance > best.distance + noise) {
      break;
    }
    for (Index side = 3 * triangle; side < 3 * triangle + 3; ++side) {
      if (const Index next = across(side); next != no_index && seen.insert(next).second) {
        const MeshPoint guess = nearest_in_triangle(mesh, next, point);
        frontier.emplace(guess.distance, next);
        best = guess.distance < best.distance ? guess : best;
      }
    }
  }
  return best;
}

inline MeshPoint locate(const Faces& faces, const Vec3& point, Index start, double reach) {
  const auto across = [&](Index side) {
    return faces.is_border[side] ? no_index : faces.rings.next(side) / 3;
  };
  return locate(faces.mesh, across, point, start, reach);
}

}  // namespace surfheat
