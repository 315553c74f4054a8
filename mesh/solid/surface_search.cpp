#include "mesh/solid/surface_search.hpp"

#include <map>

#include "kernels/nearest_on_triangle.hpp"

namespace surfheat {
namespace {

/// On which side of the edge's shadow along x the origin lies. A tie goes as if the origin were a
/// little off, so a ray through an edge or a vertex passes exactly one of the triangles there.
int side_of_shadow(const Vec3& from, const Vec3& to) {
  for (const double turn : {from.y * to.z - from.z * to.y, from.z - to.z, to.y - from.y}) {
    if (turn != 0) {
      return turn > 0 ? 1 : -1;
    }
  }
  return 0;
}

}  // namespace

SurfaceSearch::SurfaceSearch(const TriangleMesh& mesh)
    : mesh_(mesh),
      tree_(mesh.triangle_count(), [&](Index i) { return bounds_of(mesh.corners(i)); }) {}

void SurfaceSearch::for_each_near(const Bounds& box,
                                  const std::function<void(Index)>& visit) const {
  tree_.any_of([&](const Bounds& other) { return other.meets(box); },
               [&](Index triangle) {
                 visit(triangle);
                 return false;
               });
}

void SurfaceSearch::for_each_crossing(const Vec3& point,
                                      const std::function<void(Index, int)>& visit) const {
  for_each_near({point, {HUGE_VAL, point.y, point.z}}, [&](Index triangle) {
    const auto [first, second, third] = mesh_.corners(triangle);
    const Vec3 a = first - point;
    const Vec3 b = second - point;
    const Vec3 c = third - point;
    const int sign = side_of_shadow(a, b);
    if (side_of_shadow(b, c) == sign && side_of_shadow(c, a) == sign &&
        sign * dot(a, cross(b - a, c - a)) > 0) {
      visit(triangle, sign);
    }
  });
}

std::vector<Index> SurfaceSearch::bodies_at(const Vec3& point,
                                            std::span<const Index> body_of_triangle) const {
  std::map<Index, int> windings;
  for_each_crossing(
      point, [&](Index triangle, int sign) { windings[body_of_triangle[triangle]] += sign; });
  std::vector<Index> bodies;
  for (const auto& [body, winding] : windings) {
    if (winding > 0) {
      bodies.push_back(body);
    }
  }
  return bodies;
}

SurfaceSearch::Nearest SurfaceSearch::nearest(const Vec3& point, double reach,
                                              const std::function<bool(Index)>& counts) const {
  Nearest best;
  Bounds around = widened({point, point}, reach);
  tree_.any_of([&](const Bounds& box) { return box.meets(around); },
               [&](Index triangle) {
                 if (!counts(triangle)) {
                   return false;
                 }
                 const auto [a, b, c] = mesh_.corners(triangle);
                 const TrianglePoint found = nearest_on_triangle(a - point, b - point, c - point);
                 if (const double distance = std::sqrt(found.squared_distance);
                     distance <= reach && distance < best.distance) {
                   best = {triangle, found.weights, distance};
                   around = widened({point, point}, distance);
                 }
                 return false;
               });
  return best;
}

}  // namespace surfheat
