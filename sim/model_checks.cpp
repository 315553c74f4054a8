#include "sim/model_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>
#include <ranges>

#include "core/errors.hpp"
#include "kernels/device.hpp"
#include "kernels/render/renderer.hpp"
#include "mesh/octree_builder.hpp"
#include "mesh/repair/shells.hpp"
#include "sim/assembly/materials.hpp"
#include "sim/extremes.hpp"

namespace surfheat {
namespace {

constexpr std::string_view if_it_is_meant = R"(If the wall is meant, set geometry.model = "shell")";

/// The area and the volume of the closed shells, less their cavities.
struct Enclosed {
  double area = 0;
  double volume = 0;
};

/// Rays go inward from points spread by area: one straight, and four at 60 degrees to it. In a
/// slab, all end on one plane.
class SlabFinder {
 public:
  SlabFinder(const TriangleMesh& mesh, const Shells& shells) : mesh_(mesh), shells_(shells) {}

  /// The slab's median thickness, if more than half of the closed area is the face of one.
  std::optional<double> thickness() const {
    const std::vector<Ray> rays = cast_from_samples();
    const std::vector<RayHit> hits =
        open_cpu()->make_renderer(build_octree(mesh_), Shading::flat)->first_hits(rays);
    std::vector<double> depths;
    for (std::size_t first = 0; first < rays.size(); first += 1 + slanted_rays) {
      const double depth = hits[first].distance;
      const auto ends_on_the_plane = [&](std::size_t i) {
        return hits[i].triangle != no_index &&
               dot(outward(hits[i].triangle), rays[first].direction) > 0.97 &&
               std::abs(hits[i].distance * dot(rays[i].direction, rays[first].direction) - depth) <
                   0.15 * depth;
      };
      if (std::ranges::all_of(std::views::iota(first, first + 1 + slanted_rays),
                              ends_on_the_plane)) {
        depths.push_back(depth);
      }
    }
    if (2 * depths.size() <= samples) {
      return std::nullopt;
    }
    std::ranges::sort(depths);
    return depths[depths.size() / 2];
  }

 private:
  static constexpr std::size_t samples = 1000;
  static constexpr std::size_t slanted_rays = 4;

  Vec3 outward(Index triangle) const {
    return (shells_.reversed[triangle] ? -1 : 1) * normalized(area_vector(mesh_.corners(triangle)));
  }

  std::vector<Ray> cast_from_samples() const {
    std::vector<double> before(mesh_.triangles.size());
    double area = 0;
    for (Index i = 0; i < mesh_.triangle_count(); ++i) {
      area += shells_.list[shells_.of_triangle[i]].closed ? triangle_area(mesh_.corners(i)) : 0;
      before[i] = area;
    }
    const double lift = 1e-7 * norm(bounds_of(mesh_).size());
    std::vector<Ray> rays;
    for (std::size_t sample = 0; sample < samples; ++sample) {
      const double middle = static_cast<double>(sample) + 0.5;
      const auto triangle = static_cast<Index>(
          std::ranges::lower_bound(before, area * middle / samples) - before.begin());
      // Irrational steps spread the points within a triangle, and turn the slanted rays.
      const auto scattered = [&](double step) { return std::fmod(middle * step, 1); };
      const double reach = std::sqrt(scattered(0.7548776662));
      const auto [a, b, c] = mesh_.corners(triangle);
      const Vec3 inward = -outward(triangle);
      const Vec3 origin = a + reach * (b - a + scattered(0.5698402910) * (c - b)) + lift * inward;
      const Vec3 along = normalized(b - a);
      rays.push_back({origin, inward});
      for (std::size_t k = 0; k < slanted_rays; ++k) {
        const double turn =
            (static_cast<double>(k) + scattered(std::numbers::phi)) * std::numbers::pi / 2;
        const Vec3 aside = std::cos(turn) * along + std::sin(turn) * cross(inward, along);
        rays.push_back({origin, 0.5 * (inward + std::numbers::sqrt3 * aside)});
      }
    }
    return rays;
  }

  const TriangleMesh& mesh_;
  const Shells& shells_;
};

void check_closed_parts(const Domain& domain, double thickness, Notices& notices) {
  const TriangleMesh& mesh = domain.mesh();
  const std::string_view unit = name_of(domain.surface().unit.value());
  const Shells shells = oriented_shells(mesh);
  Enclosed closed;
  double area = 0;
  for (const Shell& shell : shells.list) {
    area += shell.area;
    closed.area += shell.closed ? shell.area : 0;
    closed.volume += shell.volume;
  }
  if (2 * closed.area < area || !(closed.volume > 0)) {
    return;
  }
  // A slab is as thick as twice its volume over its area, and a ball as wide as six times that.
  const double depth = closed.volume / closed.area;
  const bool may_be_a_slab = 10 * 2 * depth < std::sqrt(closed.area / 2);
  if (const auto slab = may_be_a_slab ? SlabFinder(mesh, shells).thickness() : std::nullopt) {
    throw SettingError(
        "material.thickness",
        fmt::format(
            "the mesh is closed, and is both faces of a solid that is about {:.3g} {} thick. "
            "As a shell, each face would be a wall of its own, and no heat would cross "
            "between them. Leave out the thickness to model the solid, or give its mid-surface. {}",
            *slab, unit, if_it_is_meant));
  }
  if (thickness > 6 * depth) {
    throw SettingError(
        "material.thickness",
        fmt::format("a wall of {0:g} {1} does not fit in a closed part that is about "
                    "{2:.3g} {1} wide. A plain number is in metres. {3}",
                    thickness, unit, 6 * depth, if_it_is_meant));
  }
  if (thickness > depth) {
    notices.warn(fmt::format(
        "area x thickness exceeds the enclosed volume ({:.4g} against {:.4g} {}^3), so the wall is "
        "not thin. The surface should be a wall's mid-surface, and not the outside of a solid; "
        "for that, leave out the thickness",
        closed.area * thickness, closed.volume, unit));
  }
}

}  // namespace

void check_shell(const Domain& domain, const Problem& problem, Notices& notices) {
  if (!problem.material.is_thermal) {
    return;
  }
  const TriangleValues thickness = assign_thickness(domain, problem.material);
  const auto [thinnest, thickest] = extremes_over(
      count_of(thickness.values()), [&](Index i) { return thickness[i] / domain.metres(); });
  const std::vector<Vec3>& points = domain.mesh().points;
  const Vec3 size = bounds_over(count_of(points), [&](Index i) { return points[i]; }).size();
  if (const double width = std::max({size.x, size.y, size.z}); thickest > width) {
    const std::string_view unit = name_of(domain.surface().unit.value());
    throw SettingError(
        "material.thickness",
        fmt::format(
            R"(a wall of {0:g} {1} is thicker than the part, which is {2:.4g} {1} wide. Is the )"
            R"(unit right? A plain number is in metres: write {{ value = {3:g}, unit = "{1}" }} )"
            "for another. {4}",
            thickest, unit, width, thickest * domain.metres(), if_it_is_meant));
  }
  // Coincident sheets would pass for a closed part of no volume.
  if (domain.clean().doubled_triangles == 0) {
    check_closed_parts(domain, thinnest, notices);
  }
}

}  // namespace surfheat
