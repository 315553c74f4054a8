#include "sim/radiation/traced_sheets.hpp"

#include <algorithm>
#include <numeric>

#include "core/buckets.hpp"

namespace surfheat {

TracedSheets::TracedSheets(const CleanMesh& clean)
    : sheets_(clean),
      tree_(std::make_shared<const rays::RayTree>(rays::build_ray_tree(
          sheets_.mesh.triangle_count(), [&](Index i) { return sheets_.mesh.corners(i); }))),
      points_(tabulate(sheets_.mesh.vertex_count(),
                       [&](Index i) { return tree_->own_point(sheets_.mesh.points[i]); })) {}

void TracedSheets::Sources::add_to(rays::Emitters& emitters, double rays,
                                   std::uint32_t seed) const {
  emitters.add(
      count_of(list), [&](Index i) { return list[i]; }, [&](Index i) { return weights[i]; }, rays,
      seed);
}

TracedSheets::Sources TracedSheets::sources_on(std::span<const Index> faces,
                                               std::span<const float> areas, const Bounds& cell,
                                               std::size_t most) const {
  Sources sources;
  const double step = std::accumulate(areas.begin(), areas.end(), 0.0) / static_cast<double>(most);
  double before = 0;
  for (std::size_t i = 0; i < faces.size(); before += areas[i++]) {
    const double draws =
        std::floor((before + areas[i]) / step + 0.5) - std::floor(before / step + 0.5);
    if (const double factor = faces.size() <= most ? 1 : draws * step / areas[i]; factor > 0) {
      for_each_piece(
          corners_of(faces[i]), cell,
          [&](const std::array<Vec3, 3>& corners, const Vec3& /*weights*/) {
            if (const double area = triangle_area(corners); area > 0) {
              sources.list.push_back(rays::ray_source(corners, tree_->normal_of(faces[i])));
              sources.weights.push_back(factor * area);
            }
          });
    }
  }
  return sources;
}

std::vector<std::array<SideView, 2>> views_of_sides(const TracedSheets& traced) {
  const Shells& shells = traced.sheets().shells;
  const Index count = count_of(shells.list);
  const Buckets<Index> triangles(count, count_of(shells.of_triangle),
                                 [&](Index i, const auto& put) { put(shells.of_triangle[i], i); });
  const Index rays = rays::bundle_rays * std::clamp(2048 / count, 1, 256);
  std::vector<std::array<SideView, 2>> views(count);
  const auto look = [&](Index side) {
    std::vector<Index> faces;
    std::vector<float> areas;
    for (const Index triangle : triangles[side / 2]) {
      faces.push_back(rays::face_of(triangle, side % 2 == 1));
      areas.push_back(static_cast<float>(triangle_area(traced.corners_of(faces.back()))));
    }
    SideView& view = views[side / 2][side % 2];
    traced.probe(traced.sources_on(faces, areas, all_of_space, rays), rays, side,
                 [&](const rays::Ray& /*ray*/, const rays::Hit& hit) {
                   if (hit.face != no_index) {
                     view.of_anything += 1.0 / rays;
                     view.of_itself +=
                         shells.of_triangle[hit.face / 2] == side / 2 ? 1.0 / rays : 0;
                   }
                 });
  };
  parallel_for(2 * count, look, 1);
  return views;
}

}  // namespace surfheat
