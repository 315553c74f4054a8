#include "mesh/sides.hpp"

#include "mesh/bool_array.hpp"
#include "mesh/repair/edge_rings.hpp"

namespace surfheat {

Buckets<Index> triangles_around(const TriangleMesh& mesh) {
  return {mesh.vertex_count(), mesh.triangle_count(), [&](Index triangle, const auto& put) {
            for (const Index vertex : mesh.triangles[triangle]) {
              put(vertex, triangle);
            }
          }};
}

std::vector<Side> sides_between(const TriangleMesh& mesh, const BoolArray& vertices) {
  const BoolArray has_side = bools_where(mesh.triangle_count(), [&](Index triangle) {
    const auto [a, b, c] = mesh.triangles[triangle];
    return vertices[a] ? vertices[b] || vertices[c] : vertices[b] && vertices[c];
  });
  std::vector<Side> sides;
  for (const Index triangle : indices_of(has_side)) {
    for (int k = 0; k < 3; ++k) {
      const Edge edge = undirected(side_ends(mesh.triangles[triangle], k));
      if (vertices[edge[0]] && vertices[edge[1]]) {
        sides.push_back({edge, triangle});
      }
    }
  }
  std::ranges::sort(sides);
  return sides;
}

std::vector<Side> sides_on(const TriangleMesh& mesh, std::vector<Edge> edges) {
  if (edges.empty()) {
    return {};
  }
  BoolArray ends(mesh.points.size());
  for (Edge& edge : edges) {
    edge = undirected(edge);
    ends[edge[0]] = ends[edge[1]] = true;
  }
  std::ranges::sort(edges);
  std::vector<Side> sides = sides_between(mesh, ends);
  std::erase_if(sides,
                [&](const Side& side) { return !std::ranges::binary_search(edges, side.edge); });
  return sides;
}

}  // namespace surfheat
