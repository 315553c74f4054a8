#include "io/mesh/losses.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "io/mesh/volume_geometry.hpp"
#include "io/text/binary.hpp"
#include "mesh/measures.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat {
namespace {

template <class Item, class Predicate>
std::vector<std::string> names_of(const std::vector<Item>& items, const Predicate& wanted) {
  std::vector<std::string> names;
  for (const Item& item : items) {
    if (wanted(item)) {
      names.push_back(item.name);
    }
  }
  return names;
}

constexpr auto all = [](const auto& /*item*/) { return true; };

std::vector<std::string> made_storable(const std::filesystem::path& file, std::string_view kind,
                                       std::vector<std::string> names, std::string_view forbidden,
                                       Notices& notices) {
  std::set<std::string> taken(names.begin(), names.end());
  for (std::string& name : names) {
    std::string stored = storable_name(name, forbidden);
    if (stored != name) {
      while (!taken.insert(stored).second) {
        stored += '_';
      }
      notices.warn(fmt::format("{}: the format cannot hold the {} name '{}', so it is '{}'",
                               file.string(), kind, name, stored));
      name = stored;
    }
  }
  return names;
}

/// One group of every triangle, as nearly any text STL has: to lose it is to lose only a name.
bool has_only_a_title(const Surface& surface) {
  return surface.groups.size() == 1 &&
         surface.groups.front().triangles.size() == surface.mesh.triangles.size();
}

std::string_view advice(const WriteTarget& target, unsigned wanted) {
  return (target.kept_as_text & wanted) != 0 ? "write it with --ascii, or write .vtp"
                                             : "write .vtp instead";
}

Vec3 as_float32(Vec3 point) {
  for (int axis = 0; axis < 3; ++axis) {
    // Volatile, because GCC 12 drops the rounding where it converts two values at once.
    const volatile auto single = static_cast<float>(point[axis]);
    point[axis] = single;
  }
  return point;
}

/// Counts the triangles wider than `finest` whose area vectors, before and after rounding, pass
/// `is_damage`.
template <class Test>
Index count_damaged(const TriangleMesh& mesh, double finest, const Test& is_damage) {
  return parallel_sum(mesh.triangle_count(), [&](Index triangle) {
    const std::array<Vec3, 3> corners = mesh.corners(triangle);
    const auto& [a, b, c] = corners;
    const Vec3 area = area_vector(corners);
    const Vec3 rounded = area_vector({as_float32(a), as_float32(b), as_float32(c)});
    return is_damage(area, rounded) && 2 * norm(area) > finest * longest_side(corners) ? 1 : 0;
  });
}

bool is_flattened(const Vec3& area, const Vec3& rounded) {
  return dot(area, rounded) <= 1e-6 * dot(area, area);
}

bool is_distorted(const Vec3& area, const Vec3& rounded) {
  return norm(rounded - area) > 0.1 * norm(area);
}

void check_rounding(const WriteTarget& target, const TriangleMesh& mesh, Notices& notices) {
  const auto rounding_of = [&](Index vertex) {
    return norm(mesh.points[vertex] - as_float32(mesh.points[vertex]));
  };
  const double move = parallel_reduce(mesh.vertex_count(), 0.0, rounding_of,
                                      [](double a, double b) { return std::max(a, b); });
  if (!std::isfinite(move)) {
    throw BadInput(target.file, fmt::format("the coordinates are too large for {}; {}",
                                            target.format, advice(target, keeps::doubles)));
  }
  const double size = norm(bounds_of(mesh).size());
  // About the origin, rounding is under 1e-7 of the mesh's size. Slivers that would go even there
  // take nothing with them.
  if (move <= 2e-7 * size) {
    return;
  }
  if (const Index flat = count_damaged(mesh, 1e-6 * size, is_flattened); flat > 0) {
    throw BadInput(
        target.file,
        fmt::format("{} stores float32 coordinates, and this far from the origin their precision "
                    "would move vertices by up to {:.2g}, and flatten or turn over {} of {} "
                    "triangles; {}",
                    target.format, move, flat, mesh.triangle_count(),
                    advice(target, keeps::doubles)));
  }
  const auto mean_side = [&](Index triangle) {
    const auto [a, b, c] = mesh.corners(triangle);
    return (norm(b - a) + norm(c - b) + norm(a - c)) / 3;
  };
  const double edge = parallel_sum(mesh.triangle_count(), mean_side) / mesh.triangle_count();
  if (move > std::min(1e-3 * edge, 1e-5 * size) ||
      count_damaged(mesh, 1e-5 * size, is_distorted) > 0) {
    notices.warn(fmt::format(
        "{}: precision is lost: {} stores float32 coordinates, and this far from the origin they "
        "move vertices by up to {:.2g}, where the mean edge is {:.3g}; {}",
        target.file.string(), target.format, move, edge, advice(target, keeps::doubles)));
  }
}

}  // namespace

