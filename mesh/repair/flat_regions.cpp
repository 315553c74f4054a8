#include "mesh/repair/flat_regions.hpp"

#include <limits>
#include <set>
#include <unordered_set>

#include "kernels/parallel.hpp"
#include "mesh/measures.hpp"

namespace surfheat {
namespace {

constexpr double noise = 16 * std::numeric_limits<double>::epsilon();

/// Whether the two triangles on an edge may count as one plane.
bool is_level(const Crease& crease, double rounding, double max_edge) {
  // An oblique face of a float32 file is not quite plane. Redrawing it moves it by its rounding,
  // which is worth it only to be rid of long slivers.
  const bool is_long_sliver = crease.length > 2 * max_edge && crease.width < 0.1 * crease.length;
  return crease.is_within(is_long_sliver ? rounding : 0);
}

struct Guess {
  MeshPoint place;
  /// From the triangle, within its plane.
  double distance = 0;
};

Guess nearest_in_triangle(const TriangleMesh& mesh, Index triangle, const Vec3& point) {
  const auto corners = mesh.corners(triangle);
  const Vec3 normal = area_vector(corners);
  Guess inside{{triangle}};
  Guess on_side{{triangle}, std::numeric_limits<double>::infinity()};
  for (int k = 0; k < 3; ++k) {
    const Vec3 along = corners[(k + 2) % 3] - corners[(k + 1) % 3];
    const Vec3 offset = point - corners[(k + 1) % 3];
    inside.place.weights[k] = dot(cross(along, offset), normal) / (2 * squared_norm(normal));
    const double share = std::clamp(dot(offset, along) / squared_norm(along), 0.0, 1.0);
    const double distance = norm(cross(offset - share * along, normalized(normal)));
    if (distance < on_side.distance) {
      on_side = {{triangle}, distance};
      on_side.place.weights[(k + 1) % 3] = 1 - share;
      on_side.place.weights[(k + 2) % 3] = share;
    }
  }
  // A point on a side owes nothing at all to the third corner, whose value may be NaN.
  const bool is_inside = std::ranges::min(inside.place.weights) > 0 &&
                         on_side.distance > noise * (norm(point) + norm(corners[0]));
  return is_inside ? inside : on_side;
}

}  // namespace

Crease::Crease(const Vec3& p, const Vec3& q, const Vec3& r, const Vec3& s) : length(norm(q - p)) {
  const Vec3 first = area_vector({p, q, r});
  const Vec3 second = area_vector({q, p, s});
  width = 2 * std::min(norm(first), norm(second)) / length;
  bend = norm(normalized(first) - normalized(second));
  least_depth = noise * (norm(p) + length);
}

FlatRegions find_flat_regions(TriangleMesh mesh, EdgeRings rings, Flags is_border, double rounding,
                              double max_edge) {
  parallel_for(rings.side_count(), [&](Index side) {
    const Index twin = rings.twin(side);
    if (twin == no_index) {
      is_border[side] = true;
    } else if (twin > side) {
      const auto [p, q] = side_ends(mesh.triangles, side);
      const Crease crease(mesh.points[p], mesh.points[q], mesh.corners(side / 3)[side % 3],
                          mesh.corners(twin / 3)[twin % 3]);
      if (side_ends(mesh.triangles, twin) != Edge{q, p} || !is_level(crease, rounding, max_edge)) {
        is_border[side] = is_border[twin] = true;
      }
    }
  });
  return {std::move(mesh), std::move(rings), std::move(is_border), rounding};
}

MeshPoint locate(const FlatRegions& regions, const Vec3& point, Index start) {
  Guess best = nearest_in_triangle(regions.mesh, start, point);
  if (best.distance == 0) {
    return best.place;
  }
  // Nearest first, since a straight walk could end at a hole.
  const auto corners = regions.mesh.corners(start);
  const double near_enough = noise * norm(point) + 1e-12 * norm(corners[1] - corners[0]);
  std::set<std::pair<double, Index>> frontier{{best.distance, start}};
  std::unordered_set<Index> seen{start};
  while (best.distance > near_enough && !frontier.empty()) {
    const Index triangle = frontier.extract(frontier.begin()).value().second;
    for (Index side = 3 * triangle; side < 3 * triangle + 3; ++side) {
      const Index next = regions.rings.next(side) / 3;
      if (!regions.is_border[side] && seen.insert(next).second) {
        const Guess guess = nearest_in_triangle(regions.mesh, next, point);
        frontier.emplace(guess.distance, next);
        best = guess.distance < best.distance ? guess : best;
      }
    }
  }
  return best.place;
}

}  // namespace surfheat
