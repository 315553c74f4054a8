#include "mesh/groups.hpp"

#include <map>

#include "mesh/flags.hpp"

namespace surfheat {
namespace {

Flags vertices_of_group(const Surface& surface, const std::string& name) {
  Flags vertices(surface.mesh.points.size());
  for (const Group& group : surface.groups) {
    if (group.name == name) {
      vertices |=
          corners_of(surface.mesh, flags_at(surface.mesh.triangles.size(), group.triangles));
      for (const auto [from, to] : group.edges) {
        vertices[from] = vertices[to] = true;
      }
    }
  }
  return vertices;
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

std::vector<std::array<Flags, 2>> vertices_kept_apart(const Surface& surface) {
  std::vector<std::array<Flags, 2>> pairs;
  pairs.reserve(surface.joints.apart.size());
  for (const auto& [first, second] : surface.joints.apart) {
    pairs.push_back({vertices_of_group(surface, first), vertices_of_group(surface, second)});
  }
  return pairs;
}

}  // namespace surfheat
