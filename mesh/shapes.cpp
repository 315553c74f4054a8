#include "mesh/shapes.hpp"

#include <algorithm>
#include <map>
#include <numbers>

#include "mesh/measures.hpp"

namespace surfheat {
namespace {

/// The corners are the cyclic permutations of (0, +-1, +-phi), and the faces are the triples that
/// lie an edge's length of 2 apart.
TriangleMesh make_icosahedron() {
  TriangleMesh mesh;
  for (const double one : {-1.0, 1.0}) {
    for (const double phi : {-std::numbers::phi, std::numbers::phi}) {
      mesh.points.insert(mesh.points.end(), {{0, one, phi}, {one, phi, 0}, {phi, 0, one}});
    }
  }
  const auto adjacent = [&](Index a, Index b) { return norm(mesh.points[a] - mesh.points[b]) < 3; };
  for (Index a = 0; a < 12; ++a) {
    for (Index b = a + 1; b < 12; ++b) {
      for (Index c = a + 1; c < 12; ++c) {
        const Vec3 normal = area_vector({mesh.points[a], mesh.points[b], mesh.points[c]});
        if (adjacent(a, b) && adjacent(b, c) && adjacent(c, a) && dot(normal, mesh.points[a]) > 0) {
          mesh.triangles.push_back({a, b, c});
        }
      }
    }
  }
  return mesh;
}

void split_in_four(TriangleMesh& mesh) {
  std::map<Edge, Index> midpoints;
  const auto midpoint = [&](Index a, Index b) {
    const auto [place, is_new] =
        midpoints.try_emplace({std::min(a, b), std::max(a, b)}, mesh.vertex_count());
    if (is_new) {
      mesh.points.push_back(0.5 * (mesh.points[a] + mesh.points[b]));
    }
    return place->second;
  };
  std::vector<Triangle> split;
  for (const auto& [a, b, c] : mesh.triangles) {
    const Index ab = midpoint(a, b);
    const Index bc = midpoint(b, c);
    const Index ca = midpoint(c, a);
    split.insert(split.end(), {{a, ab, ca}, {ab, b, bc}, {ca, bc, c}, {ab, bc, ca}});
  }
  mesh.triangles = std::move(split);
}

}  // namespace

TriangleMesh make_sphere(int subdivisions, double radius) {
  TriangleMesh mesh = make_icosahedron();
  for (int level = 0; level <= subdivisions; ++level) {
    if (level > 0) {
      split_in_four(mesh);
    }
    for (Vec3& point : mesh.points) {
      point = radius * normalized(point);
    }
  }
  return mesh;
}

TriangleMesh make_rectangle(double width, double height, int columns, int rows) {
  TriangleMesh mesh;
  for (int row = 0; row <= rows; ++row) {
    for (int column = 0; column <= columns; ++column) {
      mesh.points.push_back({width * column / columns, height * row / rows, 0});
      if (row < rows && column < columns) {
        const Index here = mesh.vertex_count() - 1;
        const Index above = here + columns + 1;
        mesh.triangles.push_back({here, here + 1, above + 1});
        mesh.triangles.push_back({here, above + 1, above});
      }
    }
  }
  return mesh;
}

}  // namespace surfheat
