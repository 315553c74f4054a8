#include "mesh/parts.hpp"

#include <gtest/gtest.h>

#include <random>

#include "core/call_scope.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/measures.hpp"
#include "tests/support/fields.hpp"

namespace surfheat {
namespace {

/// Triangles among random vertices, so sparse that they leave one large part, many small ones, and
/// unused vertices. Array "id" numbers the vertices.
Surface random_web(std::uint32_t seed) {
  constexpr Index vertices = 60'000;
  std::mt19937 random(seed);
  const auto pick = [&] { return static_cast<Index>(random() % vertices); };
  Surface web{.point_arrays = {{"id"}}};
  for (Index vertex = 0; vertex < vertices; ++vertex) {
    web.mesh.points.push_back({1.0 * pick(), 1.0 * pick(), 1.0 * pick()});
    web.point_arrays[0].values.push_back(vertex);
  }
  for (Index triangle = 0; triangle < vertices / 4; ++triangle) {
    web.mesh.triangles.push_back({pick(), pick(), pick()});
  }
  return web;
}

Parts flood_fill(const TriangleMesh& mesh) {
  std::vector<std::vector<Index>> neighbours(mesh.points.size());
  for (const Triangle& triangle : mesh.triangles) {
    for (const Index vertex : triangle) {
      neighbours[vertex].insert(neighbours[vertex].end(), triangle.begin(), triangle.end());
    }
  }
  Parts parts{0, filled(mesh.points.size(), no_index)};
  for (Index first = 0; first < mesh.vertex_count(); ++first) {
    if (parts.of_vertex[first] != no_index || neighbours[first].empty()) {
      continue;
    }
    for (std::vector<Index> front{first}; !front.empty();) {
      const Index vertex = front.back();
      front.pop_back();
      if (std::exchange(parts.of_vertex[vertex], parts.count) == no_index) {
        front.insert(front.end(), neighbours[vertex].begin(), neighbours[vertex].end());
      }
    }
    ++parts.count;
  }
  return parts;
}

class PartsOnThreads : public ::testing::TestWithParam<int> {
  CallScope threads_{GetParam()};
};

TEST_P(PartsOnThreads, AgreeWithAFloodFill) {
  const TriangleMesh mesh = random_web(1).mesh;
  const Parts expected = flood_fill(mesh);
  ASSERT_GT(expected.count, 1000);
  const Parts parts = find_parts(mesh);
  ASSERT_EQ(parts.count, expected.count);
  ASSERT_TRUE(parts.of_vertex == expected.of_vertex);

  std::vector<double> sums(parts.count);
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    sums[parts.of(mesh.triangles[triangle])] += triangle_area(mesh.corners(triangle));
  }
  const std::vector<double> areas = part_areas(mesh, parts);
  for (Index part = 0; part < parts.count; ++part) {
    ASSERT_NEAR(areas[part], sums[part], 1e-12 * sums[part]);  // Only the order of terms differs.
  }
}

TEST_P(PartsOnThreads, KeptTrianglesKeepTheirOrderAndTheirCorners) {
  const Surface web = random_web(2);
  const Surface kept = keep_triangles(
      web,
      bools_where(web.mesh.triangle_count(), [](Index triangle) { return triangle % 3 == 0; }));
  const std::vector<double>& ids = kept.point_arrays[0].values;
  EXPECT_TRUE(std::ranges::is_sorted(ids));
  EXPECT_EQ(std::ranges::count(flood_fill(kept.mesh).of_vertex, no_index), 0);
  ASSERT_EQ(3 * kept.mesh.triangle_count(), web.mesh.triangle_count());
  for (Index triangle = 0; triangle < kept.mesh.triangle_count(); ++triangle) {
    const Index source = 3 * triangle;
    ASSERT_TRUE(kept.mesh.corners(triangle) == web.mesh.corners(source));
    ASSERT_EQ(ids[kept.mesh.triangles[triangle][1]], web.mesh.triangles[source][1]);
  }
}

INSTANTIATE_TEST_SUITE_P(Threads, PartsOnThreads, ::testing::Values(1, 7));

TEST(Parts, RoundingDoesNotChooseAmongEqualAreas) {
  EXPECT_EQ(largest_part({0.1, 0.3, 0.1 + 0.2}), 1);
  EXPECT_EQ(largest_part({0.1, 0.3, 0.3000001}), 2);
}

}  // namespace
}  // namespace surfheat
