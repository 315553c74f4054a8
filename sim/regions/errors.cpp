#include "sim/regions/errors.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/words.hpp"
#include "mesh/measures.hpp"
#include "mesh/repair/edge_rings.hpp"
#include "sim/regions/names.hpp"
#include "sim/regions/shapes.hpp"

namespace surfheat::region {
namespace {

constexpr std::size_t most_listed = 20;

std::string text_of(const Vec3& point) {
  return fmt::format("({:g}, {:g}, {:g})", point.x, point.y, point.z);
}

SettingError missing(const std::string& key, const char* kind, const std::string& name,
                     std::vector<std::string> names) {
  const std::optional<std::string> nearest = nearest_word(name, names);
  const std::size_t count = names.size();
  names.resize(std::min(count, most_listed));
  return {key,
          fmt::format("the geometry has no {} \"{}\"; it has {}{}{}", kind, name,
                      count == 0 ? "none" : fmt::format("\"{}\"", fmt::join(names, "\", \"")),
                      count > most_listed ? fmt::format(" and {} more", count - most_listed) : "",
                      nearest ? fmt::format(". Did you mean \"{}\"?", *nearest) : "")};
}

std::string too_fine(const TriangleMesh& mesh) {
  return fmt::format(
      "It meets the surface, but may be too small. A region must be wider than {:.2g}, and without "
      "geometry.refine an opening must hold a vertex",
      4 * thinnest_region * norm(bounds_of(mesh).size()));
}

std::string other_space(Space space) {
  return fmt::format(
      "With the signs of x and y turned, it would meet the surface: the geometry is in {}, so see "
      "whether these coordinates are in {} (geometry.space)",
      space == Space::lps ? "LPS" : "RAS", space == Space::lps ? "RAS" : "LPS");
}

std::string hint(const Sphere& sphere, const Surface& surface, const TriangleMesh& mesh) {
  const double distance = distance_to(mesh, sphere.centre);
  if (distance <= sphere.radius) {
    return too_fine(mesh);
  }
  if (surface.space && distance_to(mesh, swap_lps_and_ras(sphere.centre)) <= sphere.radius) {
    return other_space(*surface.space);
  }
  return fmt::format("The surface is {:g} from the centre, and the radius is {:g}", distance,
                     sphere.radius);
}

std::string hint(const Box& box, const Surface& surface, const TriangleMesh& mesh) {
  if (reaches(mesh, box)) {
    return too_fine(mesh);
  }
  const Box turned{{-box.max.x, -box.max.y, box.min.z}, {-box.min.x, -box.min.y, box.max.z}};
  return surface.space && reaches(mesh, turned) ? other_space(*surface.space) : "";
}

std::string hint(const ArrayIs& form, const Surface& surface, const TriangleMesh& /*mesh*/) {
  const DataArray* array = find_array(surface.cell_arrays, form.array);
  array = array != nullptr ? array : find_array(surface.point_arrays, form.array);
  std::set<double> values;
  for (const double value : array->values) {
    if (!std::isnan(value) && values.insert(value).second && values.size() > most_listed) {
      return fmt::format("Array \"{}\" has many values, and only an equal one counts", form.array);
    }
  }
  return fmt::format("Array \"{}\" has the values {:g}", form.array, fmt::join(values, ", "));
}

std::string hint(const Rim& rim, const Surface& /*surface*/, const TriangleMesh& /*mesh*/) {
  return fmt::format("Removing \"{}\" opened no edge of what is left", rim.removed);
}

template <class Form>
std::string hint(const Form& /*form*/, const Surface& /*surface*/, const TriangleMesh& /*mesh*/) {
  return "";
}

bool is_closed(const TriangleMesh& mesh) {
  const EdgeRings rings(mesh);
  for (Index side = 0; side < rings.side_count(); ++side) {
    if (rings.is_open(side)) {
      return false;
    }
  }
  return true;
}

std::string likely_cause(const RegionDefinition& definition, const Surface& surface,
                         const TriangleMesh& mesh) {
  const bool is_boundary = std::holds_alternative<BoundaryWhere>(definition.form);
  if ((is_boundary || std::holds_alternative<LoopNear>(definition.form) ||
       std::ranges::count(operands_of(definition), boundary) > 0) &&
      is_closed(mesh)) {
    return "The surface is closed, so it has no open edge: geometry.remove cuts openings";
  }
  if (!definition.except.empty()) {
    return "See whether `except` takes all of it away";
  }
  if (is_boundary) {
    return "Both ends of an open edge must satisfy the condition, so allow for rounding";
  }
  return std::visit([&](const auto& form) { return hint(form, surface, mesh); }, definition.form);
}

}  // namespace

SettingError undefined_condition(const std::string& key, const Expression& condition,
                                 const Vec3& point) {
  return {key, fmt::format("\"{}\" is NaN at {}, so neither true nor false; guard it with && or ?:",
                           condition.text(), text_of(point))};
}

SettingError unusable_array(const std::string& key, const std::string& name,
                            const Surface& surface) {
  std::vector<std::string> names;
  for (const auto* arrays : {&surface.cell_arrays, &surface.point_arrays}) {
    for (const DataArray& array : *arrays) {
      if (array.name == name) {
        return {key,
                fmt::format("expected an array of single numbers, but \"{}\" has {} components",
                            name, array.components)};
      }
      names.push_back(array.name);
    }
  }
  return missing(key, "array", name, std::move(names));
}

SettingError missing_group(const std::string& key, const std::string& name, const Surface& surface,
                           const Problem& problem) {
  std::vector<std::string> names;
  std::ranges::transform(surface.groups, std::back_inserter(names), &Group::name);
  for (const RegionDefinition& definition : problem.regions) {
    std::erase(names, rim_group(definition.name));
    std::erase(names, contact_group(definition.name));
    std::erase(names, uncut_group(definition.name));
  }
  return missing(key, "group", name, std::move(names));
}

SettingError stray_line(const std::string& key, const std::string& group, const Vec3& from,
                        const Vec3& to) {
  return {key, fmt::format("group \"{}\" has a line from {} to {} that is no edge of a triangle; "
                           "embed the curve in the surface when meshing",
                           group, text_of(from), text_of(to))};
}

SettingError empty_region(const RegionDefinition& definition, const std::string& complaint,
                          const Surface& surface, const TriangleMesh& mesh) {
  const auto [low, high] = bounds_of(mesh);
  const std::string cause = likely_cause(definition, surface, mesh);
  return {key_of(definition.name),
          fmt::format("{}; the geometry's bounds are x {:g} to {:g}, y {:g} to {:g}, z {:g} to "
                      "{:g}{}{}",
                      complaint, low.x, high.x, low.y, high.y, low.z, high.z,
                      surface.unit ? fmt::format(" {}", name_of(*surface.unit)) : "",
                      cause.empty() ? "" : ". " + cause)};
}

}  // namespace surfheat::region
