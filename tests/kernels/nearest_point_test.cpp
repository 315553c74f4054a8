#include <algorithm>
#include <random>

#include "kernels/loaded_octree.hpp"
#include "kernels/nearest_on_triangle.hpp"
#include "mesh/measures.hpp"
#include "mesh/octree_builder.hpp"
#include "mesh/shapes.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/soups.hpp"

namespace surfheat {
namespace {

using test::random_point;

double distance_to(const TriangleMesh& mesh, Index triangle, const Vec3& query) {
  const auto [a, b, c] = mesh.corners(triangle);
  return std::sqrt(nearest_on_triangle(a - query, b - query, c - query).squared_distance);
}

TEST(NearestOnTriangle, FindsTheFaceAnEdgeOrACorner) {
  const TriangleMesh mesh{{{0, 0, 0}, {4, 0, 0}, {0, 4, 0}}, {{0, 1, 2}}};
  EXPECT_DOUBLE_EQ(distance_to(mesh, 0, {1, 2, 3}), 3);
  EXPECT_DOUBLE_EQ(distance_to(mesh, 0, {2, -3, 4}), 5);
  EXPECT_DOUBLE_EQ(distance_to(mesh, 0, {3, 3, 0}), std::sqrt(2));
  EXPECT_DOUBLE_EQ(distance_to(mesh, 0, {-1, 2, 0}), 1);
  EXPECT_DOUBLE_EQ(distance_to(mesh, 0, {7, -4, 0}), 5);
  EXPECT_EQ(nearest_on_triangle({-1, -2, -3}, {3, -2, -3}, {-1, 2, -3}).weights,
            (Vec3{0.25, 0.25, 0.5}));
}

// A point p of a convex set is the nearest to the origin exactly when no corner lies on the near
// side of the plane through p that faces the origin.
TEST(NearestOnTriangle, MeetsTheConditionForANearestPointOnSliversToo) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 3000; ++trial) {
    const Vec3 a = random_point(random, 1);
    const Vec3 b = trial % 7 == 0 ? a : random_point(random, 1);
    const Vec3 c = 0.3 * a + 0.7 * b + random_point(random, trial % 2 == 0 ? 1 : 1e-9);
    const auto [u, v, w] = nearest_on_triangle(a, b, c).weights;
    ASSERT_GE(std::min({u, v, w}), 0);
    ASSERT_NEAR(u + v + w, 1, 1e-15);
    const Vec3 p = u * a + v * b + w * c;
    ASSERT_GE(std::min({dot(p, a - p), dot(p, b - p), dot(p, c - p)}), -1e-7) << trial;
  }
}

TriangleMesh placed(TriangleMesh mesh, const Vec3& stretch, const Vec3& shift = {}) {
  for (Vec3& point : mesh.points) {
    point = Vec3{stretch.x * point.x, stretch.y * point.y, stretch.z * point.z} + shift;
  }
  return mesh;
}

/// On vertices, and from a billionth of the mesh's size away from them to a billion times it.
std::vector<Vec3> queries_around(const TriangleMesh& mesh, std::mt19937& random) {
  const Bounds bounds = bounds_of(mesh);
  const double size = bounds.min == bounds.max ? 1 : norm(bounds.size());
  std::vector<Vec3> queries{bounds.centre()};
  for (int i = 0; i < 60; ++i) {
    const Vec3 vertex = mesh.corners(static_cast<Index>(random() % mesh.triangles.size()))[i % 3];
    queries.insert(queries.end(),
                   {vertex, vertex + random_point(random, size * std::pow(10, i % 19 - 9)),
                    vertex + random_point(random, size / 30),
                    bounds.centre() + random_point(random, size / 2)});
  }
  return queries;
}

double brute_force(const TriangleMesh& mesh, const Vec3& query) {
  double nearest = HUGE_VAL;
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    nearest = std::min(nearest, distance_to(mesh, triangle, query));
  }
  return nearest;
}

class NearestPoints : public test::OnEachPath {
 protected:
  void expect_brute_force(const TriangleMesh& mesh) {
    const std::vector<Vec3> queries = queries_around(mesh, random);
    const double size = norm(bounds_of(mesh).size());
    const double band = size / 50;
    const std::unique_ptr<LoadedOctree> tree = device().load(build_octree(mesh));
    const RawVector<SurfacePoint> found = tree->nearest_points(queries);
    const RawVector<SurfacePoint> in_band = tree->nearest_points(queries, band);
    for (std::size_t i = 0; i < queries.size(); ++i) {
      SCOPED_TRACE(i);
      const double nearest = brute_force(mesh, queries[i]);
      // Some dozens of roundings, which the GPU's fused multiply-adds make differently.
      const double tolerance = 1e-14 * (size + nearest);
      ASSERT_NEAR(found[i].distance, nearest, tolerance);
      const auto [a, b, c] = mesh.corners(found[i].triangle);
      const Vec3 offset = found[i].weights.y * (b - a) + found[i].weights.z * (c - a);
      ASSERT_NEAR(norm(a - queries[i] + offset), nearest, tolerance);

      if (nearest <= band) {
        ASSERT_NEAR(in_band[i].distance, nearest, tolerance);
      } else {
        ASSERT_EQ(in_band[i].triangle, no_index);
      }
      if (i % 21 == 0) {
        const SurfacePoint alone =
            device().load(build_octree_near(mesh, {queries[i]}))->nearest_points({queries[i]})[0];
        ASSERT_NEAR(distance_to(mesh, alone.triangle, queries[i]), nearest, tolerance);
      }
    }
  }

