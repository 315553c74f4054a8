#include "sim/regions/selector.hpp"

#include <atomic>

#include "core/errors.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/measures.hpp"
#include "mesh/repair/triangles.hpp"
#include "mesh/weld.hpp"
#include "sim/formulas/building.hpp"
#include "sim/regions/errors.hpp"
#include "sim/regions/joining.hpp"
#include "sim/regions/marked_vertices.hpp"
#include "sim/regions/shapes.hpp"

namespace surfheat::region {
namespace {

/// The least where all differ, so that each triangle has just one label, however it is wound.
double majority(double a, double b, double c) {
  if (a == b || a == c) {
    return a;
  }
  return b == c ? b : std::fmin(a, std::fmin(b, c));
}

/// A vertex on a fold belongs to each face that meets there.
template <class Test>
bool holds_at(Index vertex, const TriangleMesh& mesh, const Normals* normals, const Test& test) {
  return normals == nullptr
             ? test({mesh.points[vertex]})
             : std::ranges::any_of(normals->sheets_at(vertex), [&](const auto& sheet) {
                 return test({mesh.points[vertex], sheet.normal});
               });
}

/// How many levels of regions a region is built from. Throws where that, with the `depth` at which
/// it is named, is more than may be worked out by recursion.
int nesting_of(const Problem& problem, const std::string& name, int depth,
               std::map<std::string, int>& known) {
  constexpr int max_nesting = 1000;
  const auto [entry, is_new] = known.emplace(name, 0);
  if (depth + entry->second > max_nesting) {
    throw SettingError(key_of(name), "regions are nested too deeply here: the limit is " +
                                         std::to_string(max_nesting) + " levels");
  }
  if (const RegionDefinition* definition = is_new ? find_definition(problem, name) : nullptr) {
    for (const std::vector<std::string>& names : {operands_of(*definition), definition->except}) {
      for (const std::string& other : names) {
        entry->second = std::max(entry->second, 1 + nesting_of(problem, other, depth + 1, known));
      }
    }
  }
  return entry->second;
}

}  // namespace

Selector::Selector(const Problem& problem, const Names& names, const Surface& surface,
                   const CleanMesh& clean)
    : problem_(problem),
      surface_(surface),
      clean_(clean),
      mesh_(clean.mesh()),
      edges_(list_edges(problem, names, surface, clean)),
      slack_(border_slack(clean.mesh())),
      runs_(bounds_of_runs(clean.mesh())) {
  std::map<std::string, int> heights;
  for (const RegionDefinition& definition : problem.regions) {
    nesting_of(problem, definition.name, 0, heights);
  }
}

const Members& Selector::members(const std::string& name) {
  if (const auto found = known_.find(name); found != known_.end()) {
    return found->second;
  }
  Members result;
  const RegionDefinition* definition = find_definition(problem_, name);
  if (definition == nullptr) {
    result = name == boundary ? of_edges({edges_.is_open}) : select(Everything{}, key_of(name));
  } else if (is_removed(problem_, name) && find_group(surface_, rim_group(name)) != nullptr) {
    result = no_members(mesh_, edges_);
    result.covered_edges = {rim_of(name)};
  } else {
    try {
      result = members_of_form(*definition);
      for (const std::string& other : definition->except) {
        subtract(result, members(other), mesh_, edges_);
      }
    } catch (const TooIntricate& error) {
      throw SettingError(key_of(name), error.what());
    }
  }
  return known_[name] = std::move(result);
}

Members Selector::members_of_form(const RegionDefinition& definition) {
  return std::visit([&](const auto& form) { return select(form, key_of(definition.name)); },
                    definition.form);
}

Region Selector::region(const std::string& name) {
  const Members& found = members(name);
  return coverer().to_region(found);
}

const Normals& Selector::normals() {
  return normals_ ? *normals_ : normals_.emplace(clean_);
}

template <class Test>
Members Selector::where(const Test& test, const Normals* normals,
                        std::span<const Enclosure> by_run) const {
  const auto at_vertex = [&](Index vertex) { return holds_at(vertex, mesh_, normals, test); };
  const auto on_triangle = [&](const Vec3& point, Index triangle) {
    return test({point, normals ? normals->of_triangle(triangle) : Vec3{}});
  };
  const auto at_centroid = [&](Index i) {
    const bool is_settled = !by_run.empty() && by_run[i / run_of_triangles].is_point();
    return is_settled ? bytecode::is_true(by_run[i / run_of_triangles].low)
                      : on_triangle(triangle_centroid(mesh_.corners(i)), i);
  };
  const auto at_middle = [&](Index i) {
    return on_triangle(middle_of(i), edges_.sides[i].triangle);
  };
  return of_points(bools_where(mesh_.vertex_count(), at_vertex),
                   bools_where(mesh_.triangle_count(), at_centroid),
                   bools_where(edges_.size(), at_middle));
}

Members Selector::with_outline(Members members, const Bytecode& condition) const {
  coverer().cross_triangles(condition, members.triangles);
  coverer().cross_edges(condition, BoolArray(true, edges_.size()), members.covered_edges);
  return members;
}

Members Selector::select(const Everything& /*form*/, const std::string& /*key*/) const {
  return of_points(BoolArray(true, mesh_.points.size()), BoolArray(true, mesh_.triangles.size()),
                   BoolArray(true, edges_.size()));
}

Members Selector::select(const Sphere& form, const std::string& /*key*/) const {
  return with_outline(
      where([&](const Variables& at) { return contains(form, at.position, slack_); }),
      condition_of(form));
}

Members Selector::select(const Box& form, const std::string& /*key*/) const {
  return with_outline(
      where([&](const Variables& at) { return contains(form, at.position, slack_); }),
      condition_of(form, mesh_, slack_));
}

Members Selector::select(const Where& form, const std::string& key) {
  const Normals* outward = uses_normal(form.condition.code()) ? &normals() : nullptr;
  std::atomic<bool> saw_nan = false;
  const Quadrature formula(form.condition.code());
  Members result = where(
      [&](const Variables& at) {
        const double value = form.condition(at);
        if (std::isnan(value)) {
          saw_nan.store(true, std::memory_order_relaxed);
        }
        return bytecode::is_true(value);
      },
      outward, tabulate(runs_.size(), [&](std::size_t run) {
        return formula.within(box_around(runs_[run], {})).range;
      }));
  if (saw_nan) {
    const Members undefined =
        where([&](const Variables& at) { return std::isnan(form.condition(at)); }, outward);
    if (const auto vertices = indices_of(undefined.vertices); !vertices.empty()) {
      throw undefined_condition(key, form.condition, mesh_.points[vertices[0]]);
    }
    if (const auto triangles = indices_of(undefined.triangles.flags); !triangles.empty()) {
      throw undefined_condition(key, form.condition,
                                triangle_centroid(mesh_.corners(triangles[0])));
    }
  }
  return with_outline(std::move(result), build::truth(form.condition.code()));
}

Members Selector::select(const ArrayIs& form, const std::string& key) const {
  const DataArray* cells = find_array(surface_.cell_arrays, form.array);
  const DataArray* array = cells != nullptr ? cells : find_array(surface_.point_arrays, form.array);
  if (array == nullptr || array->components != 1) {
    throw unusable_array(key, form.array, surface_);
  }
  const std::vector<double>& values = array->values;
  const auto is_wanted = [&](double value) { return is_among(value, form.values, *array); };
  BoolArray wanted = bools_where(count_of(values), [&](Index i) { return is_wanted(values[i]); });
  if (cells != nullptr) {
    return of_source_triangles(wanted);
  }

  unmark_gained_vertices(surface_, key, wanted);
  BoolArray vertices(mesh_.points.size());
  for (const Index vertex : indices_of(wanted)) {
    if (clean_.vertex_of[vertex] != no_index) {
      vertices[clean_.vertex_of[vertex]] = true;
    }
  }
  BoolArray triangles = bools_where(mesh_.triangle_count(), [&](Index triangle) {
    const auto [a, b, c] = surface_.mesh.triangles[clean_.source_triangle[triangle]];
    return is_wanted(majority(values[a], values[b], values[c]));
  });
  const BoolArray middles =
      bools_where(edges_.size(), [&](Index i) { return triangles[edges_.sides[i].triangle]; });
  Members result = of_points(std::move(vertices), std::move(triangles), middles);
  result.is_sampled = true;
  return result;
}

Members Selector::select(const InImage& form, const std::string& key) const {
  const auto inside_at = [&](std::span<const Vec3> points) {
    std::vector<double> samples;
    try {
      samples = form.inside.sample(points);
    } catch (const SettingError&) {
      throw;
    } catch (const BadInput& error) {
      throw SettingError(key, error.what());
    }
    return bools_where(count_of(points), [&](Index i) { return bytecode::is_true(samples[i]); });
  };
  BoolArray vertices = inside_at(mesh_.points);
  BoolArray triangles = inside_at(tabulate(
      mesh_.triangle_count(), [&](Index i) { return triangle_centroid(mesh_.corners(i)); }));
  const RawVector<Vec3> middles = tabulate(edges_.size(), [&](Index i) { return middle_of(i); });
  Members result = of_points(std::move(vertices), std::move(triangles),
                             middles.empty() ? BoolArray() : inside_at(middles));
  result.is_sampled = true;
  return result;
}

Members Selector::select(const BoundaryWhere& form, const std::string& key) {
  const Normals* outward = uses_normal(form.condition.code()) ? &normals() : nullptr;
  const auto holds = [&](const Variables& at) {
    const double value = form.condition(at);
    if (std::isnan(value)) {
      throw undefined_condition(key, form.condition, at.position);
    }
    return value != 0;
  };
  Items edges{BoolArray(edges_.size())};
  for (const Index i : indices_of(edges_.is_open)) {
    edges.flags[i] = std::ranges::count_if(edges_.sides[i].edge, [&](Index vertex) {
                       return holds_at(vertex, mesh_, outward, holds);
                     }) == 2;
  }
  coverer().cross_edges(build::truth(form.condition.code()), edges_.is_open, edges);
  return of_edges(edges);
}

Members Selector::select(const Rim& form, const std::string& key) const {
  if (!is_removed(problem_, form.removed)) {
    throw SettingError(key, "\"" + form.removed + "\" has no rim, as it is not in geometry.remove");
  }
  return of_edges({rim_of(form.removed)});
}

Members Selector::select(const LoopNear& form, const std::string& /*key*/) const {
  return of_edges({nearest_loop(edges_, mesh_, form.point)});
}

Members Selector::select(const NamedGroup& form, const std::string& key) const {
  if (find_group(surface_, form.group) == nullptr) {
    throw missing_group(key, form.group, surface_, problem_);
  }
  BoolArray triangles(surface_.mesh.triangles.size());
  BoolArray edges(edges_.size());
  // Gmsh lets a group of lines and a group of faces share a name.
  for (const Group& group : surface_.groups) {
    if (group.name != form.group) {
      continue;
    }
    for (const Index triangle : group.triangles) {
      triangles[triangle] = true;
    }
    for (const Edge& edge : clean_edges(group, clean_)) {
      const Index place = edges_.find(edge);
      if (place == no_index) {
        throw stray_line(key, form.group, mesh_.points[edge[0]], mesh_.points[edge[1]]);
      }
      edges[place] = true;
    }
  }
  Members result = of_source_triangles(triangles);
  result.edges = {edges};
  result.covered_edges |= result.edges;
  return result;
}

Members Selector::select(const Union& form, const std::string& /*key*/) {
  Members result = no_members(mesh_, edges_);
  for (const std::string& name : form.regions) {
    unite(result, members(name));
  }
  return result;
}

Members Selector::select(const Intersection& form, const std::string& key) {
  Members result = select(Everything{}, key);
  for (const std::string& name : form.regions) {
    intersect(result, members(name));
  }
  return result;
}

Members Selector::of_points(BoolArray vertices, BoolArray triangles,
                            const BoolArray& edge_middles) const {
  BoolArray covered = bools_where(edges_.size(), [&](Index i) {
    const auto [a, b] = edges_.sides[i].edge;
    return vertices[a] == vertices[b] ? vertices[a] : edge_middles[i];
  });
  BoolArray own = vertices;
  return {{std::move(triangles)},
          std::move(vertices),
          std::move(own),
          {BoolArray(edges_.size())},
          {std::move(covered)}};
}

Members Selector::of_source_triangles(const BoolArray& flags) const {
  Members result = no_members(mesh_, edges_);
  result.triangles.flags = bools_where(mesh_.triangle_count(),
                                       [&](Index i) { return flags[clean_.source_triangle[i]]; });
  result.vertices = corners_of(mesh_, result.triangles.flags);
  result.covered_edges.flags = bools_where(edges_.size(), [&](Index i) {
    const auto& [edge, triangle] = edges_.sides[i];
    return edges_.is_open[i] ? result.triangles.flags[triangle]
                             : result.vertices[edge[0]] && result.vertices[edge[1]];
  });
  return result;
}

Members Selector::of_edges(const Items& edges) const {
  Members result = no_members(mesh_, edges_);
  result.edges = result.covered_edges = edges;
  return result;
}

BoolArray Selector::rim_of(const std::string& removed) const {
  BoolArray rim(edges_.size());
  if (const Group* group = find_group(surface_, rim_group(removed))) {
    for (const Edge& edge : clean_edges(*group, clean_)) {
      if (const Index place = edges_.find(edge); place != no_index) {
        rim[place] = true;
      }
    }
  }
  return rim;
}

Vec3 Selector::middle_of(Index edge) const {
  const auto [a, b] = edges_.sides[edge].edge;
  return 0.5 * (mesh_.points[a] + mesh_.points[b]);
}

}  // namespace surfheat::region
