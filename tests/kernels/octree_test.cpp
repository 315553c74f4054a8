#include <algorithm>
#include <numeric>
#include <random>

#include "kernels/loaded_octree.hpp"
#include "kernels/nearest_on_triangle.hpp"
#include "mesh/measures.hpp"
#include "mesh/octree_builder.hpp"
#include "mesh/shapes.hpp"
#include "tests/support/devices.hpp"

namespace surfheat {
namespace {

Vec3 random_point(std::mt19937& random, double reach) {
  std::uniform_real_distribution<double> uniform(-reach, reach);
  return {uniform(random), uniform(random), uniform(random)};
}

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

/// Triangles of every size, slivers among them, and forty copies of one.
TriangleMesh random_soup(std::mt19937& random) {
  TriangleMesh soup;
  for (Index i = 0; i < 600; ++i) {
    const Vec3 a = random_point(random, i % 3 == 0 ? 1e-4 : 1);
    const double size = std::pow(0.1, i % 6);
    soup.points.insert(soup.points.end(), {a, a + random_point(random, size),
                                           a + random_point(random, i % 2 == 0 ? size : 1e-12)});
    soup.triangles.push_back({3 * i, 3 * i + 1, 3 * i + 2});
  }
  soup.triangles.insert(soup.triangles.end(), 40, soup.triangles.back());
  return soup;
}

TEST(Octree, PoolLeadsToEveryTriangleOnceAndInOrder) {
  std::mt19937 random(2);
  const TriangleMesh soup = random_soup(random);
  const Octree tree = build_octree(soup);
  std::vector<Index> leaves;
  const std::function<void(Index)> visit = [&](Index node) {
    for (int octant = 0; octant < 8; ++octant) {
      const pool::Texel texel = tree.texels.at(pool::offset_of(pool::place_of(node, octant)));
      const auto index = static_cast<Index>(texel & pool::payload_mask);
      if ((texel & pool::leaf_flag) != 0) {
        leaves.push_back(index);
      } else if (texel != pool::empty) {
        visit(index);
      }
    }
  };
  visit(0);
  std::vector<Index> in_order(tree.leaf_boxes.size());
  std::iota(in_order.begin(), in_order.end(), 0);
  EXPECT_EQ(leaves, in_order);

  std::vector<int> seen(soup.triangles.size());
  for (const OctreeTriangle& triangle : tree.triangles) {
    ++seen.at(triangle.id);
  }
  EXPECT_EQ(std::ranges::count(seen, 1), soup.triangle_count());
  EXPECT_EQ(tree.leaf_starts.back(), soup.triangle_count());
}

class NearestPoints : public test::OnEachPath {};
INSTANTIATE_TEST_SUITE_P(, NearestPoints,
                         testing::Values(test::StepPath{"Cpu"}, test::StepPath{"Gpu", true}),
                         testing::PrintToStringParamName());

TEST_P(NearestPoints, EqualBruteForce) {
  std::mt19937 random(3);
  TriangleMesh distant = make_sphere(3);
  for (Vec3& point : distant.points) {
    point += Vec3{4e6, -3e6, 1e3};
  }
  const TriangleMesh single{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{0, 1, 2}}};
  for (const TriangleMesh& mesh :
       {random_soup(random), make_rectangle(2, 1e-3, 300, 2), distant, single}) {
    std::vector<Vec3> queries{mesh.points[0], mesh.points.back()};
    for (int i = 0; i < 200; ++i) {
      queries.push_back(bounds_of(mesh).centre() + random_point(random, std::pow(10, i % 5 - 2)));
    }
    const RawVector<SurfacePoint> found =
        device().load(build_octree(mesh))->nearest_points(queries);
    for (std::size_t i = 0; i < queries.size(); ++i) {
      double nearest = HUGE_VAL;
      for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
        nearest = std::min(nearest, distance_to(mesh, triangle, queries[i]));
      }
      ASSERT_NEAR(found[i].distance, nearest, 1e-13) << i;
      const auto [a, b, c] = mesh.corners(found[i].triangle);
      const Vec3 offset = found[i].weights.y * (b - a) + found[i].weights.z * (c - a);
      ASSERT_NEAR(norm(a - queries[i] + offset), nearest, 1e-12) << i;
      if (i % 10 == 0) {
        const Octree near = build_octree_near(mesh, {queries[i]});
        ASSERT_NEAR(device().load(near)->nearest_points({queries[i]})[0].distance, nearest, 1e-13)
            << i;
      }
    }
  }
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
