#include "sim/domain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/parallel.hpp"
#include "mesh/repair/shells.hpp"
#include "mesh/words.hpp"
#include "sim/model/setting_error.hpp"

namespace surfheat {
namespace {

void report_repairs(const CleanMesh& clean, Notices& notices) {
  if (clean.joined_vertices > 0) {
    notices.note(
        fmt::format("joined {} vertices to others within {:.3g}, so that heat crosses their seams; "
                    "geometry.join_tolerance sets that distance, and false turns it off",
                    clean.joined_vertices, clean.join_tolerance));
  }
  if (clean.degenerate_triangles + clean.repeated_triangles > 0) {
    notices.note(fmt::format("{} triangles without area and {} repeated ones carry no heat",
                             clean.degenerate_triangles, clean.repeated_triangles));
  }
  if (clean.unused_vertices > 0) {
    notices.note(fmt::format("{} vertices are unused, and hold NaN", clean.unused_vertices));
  }
}

}  // namespace

Domain::Domain(const Surface& surface, std::optional<double> join_tolerance, Notices& notices)
    : surface_(surface),
      clean_(clean_mesh(surface.mesh, join_tolerance)),
      multiplicity_(clean_.mesh.points.size()) {
  if (clean_.mesh.triangles.empty()) {
    throw clean_.joined_vertices > 0 && join_tolerance > 0.0
        ? SettingError("geometry.join_tolerance", "it is so large that no triangle keeps any area")
        : SettingError("geometry.file", "no triangle of the surface has any area");
  }
  for (const Index unknown : clean_.vertex_of) {
    if (unknown != no_index) {
      ++multiplicity_[unknown];
    }
  }
  report_repairs(clean_, notices);
}

std::vector<double> Domain::evaluate(const Value& value, const std::string& key) const {
  std::vector<double> values;
  if (const auto* expression = std::get_if<Expression>(&value)) {
    values = from_expression(*expression);
  } else if (const auto* array = std::get_if<ArrayName>(&value)) {
    values = from_array(array->name, key);
  } else {
    values = from_vertices(std::get<VertexValues>(value).values, key);
  }

  const auto is_bad = [](double number) { return !std::isfinite(number); };
  if (const auto bad = std::ranges::find_if(values, is_bad); bad != values.end()) {
    const Vec3& point = mesh().points[bad - values.begin()];
    throw SettingError(
        key, fmt::format("expected a finite number everywhere, but it is {} at ({:g}, {:g}, {:g}); "
                         "{} of {} vertices are not finite",
                         std::isnan(*bad) ? "NaN" : "infinite", point.x, point.y, point.z,
                         std::ranges::count_if(values, is_bad), values.size()));
  }
  return values;
}

std::vector<double> Domain::share_among_vertices(const std::vector<double>& amounts) const {
  std::vector<double> shares(clean_.vertex_of.size());
  parallel_for(count_of(shares), [&](Index vertex) {
    const Index unknown = clean_.vertex_of[vertex];
    shares[vertex] = unknown == no_index ? 0 : amounts[unknown] / multiplicity_[unknown];
  });
  return shares;
}

std::vector<double> Domain::from_expression(const Expression& expression) const {
  const bool uses_normal = expression.uses(Variable::nx) || expression.uses(Variable::ny) ||
                           expression.uses(Variable::nz);
  const std::vector<Vec3> normals = uses_normal ? outward_normals(mesh()) : std::vector<Vec3>();
  std::vector<double> values(mesh().points.size());
  parallel_for(mesh().vertex_count(), [&](Index unknown) {
    values[unknown] = expression({mesh().points[unknown], uses_normal ? normals[unknown] : Vec3{}});
  });
  return values;
}

std::vector<double> Domain::from_array(const std::string& name, const std::string& key) const {
  const DataArray* array = find_array(surface_.point_arrays, name);
  if (array == nullptr) {
    std::vector<std::string> names;
    for (const DataArray& other : surface_.point_arrays) {
      names.push_back(other.name);
    }
    const std::optional<std::string> nearest = nearest_word(name, names);
    throw SettingError(
        key, fmt::format("the geometry has no point array \"{}\"{}; it has {}{}", name,
                         find_array(surface_.cell_arrays, name) ? ", only a cell array" : "",
                         names.empty() ? "none" : fmt::format("\"{}\"", fmt::join(names, "\", \"")),
                         nearest ? fmt::format(". Did you mean \"{}\"?", *nearest) : ""));
  }
  if (array->components != 1) {
    throw SettingError(key, fmt::format("expected one number a vertex, but array \"{}\" has {}",
                                        name, array->components));
  }
  return from_vertices(array->values, key);
}

std::vector<double> Domain::from_vertices(const std::vector<double>& values,
                                          const std::string& key) const {
  if (values.size() != clean_.vertex_of.size()) {
    throw SettingError(key, fmt::format("there are {} values, but the geometry has {} vertices",
                                        values.size(), clean_.vertex_of.size()));
  }
  std::vector<double> means(multiplicity_.size());
  for (Index vertex = 0; vertex < count_of(values); ++vertex) {
    if (const Index unknown = clean_.vertex_of[vertex]; unknown != no_index) {
      means[unknown] += values[vertex] / multiplicity_[unknown];
    }
  }
  return means;
}

}  // namespace surfheat
