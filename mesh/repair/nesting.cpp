#include "mesh/repair/nesting.hpp"

#include <map>
#include <numeric>

#include "core/parallel_scan.hpp"
#include "mesh/measures.hpp"
#include "mesh/repair/point_tree.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat {
namespace {

/// Rays run along z after this shear, which is along no axis or diagonal of a real mesh. So they
/// pass through no edge.
Vec3 sheared(const Vec3& point) {
  return {point.x - 0.3719281 * point.z, point.y - 0.5813473 * point.z, point.z};
}

Vec3 shadow(const Vec3& point) {
  return {point.x, point.y, 0};
}

/// Whether the ray from `start` along z passes through the triangle.
bool ray_hits(const Vec3& start, const std::array<Vec3, 3>& corners) {
  const Vec3 a = corners[0] - start;
  const Vec3 b = corners[1] - start;
  const Vec3 c = corners[2] - start;
  const auto [least, most] = std::minmax({cross(a, b).z, cross(b, c).z, cross(c, a).z});
  const double volume = dot(a, cross(b, c));
  return (least > 0 && volume > 0) || (most < 0 && volume < 0);
}

}  // namespace

std::vector<Index> outermost_shells(const TriangleMesh& mesh, const Shells& shells) {
  std::vector<Vec3> starts(shells.list.size());
  const auto ends_run = [&](Index i) {
    return i + 1 == mesh.triangle_count() || shells.of_triangle[i + 1] != shells.of_triangle[i];
  };
  for (const Index triangle : indices_where(mesh.triangle_count(), ends_run)) {
    const auto [a, b, c] = mesh.corners(triangle);
    starts[shells.of_triangle[triangle]] = sheared(a + 0.2871943 * (b - a) + 0.3541769 * (c - a));
  }
  std::vector<PointTree::Entry> shadows;
  for (Index shell = 0; shell < count_of(starts); ++shell) {
    if (shells.list[shell].closed) {
      shadows.push_back({shadow(starts[shell]), shell});
    }
  }
  const PointTree tree(std::move(shadows));
  const auto size = [&](Index shell) { return std::abs(shells.list[shell].volume); };

  // A ray from inside a shell leaves it an odd number of times.
  using InnerAndOuter = std::pair<Index, Index>;
  const auto find_hits = [&](Index triangle, std::vector<InnerAndOuter>& hits) {
    const Index outer = shells.of_triangle[triangle];
    const auto [a, b, c] = mesh.corners(triangle);
    const std::array corners{sheared(a), sheared(b), sheared(c)};
    const double reach = longest_side(corners);
    tree.within(shadow(corners[0]), reach, [&](Index inner) {
      if (size(outer) > size(inner) && ray_hits(starts[inner], corners)) {
        hits.emplace_back(inner, outer);
      }
    });
  };
  std::map<InnerAndOuter, int> hit_counts;
  for (const InnerAndOuter& hit : collect<InnerAndOuter>(mesh.triangle_count(), find_hits)) {
    ++hit_counts[hit];
  }

  std::vector<Index> outermost(starts.size());
  std::iota(outermost.begin(), outermost.end(), 0);
  for (const auto& [pair, count] : hit_counts) {
    const auto [inner, outer] = pair;
    if (count % 2 == 1 && size(outer) > size(outermost[inner])) {
      outermost[inner] = outer;
    }
  }
  return outermost;
}

}  // namespace surfheat
