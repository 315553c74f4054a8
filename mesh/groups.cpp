#include "mesh/groups.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <map>

#include "core/buckets.hpp"
#include "core/errors.hpp"
#include "core/words.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/repair/triangles.hpp"
#include "mesh/weld.hpp"

namespace surfheat {
namespace {

BoolArray vertices_of_group(const Surface& surface, const std::string& name) {
  BoolArray vertices(surface.mesh.points.size());
  for (const Group& group : surface.groups) {
    if (group.name == name) {
      vertices |=
          corners_of(surface.mesh, bools_at(surface.mesh.triangles.size(), group.triangles));
      for (const auto [from, to] : group.edges) {
        vertices[from] = vertices[to] = true;
      }
    }
  }
  return vertices;
}

[[noreturn]] void refuse_group(const std::vector<Group>& groups, const std::string& name) {
  std::vector<std::string> names;
  for (const Group& group : groups) {
    if (group.edges.empty() || !group.triangles.empty()) {
      names.push_back(group.name);
    } else if (group.name == name) {
      throw BadInput(fmt::format("group '{}' has only edges, and a surface is needed", name));
    }
  }
  if (names.empty()) {
    throw BadInput(fmt::format("no group is named '{}': it has no groups of faces", name));
  }
  constexpr std::size_t most_shown = 200;
  const std::optional<std::string> nearest = nearest_word(name, names);
  throw BadInput(
      fmt::format("no group is named '{}'{}; its groups of faces are '{}'{}", name,
                  nearest ? fmt::format(" (did you mean '{}'?)", *nearest) : "",
                  fmt::join(std::span(names).first(std::min(names.size(), most_shown)), "', '"),
                  names.size() > most_shown ? " and more" : ""));
}

void drop_loose_edges(Surface& surface) {
  const TriangleMesh& mesh = surface.mesh;
  const Buckets<Index> triangles_at(mesh.vertex_count(), [&](const auto& put) {
    for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
      for (const Index vertex : mesh.triangles[triangle]) {
        put(vertex, triangle);
      }
    }
  });
  for (Group& group : surface.groups) {
    std::erase_if(group.edges, [&](const Edge& edge) {
      return std::ranges::none_of(triangles_at[edge[0]], [&](Index triangle) {
        return std::ranges::binary_search(triangles_at[edge[1]], triangle);
      });
    });
  }
}

}  // namespace

std::vector<Index> group_combinations(const Surface& surface) {
  std::vector<Index> combinations(surface.mesh.triangles.size());
  Index count = 1;
  for (const Group& group : surface.groups) {
    std::map<Index, Index> renamed;
    const Index first_new = count;
    for (const Index triangle : group.triangles) {
      if (combinations[triangle] < first_new) {
        const auto [entry, is_new] = renamed.try_emplace(combinations[triangle], count);
        count += is_new ? 1 : 0;
        combinations[triangle] = entry->second;
      }
    }
  }
  return combinations;
}

std::vector<std::array<BoolArray, 2>> vertices_kept_apart(const Surface& surface) {
  std::vector<std::array<BoolArray, 2>> pairs;
  pairs.reserve(surface.joints.apart.size());
  for (const auto& [first, second] : surface.joints.apart) {
    pairs.push_back({vertices_of_group(surface, first), vertices_of_group(surface, second)});
  }
  return pairs;
}

void keep_group(Surface& surface, const std::string& name) {
  const auto group = std::ranges::find(surface.groups, name, &Group::name);
  if (group == surface.groups.end() || group->triangles.empty()) {
    refuse_group(surface.groups, name);
  }
  const TriangleMesh& mesh = surface.mesh;
  CleanMesh kept{{mesh.points, {}},
                 all_indices(mesh.vertex_count()),
                 indices_of(bools_at(mesh.triangles.size(), group->triangles))};
  for (const Index triangle : kept.source_triangle) {
    kept.own_mesh.triangles.push_back(mesh.triangles[triangle]);
  }
  // No vertex changes, so its values need no mean.
  std::vector<DataArray> point_arrays = std::exchange(surface.point_arrays, {});
  weld(surface, std::move(kept));
  surface.point_arrays = std::move(point_arrays);
  drop_loose_edges(surface);
  std::erase_if(surface.groups,
                [](const Group& other) { return other.triangles.empty() && other.edges.empty(); });
}

}  // namespace surfheat
