#include "sim/regions/edge_table.hpp"

#include <limits>

#include "core/parallel_sort.hpp"
#include "kernels/nearest_on_triangle.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/parts.hpp"
#include "mesh/repair/edge_rings.hpp"
#include "mesh/weld.hpp"

namespace surfheat::region {
namespace {

bool needs_open_edges(const Problem& problem, const std::string& name) {
  const RegionDefinition* definition = find_definition(problem, name);
  if (definition == nullptr) {
    return name == boundary;
  }
  return std::holds_alternative<BoundaryWhere>(definition->form) ||
         std::holds_alternative<LoopNear>(definition->form);
}

/// The groups whose edges a region may need.
Names groups_of(const Problem& problem, const std::string& name) {
  Names groups{rim_group(name)};
  if (const RegionDefinition* definition = find_definition(problem, name)) {
    if (const auto* named = std::get_if<NamedGroup>(&definition->form)) {
      groups.insert(named->group);
    } else if (const auto* rim = std::get_if<Rim>(&definition->form)) {
      groups.insert(rim_group(rim->removed));
    }
  }
  return groups;
}

/// Coincident sheets end together, so only the first of them counts.
void add_open_sides(const CleanMesh& clean, const std::vector<Index>& first,
                    std::vector<Side>& sides) {
  const EdgeRings rings(clean.mesh());
  const auto is_open = [&](Index side) {
    bool is_alone = first[side / 3] == side / 3;
    rings.around(side, [&](Index other) { is_alone = is_alone && first[other / 3] == side / 3; });
    return is_alone;
  };
  for (const Index side : indices_where(rings.side_count(), is_open)) {
    sides.push_back({undirected(side_ends(clean.mesh().triangles, side)), side / 3});
  }
}

}  // namespace

Index EdgeTable::find(const Edge& edge) const {
  const auto found = std::ranges::lower_bound(sides, edge, {}, &Side::edge);
  return found != sides.end() && found->edge == edge ? static_cast<Index>(found - sides.begin())
                                                     : no_index;
}

EdgeTable list_edges(const Problem& problem, const Names& names, const Surface& surface,
                     const CleanMesh& clean) {
  Names groups;
  for (const std::string& name : names) {
    groups.merge(groups_of(problem, name));
  }
  std::vector<Edge> named;
  for (const Group& group : surface.groups) {
    if (groups.contains(group.name)) {
      std::ranges::copy(clean_edges(group, clean), std::back_inserter(named));
    }
  }
  const bool needs_open =
      std::ranges::any_of(names, [&](auto& name) { return needs_open_edges(problem, name); });
  if (named.empty() && !needs_open) {
    return {};
  }
  const std::vector<Index> first = first_sheets(clean);
  std::vector<Side> sides = sides_on(clean.mesh(), std::move(named));
  if (needs_open) {
    add_open_sides(clean, first, sides);
    parallel_sort(sides);
  }

  EdgeTable table{sides, {}};
  table.sides.erase(std::ranges::unique(table.sides, {}, &Side::edge).begin(), table.sides.end());
  table.is_open = bools_where(table.size(), [&](Index i) {
    const auto on_edge = std::ranges::equal_range(sides, table.sides[i].edge, {}, &Side::edge);
    return std::ranges::all_of(on_edge, [&](const Side& side) {
      return first[side.triangle] == on_edge.front().triangle;
    });
  });
  return table;
}

BoolArray nearest_loop(const EdgeTable& table, const TriangleMesh& mesh, const Vec3& point) {
  DisjointSets loops(mesh.vertex_count());
  Index nearest = no_index;
  double least = std::numeric_limits<double>::infinity();
  const std::vector<Index> open = indices_of(table.is_open);
  for (const Index i : open) {
    const auto [a, b] = table.sides[i].edge;
    loops.merge(a, b);
    const Vec3 from = mesh.points[a] - point;
    const Vec3 to = mesh.points[b] - point;
    const double distance = norm(from + nearest_on_segment(from, to) * (to - from));
    if (nearest == no_index || distance < least) {
      least = distance;
      nearest = a;
    }
  }
  BoolArray loop(table.size());
  for (const Index i : open) {
    loop[i] = loops.find(table.sides[i].edge[0]) == loops.find(nearest);
  }
  return loop;
}

}  // namespace surfheat::region
