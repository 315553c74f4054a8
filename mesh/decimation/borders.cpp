#include "mesh/decimation/borders.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "mesh/bool_array.hpp"
#include "mesh/groups.hpp"
#include "mesh/repair/edge_rings.hpp"

namespace surfheat {
namespace {

bool has_same_values(const DataArray& array, std::size_t a, std::size_t b) {
  const std::size_t width = array.components;
  const std::span values(array.values);
  return std::ranges::equal(
      values.subspan(a * width, width), values.subspan(b * width, width),
      [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); });
}

BoolArray border_sides(const Surface& surface, const EdgeRings& rings) {
  const std::vector<Index> combination = group_combinations(surface);
  BoolArray borders = bools_where(rings.side_count(), [&](Index side) {
    return rings.twin(side) == no_index ||
           combination[side / 3] != combination[rings.twin(side) / 3];
  });
  for (const DataArray& array : surface.cell_arrays) {
    const BoolArray changes = bools_where(rings.side_count(), [&](Index side) {
      return !has_same_values(array, side / 3, rings.next(side) / 3);
    });
    // An array that changes more often is a field, with no patches to keep.
    if (count_of(indices_of(changes)) <= rings.side_count() / 4) {
      borders |= changes;
    }
  }
  return borders;
}

}  // namespace

Borders find_borders(const Surface& surface) {
  const TriangleMesh& mesh = surface.mesh;
  Borders borders{std::vector<Edge>(mesh.points.size(), {no_index, no_index}),
                  BoolArray(mesh.points.size())};
  std::set<Edge> edges;
  for (const Index side : indices_of(border_sides(surface, EdgeRings(mesh)))) {
    edges.insert(undirected(side_ends(mesh.triangles, side)));
  }
  for (const Group& group : surface.groups) {
    std::map<Index, int> uses;
    for (const Edge& edge : std::set(group.edges.begin(), group.edges.end())) {
      edges.insert(edge);
      ++uses[edge[0]];
      ++uses[edge[1]];
    }
    for (const auto& [vertex, count] : uses) {
      borders.corners[vertex] = borders.corners[vertex] || count != 2;
    }
  }
  for (const Edge& edge : edges) {
    for (int end = 0; end < 2; ++end) {
      Edge& neighbours = borders.neighbours[edge[end]];
      borders.corners[edge[end]] = borders.corners[edge[end]] || neighbours[1] != no_index;
      neighbours[neighbours[0] == no_index ? 0 : 1] = edge[1 - end];
    }
  }
  for (Index vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
    Edge& neighbours = borders.neighbours[vertex];
    if (borders.corners[vertex] || (neighbours[0] != no_index && neighbours[1] == no_index)) {
      borders.corners[vertex] = true;
      neighbours = {no_index, no_index};
    }
  }
  return borders;
}

}  // namespace surfheat