void warn_of_losses(const WriteTarget& target, const Surface& surface, Notices& notices) {
  const auto loses = [&](unsigned what) { return (target.kept & what) == 0; };
  const auto warn_of = [&](unsigned what, std::string_view kind,
                           const std::vector<std::string>& names) {
    if (loses(what) && !names.empty()) {
      notices.warn(fmt::format("{}: {} cannot hold the {}{} {}; {}", target.file.string(),
                               target.format, kind, names.size() > 1 ? "s" : "", listed(names),
                               advice(target, what)));
    }
  };
  if (loses(keeps::doubles)) {
    check_rounding(target, surface.mesh, notices);
  }
  warn_of(keeps::point_arrays, "point array", names_of(surface.point_arrays, all));
  warn_of(keeps::cell_arrays, "cell array", names_of(surface.cell_arrays, all));
  if (!has_only_a_title(surface)) {
    warn_of(keeps::face_groups, "group",
            names_of(surface.groups, [](const Group& group) { return !group.triangles.empty(); }));
  } else if (loses(keeps::face_groups)) {
    notices.note(fmt::format("{}: {} cannot hold the group '{}', which is the whole surface",
                             target.file.string(), target.format, surface.groups.front().name));
  }
  warn_of(keeps::edge_groups, "edge group",
          names_of(surface.groups, [](const Group& group) { return !group.edges.empty(); }));
  if (const Vec3& offset = surface.scanner_offset;
      loses(keeps::scanner_offset) && !lies_on_scan(surface)) {
    notices.warn(fmt::format(
        "{}: {} cannot hold the surface's c_ras: {}add ({:g}, {:g}, {:g}) to meet its scan{}",
        target.file.string(), target.format,
        scanner_axes(surface) == LinearMap{} ? "" : "turn it to the scan's axes, and ", offset.x,
        offset.y, offset.z, is_placing_in_doubt(surface) ? ", unless Workbench has done so" : ""));
  }
  if (loses(keeps::vertex_order)) {
    notices.note(fmt::format("{}: {} keeps no vertex order", target.file.string(), target.format));
  }
}

void warn_unless_ras_millimetres(const std::filesystem::path& file, const Surface& surface,
                                 Notices& notices) {
  if (surface.space == Space::lps) {
    notices.warn(file.string() +
                 ": the coordinates are LPS, and its comment says so, but other programs take this "
                 "format to be RAS, and will show the surface turned by half a turn");
  }
  if (surface.unit && surface.unit != LengthUnit::mm) {
    notices.warn(
        fmt::format("{}: the coordinates are in {}, and its comment says so, but other "
                    "programs take this format to be in mm",
                    file.string(), name_of(*surface.unit)));
  }
  if (!surface.space || !surface.unit) {
    notices.note(
        fmt::format("{}: from now on the coordinates count as{}{}, as is usual in this format",
                    file.string(), surface.space ? "" : " RAS", surface.unit ? "" : " mm"));
  }
}

std::string listed(const std::vector<std::string>& names) {
  constexpr std::size_t most = 20;
  const std::span shown = std::span(names).first(std::min(names.size(), most));
  return fmt::format("'{}'{}", fmt::join(shown, "', '"),
                     names.size() > most ? fmt::format(" and {} more", names.size() - most) : "");
}

std::string storable_name(std::string_view name, std::string_view forbidden) {
  std::string stored(name.empty() ? "_" : name);
  const auto is_forbidden = [&](char letter) {
    return static_cast<unsigned char>(letter) < ' ' || forbidden.find(letter) != std::string::npos;
  };
  std::ranges::replace_if(stored, is_forbidden, '_');
  return stored;
}

std::vector<std::string> storable_names(const std::filesystem::path& file,
                                        const std::vector<Group>& groups,
                                        std::string_view forbidden, Notices& notices) {
  return made_storable(file, "group", names_of(groups, all), forbidden, notices);
}

std::vector<std::string> storable_names(const std::filesystem::path& file,
                                        const std::vector<DataArray>& arrays,
                                        std::string_view forbidden, Notices& notices) {
  return made_storable(file, "array", names_of(arrays, all), forbidden, notices);
}

}  // namespace surfheat