  std::mt19937 random{3};
};
INSTANTIATE_TEST_SUITE_P(, NearestPoints,
                         testing::Values(test::StepPath{"Cpu"}, test::StepPath{"Gpu", true}),
                         testing::PrintToStringParamName());

TEST_P(NearestPoints, EqualBruteForceOnSlivers) {
  expect_brute_force(test::random_soup(random));
  expect_brute_force(make_rectangle(1, 1, 500, 1));
  expect_brute_force(placed(make_sphere(3), {1, 1e-5, 1e-5}));
}

TEST_P(NearestPoints, EqualBruteForceOnFlatMeshes) {
  expect_brute_force(make_rectangle(2, 1e-3, 300, 2));
  expect_brute_force(placed(make_sphere(3), {0, 1, 1}));
  expect_brute_force({{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {NAN, NAN, NAN}}, {{0, 1, 2}}});
}

TEST_P(NearestPoints, EqualBruteForceWherePointsCoincide) {
  expect_brute_force(placed(make_sphere(1), {0, 0, 0}, {1, 2, 3}));
  TriangleMesh snapped = make_sphere(3, 2);
  for (Vec3& point : snapped.points) {
    point = {std::round(point.x), std::round(point.y), std::round(point.z)};
  }
  expect_brute_force(snapped);
}

TEST_P(NearestPoints, EqualBruteForceFarFromTheOrigin) {
  expect_brute_force(placed(make_sphere(3), {1, 1, 1}, {4e9, -3e6, 1e3}));
  // Here the tree's centre is far from the triangles too, so float32 cannot tell them apart.
  TriangleMesh pair = make_sphere(3);
  for (Index i = 0; i < 3; ++i) {
    pair.points.push_back(pair.points[i] + Vec3{1e8, 0, 0});
  }
  pair.triangles.push_back(
      {pair.vertex_count() - 3, pair.vertex_count() - 2, pair.vertex_count() - 1});
  expect_brute_force(pair);
}

TEST_P(NearestPoints, EqualBruteForceWhereSquaresAreBeyondFloat32) {
  expect_brute_force(make_sphere(2, 1e-25));
  expect_brute_force(make_sphere(2, 1e25));
}

TEST_P(NearestPoints, LieAtMostTheGreatestDistanceAway) {
  const auto tree = device().load(build_octree(make_rectangle(1, 1, 8, 8)));
  const RawVector<SurfacePoint> found = tree->nearest_points(
      {{0.5, 0.5, 0.25}, {0.5, 0.5, std::nextafter(0.25, 1)}, {NAN, 0, 0}, {0, HUGE_VAL, 0}}, 0.25);
  EXPECT_EQ(found[0].distance, 0.25);
  for (std::size_t i = 1; i < found.size(); ++i) {
    EXPECT_EQ(found[i].triangle, no_index);
    EXPECT_EQ(found[i].distance, HUGE_VAL);
  }
  EXPECT_EQ(tree->nearest_points({{0.5, 0.5, 0}}, 0)[0].distance, 0);
  EXPECT_TRUE(tree->nearest_points({}).empty());
}

TEST_P(NearestPoints, ReachEveryLayerOfThePool) {
  const TriangleMesh plate = make_rectangle(1, 1, 400, 400);
  const Octree tree = build_octree(plate);
  ASSERT_GT(tree.node_boxes.size(), pool::grids_across * pool::grids_across);
  EXPECT_LT(build_octree_near(plate, {{0.3, 0.4, 0}}).triangles.size(), tree.triangles.size() / 10);
  std::vector<Vec3> queries;
  constexpr Index stride = 997;
  for (Index triangle = 0; triangle < plate.triangle_count(); triangle += stride) {
    queries.push_back(triangle_centroid(plate.corners(triangle)) + Vec3{0, 0, 0.25});
  }
  const RawVector<SurfacePoint> found = device().load(tree)->nearest_points(queries);
  for (Index i = 0; i < count_of(queries); ++i) {
    ASSERT_EQ(found[i].triangle, i * stride);
    ASSERT_NEAR(found[i].distance, 0.25, 1e-15);
  }
}

}  // namespace
}  // namespace surfheat
