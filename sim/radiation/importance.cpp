#include "sim/radiation/importance.hpp"

#include <cmath>

namespace surfheat {

Importance::Importance(const TracedSheets& traced, const std::vector<Region>& regions,
                       const Focus& focus)
    : traced_(traced),
      has_spot_(traced.sheets().mesh.triangles.size()),
      is_in_focus_(bools_at(std::size_t{focus_grid} * focus_grid * focus_grid, focus)) {
  const Sheets& sheets = traced.sheets();
  const std::vector<Shell>& shells = sheets.shells.list;
  const double scale = std::pow(traced.tree()->unit, 2);
  const double total = surface_area(sheets.mesh);
  densities_ = tabulate(sheets.mesh.triangle_count(), [&](Index i) {
    return scale *
           (0.5 / total + 0.25 / count_of(shells) / shells[sheets.shells.of_triangle[i]].area);
  });
  const double in_focus =
      parallel_sum(focus.empty() ? 0 : sheets.mesh.triangle_count(),
                   [&](Index i) { return area_in_focus(traced.corners_of(2 * i)); });
  focus_density_ = in_focus > 0 ? 30 / in_focus : 0;
  for (const Region& region : regions) {
    const auto area_of = [&](Index own) {
      return triangle_area(sheets.mesh.corners(sheets.triangle_of[own]));
    };
    const auto is_whole = [&](Index own) { return region.part_of(own) == nullptr; };
    double area = parallel_sum(region.triangles.size(), [&](std::size_t i) {
      return is_whole(region.triangles[i]) ? area_of(region.triangles[i]) : 0;
    });
    for (const RegionPart& part : region.parts) {
      area += part.cover.mean() * area_of(part.triangle);
    }
    const double density = area > 0 ? scale * 0.25 / count_of(regions) / area : 0;
    for (const Index own : region.triangles) {
      densities_[sheets.triangle_of[own]] += is_whole(own) ? density : 0;
    }
    for (const RegionPart& part : region.parts) {
      const Index triangle = sheets.triangle_of[part.triangle];
      if (area_of(part.triangle) > area) {
        has_spot_[triangle] = true;
        spots_.emplace(triangle, Spot{Quadrature(part.condition), part.normal, density});
      } else {
        densities_[triangle] += part.cover.mean() * density;
      }
    }
  }
}

double Importance::area_in_focus(const std::array<Vec3, 3>& corners) const {
  double area = 0;
  for_each_focus_cube(bounds_of(corners), [&](Index number, const Bounds& cube) {
    if (is_in_focus_[number]) {
      for_each_piece(corners, cube, [&](const std::array<Vec3, 3>& piece, const Vec3& /*weights*/) {
        area += triangle_area(piece);
      });
    }
  });
  return area;
}

double Importance::spots_on(Index triangle, std::array<Vec3, 3> corners) const {
  constexpr std::size_t most_pieces = 50;
  for (Vec3& corner : corners) {
    corner = traced_.tree()->mesh_point(corner);
  }
  double density = 0;
  for (auto [each, end] = spots_.equal_range(triangle); each != end; ++each) {
    const Spot& spot = each->second;
    density +=
        spot.density * spot.condition.over(corners, {.normal = spot.normal}, 1, most_pieces).mean();
  }
  return density;
}

}  // namespace surfheat
