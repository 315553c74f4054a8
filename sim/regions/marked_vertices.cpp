#include "sim/regions/marked_vertices.hpp"

#include <algorithm>
#include <utility>

#include "core/parallel_sets.hpp"
#include "sim/regions/names.hpp"

namespace surfheat::region {
namespace {

std::string fixed_group(const std::string& key) {
  return "fixed:" + key.substr(key_of("").size());
}

/// With those that they unite or intersect, but not those that they except.
Names fixed_regions(const Problem& problem) {
  std::vector<std::string> pending;
  for (const Condition& condition : problem.conditions) {
    if (condition.type == ConditionType::fixed) {
      pending.push_back(condition.region);
    }
  }
  Names names;
  while (!pending.empty()) {
    const RegionDefinition* definition = find_definition(problem, pending.back());
    pending.pop_back();
    if (definition != nullptr && names.insert(definition->name).second) {
      std::ranges::copy(operands_of(*definition), std::back_inserter(pending));
    }
  }
  return names;
}

/// Calls `visit(edge)` for each side of the triangle whose ends are both marked.
template <class Visit>
void for_marked_sides(const Triangle& corners, const BoolArray& is_marked, const Visit& visit) {
  for (int k = 0; k < 3; ++k) {
    if (const auto [a, b] = std::minmax(corners[k], corners[(k + 1) % 3]);
        a != b && is_marked[a] && is_marked[b]) {
      visit(Edge{a, b});
    }
  }
}

}  // namespace

bool is_among(double value, const std::vector<double>& wanted, const DataArray& array) {
  return std::ranges::any_of(wanted, [&](double each) {
    return array.type == ScalarType::float32 ? static_cast<float>(each) == static_cast<float>(value)
                                             : each == value;
  });
}

Group group_between(const TriangleMesh& mesh, const BoolArray& is_marked, std::string name) {
  const auto is_whole = [&](Index triangle) {
    return std::ranges::all_of(mesh.triangles[triangle],
                               [&](Index each) { return is_marked[each]; });
  };
  Group group{std::move(name), indices_where(mesh.triangle_count(), is_whole)};
  group.edges = collect<Edge>(mesh.triangle_count(), [&](Index triangle, std::vector<Edge>& edges) {
    if (!is_whole(triangle)) {
      for_marked_sides(mesh.triangles[triangle], is_marked,
                       [&](const Edge& edge) { edges.push_back(edge); });
    }
  });
  std::ranges::sort(group.edges);
  group.edges.erase(std::ranges::unique(group.edges).begin(), group.edges.end());
  return group;
}

void note_fixed_vertices(Surface& surface, const Problem& problem) {
  for (const std::string& name : fixed_regions(problem)) {
    const auto* form = std::get_if<ArrayIs>(&find_definition(problem, name)->form);
    const DataArray* array =
        form == nullptr ? nullptr : find_array(surface.point_arrays, form->array);
    const std::string group = fixed_group(key_of(name));
    std::erase_if(surface.groups, [&](const Group& other) { return other.name == group; });
    if (array != nullptr && array->components == 1) {
      const BoolArray is_marked = bools_where(count_of(array->values), [&](Index vertex) {
        return is_among(array->values[vertex], form->values, *array);
      });
      surface.groups.push_back(group_between(surface.mesh, is_marked, group));
    }
  }
}

// A lone marked vertex is in no group. It keeps what it gains, since a fixed point has no limit.
void unmark_gained_vertices(const Surface& surface, const std::string& key, BoolArray& is_marked) {
  const Group* group = find_group(surface, fixed_group(key));
  if (group == nullptr) {
    return;
  }
  const TriangleMesh& mesh = surface.mesh;
  ConcurrentSets patches(mesh.vertex_count());
  parallel_for(mesh.triangle_count(), [&](Index triangle) {
    for_marked_sides(mesh.triangles[triangle], is_marked,
                     [&](const Edge& edge) { patches.merge(edge[0], edge[1]); });
  });
  BoolArray is_member(is_marked.size());
  BoolArray has_member(is_marked.size());
  const auto enter = [&](Index vertex) {
    is_member[vertex] = has_member[patches.find(vertex)] = true;
  };
  for (const Index triangle : group->triangles) {
    std::ranges::for_each(mesh.triangles[triangle], enter);
  }
  for (const Edge& edge : group->edges) {
    std::ranges::for_each(edge, enter);
  }
  parallel_for(mesh.vertex_count(), [&](Index vertex) {
    is_marked[vertex] =
        is_member[vertex] || (is_marked[vertex] && !has_member[patches.find(vertex)]);
  });
}

}  // namespace surfheat::region
