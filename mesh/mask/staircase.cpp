#include "mesh/mask/staircase.hpp"
#include "core/parallel.hpp"
#include "mesh/corner_sweep.hpp"

#include <algorithm>
#include <utility>

namespace surfheat {
namespace {

/// In a closed fan each neighbour is once the start and once the end of an edge.
bool is_open(std::span<const Edge> fan) {
  Index unpaired = 0;
  for (const auto& [a, b] : fan) {
    unpaired ^= a ^ b;
  }
  return unpaired != 0;
}

}  // namespace

Site site_at(const Mask& mask, const Vec3& point) {
  const auto in_halves = [](double place) { return static_cast<int>(2 * place); };
  Site site{{in_halves(point.x), in_halves(point.y), in_halves(point.z)}};
  // A face has one odd coordinate, and a hub three.
  const auto [x, y, z] = site.halves;
  if ((x & y & 1) == 0) {
    site.axis = static_cast<std::uint8_t>((y & 1) + 2 * (z & 1));
    const bool inside_below =
        std::min({x, y, z}) >= 0 && mask.inside[mask.grid.offset(x / 2, y / 2, z / 2)] != 0;
    site.outward = inside_below ? 1 : -1;
  }
  return site;
}

Staircase::Staircase(const Mask& source, const TriangleMesh& mesh)
    : mask(source),
      sites(tabulate(mesh.vertex_count(),
                     [&](Index vertex) { return site_at(source, mesh.points[vertex]); })),
      fans(fans_of(mesh)) {}

bool Staircase::is_pinned(Index vertex, int axis) const {
  const int place = sites[vertex].halves[axis];
  const auto [low, high] = mask.at_image_border[axis];
  return ((low && place == 0) || (high && place == 2 * (mask.grid.size[axis] - 1))) &&
         is_open(fans[vertex]);
}

bool Staircase::is_on_rim(Index vertex) const {
  return is_pinned(vertex, 0) || is_pinned(vertex, 1) || is_pinned(vertex, 2);
}

Fans fans_of(const TriangleMesh& mesh) {
  const CornerSweep corners(mesh);
  RawVector<int> counts = filled(mesh.points.size(), 0);
  corners.for_each([&](Index vertex, Index /*triangle*/, int /*corner*/) { ++counts[vertex]; });
  Fans fans = Fans::with_sizes(mesh.vertex_count(),
                               [&](Index vertex) { return std::exchange(counts[vertex], 0); });
  corners.for_each([&](Index vertex, Index triangle, int corner) {
    const Triangle& around = mesh.triangles[triangle];
    fans[vertex][counts[vertex]++] = {around[(corner + 1) % 3], around[(corner + 2) % 3]};
  });
  return fans;
}

}  // namespace surfheat
