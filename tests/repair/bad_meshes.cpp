#include "tests/repair/bad_meshes.hpp"

#include <algorithm>
#include <numeric>

#include "mesh/measures.hpp"
#include "mesh/parts.hpp"
#include "mesh/repair/intrinsic_delaunay.hpp"
#include "mesh/shapes.hpp"

namespace surfheat::test {

double random_signed(std::mt19937& random) {
  return std::ldexp(static_cast<double>(random()), -31) - 1;
}

TriangleMesh soup_of(const TriangleMesh& mesh) {
  TriangleMesh soup;
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    const auto corners = mesh.corners(triangle);
    soup.points.insert(soup.points.end(), corners.begin(), corners.end());
    soup.triangles.push_back({3 * triangle, 3 * triangle + 1, 3 * triangle + 2});
  }
  return soup;
}

TriangleMesh moved(TriangleMesh mesh, const std::function<Vec3(const Vec3&)>& move) {
  for (Vec3& point : mesh.points) {
    point = move(point);
  }
  return mesh;
}

TriangleMesh shifted(TriangleMesh mesh, const Vec3& offset) {
  return moved(std::move(mesh), [&](const Vec3& point) { return point + offset; });
}

TriangleMesh inverted(TriangleMesh mesh) {
  for (Triangle& triangle : mesh.triangles) {
    std::swap(triangle[0], triangle[1]);
  }
  return mesh;
}

TriangleMesh randomly_wound(TriangleMesh mesh, std::mt19937& random) {
  for (Triangle& triangle : mesh.triangles) {
    std::swap(triangle[0], triangle[random() % 3]);
  }
  return mesh;
}

TriangleMesh combined(TriangleMesh first, const TriangleMesh& second) {
  const Index offset = first.vertex_count();
  first.points.insert(first.points.end(), second.points.begin(), second.points.end());
  for (const auto& [a, b, c] : second.triangles) {
    first.triangles.push_back({a + offset, b + offset, c + offset});
  }
  return first;
}

TriangleMesh jittered_square(int cells, std::mt19937& random) {
  const auto jitter = [&](double value) {
    return value > 0 && value < 1 ? value + 0.24 * random_signed(random) / cells : value;
  };
  return moved(make_rectangle(1, 1, cells, cells),
               [&](const Vec3& point) { return Vec3{jitter(point.x), jitter(point.y), 0}; });
}

TriangleMesh random_junk(std::mt19937& random) {
  TriangleMesh mesh;
  const auto any_vertex = [&] { return static_cast<Index>(random() % mesh.points.size()); };
  const auto any_point = [&] {
    return Vec3{random_signed(random), random_signed(random), random_signed(random)};
  };
  mesh.points = {any_point(), any_point(), any_point()};
  mesh.triangles = {{0, 1, 2}};
  for (auto count = 2 + random() % 12; count > 0; --count) {
    const Vec3 a = mesh.points[any_vertex()];
    const Vec3 on_line = a + random_signed(random) * (mesh.points[any_vertex()] - a);
    const double nudge = std::pow(10.0, -8 + 6 * random_signed(random));
    const std::array choices{any_point(), any_point(), a, on_line, on_line + nudge * any_point()};
    mesh.points.push_back(choices[random() % choices.size()]);
  }
  for (auto count = random() % 40; count > 0; --count) {
    mesh.triangles.push_back({any_vertex(), any_vertex(), any_vertex()});
  }
  return mesh;
}

double outflow(const CotangentOperator& cotangent, const TriangleMesh& mesh, const Field& field,
               Index vertex) {
  double sum = 0;
  for (const auto& [other, weight] : cotangent.neighbours[vertex]) {
    sum += weight * (field(mesh.points[vertex]) - field(mesh.points[other]));
  }
  return sum;
}

double decay_rate(const CotangentOperator& cotangent, const TriangleMesh& mesh,
                  const Field& field) {
  double energy = 0;
  double mass = 0;
  for (Index vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
    const double value = field(mesh.points[vertex]);
    energy += value * outflow(cotangent, mesh, field, vertex);
    mass += value * value * cotangent.area[vertex];
  }
  return energy / mass;
}

::testing::AssertionResult conducts_soundly(const TriangleMesh& clean, double area_tolerance) {
  const CotangentOperator cotangent = delaunay_operator(clean);
  const CotangentOperator unclamped =
      cotangent_operator(clean.vertex_count(), intrinsic_delaunay(clean).triangles);
  const std::vector<double> stiffness = vertex_stiffness(cotangent);
  DisjointSets conducting(clean.vertex_count());
  for (Index vertex = 0; vertex < clean.vertex_count(); ++vertex) {
    if (!(cotangent.area[vertex] > 0) || !std::isfinite(stiffness[vertex])) {
      return ::testing::AssertionFailure() << "vertex " << vertex << " has no mass";
    }
    for (const auto& [other, weight] : unclamped.neighbours[vertex]) {
      if (weight < -1e-10 * stiffness[vertex] * cotangent.area[vertex]) {
        return ::testing::AssertionFailure() << "flips left a weight of " << weight;
      }
    }
    for (const auto& [other, weight] : cotangent.neighbours[vertex]) {
      const auto row = cotangent.neighbours[other];
      const auto back = std::ranges::find(row, vertex, &Neighbour::vertex);
      if (weight < 0 || back == row.end() || back->weight != weight) {
        return ::testing::AssertionFailure() << "weight " << weight << " is negative or one-sided";
      }
      if (weight > 0) {
        conducting.merge(vertex, other);
      }
    }
  }
  for (const auto& [a, b, c] : clean.triangles) {
    if (conducting.find(a) != conducting.find(b) || conducting.find(a) != conducting.find(c)) {
      return ::testing::AssertionFailure() << "no heat crosses a triangle at vertex " << a;
    }
  }
  const double mass = std::accumulate(cotangent.area.begin(), cotangent.area.end(), 0.0);
  if (const double error = mass / surface_area(clean) - 1; !(std::abs(error) <= area_tolerance)) {
    return ::testing::AssertionFailure() << "the mass misses the area by a share of " << error;
  }
  return ::testing::AssertionSuccess();
}

}  // namespace surfheat::test
