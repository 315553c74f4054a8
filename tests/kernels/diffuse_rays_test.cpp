// Diffuse rays: what they meet, and how they spread.

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "kernels/rays/ray_caster.hpp"
#include "mesh/measures.hpp"
#include "mesh/shapes.hpp"
#include "tests/support/devices.hpp"

namespace surfheat::rays {
namespace {

RayTree tree_of(const TriangleMesh& mesh) {
  return build_ray_tree(mesh.triangle_count(), [&](Index i) { return mesh.corners(i); });
}

/// From one side of all triangles.
Emitters emitters_on(const TriangleMesh& mesh, const RayTree& tree, bool is_back, double rays) {
  const auto source = [&](Index i) {
    const auto [a, b, c] = mesh.corners(i);
    return ray_source({tree.own_point(a), tree.own_point(b), tree.own_point(c)},
                      tree.normal_of(face_of(i, is_back)));
  };
  Emitters emitters;
  emitters.add(
      mesh.triangle_count(), source, [&](Index i) { return triangle_area(mesh.corners(i)); }, rays,
      7);
  return emitters;
}

std::vector<Index> targets_on(const Device& device, const RayTree& tree, const Emitters& emitters) {
  const std::unique_ptr<RayCaster> caster = device.make_ray_caster(tree, {});
  caster->load(emitters);
  caster->cast();
  const Index* const targets = caster->targets();
  return {targets, targets + emitters.ray_count()};
}

/// Triangles of all sizes and shapes, far from the origin.
TriangleMesh scattered_triangles(Index count) {
  std::mt19937 random(5);
  std::normal_distribution<double> normal;
  const auto any_point = [&] { return Vec3{normal(random), normal(random), normal(random)}; };
  TriangleMesh mesh;
  for (Index i = 0; i < count; ++i) {
    const Vec3 corner = Vec3{1e4, 0, -300} + any_point();
    mesh.points.push_back(corner);
    for (int k = 0; k < 2; ++k) {
      // Compilers differ in which operand they take first.
      const Vec3 way = any_point();
      mesh.points.push_back(corner + 0.1 * std::exp(normal(random)) * way);
    }
    mesh.triangles.push_back({3 * i, 3 * i + 1, 3 * i + 2});
  }
  return mesh;
}

/// By Moeller and Trumbore's test of every triangle, in double.
Index first_face_by_trying_all(const TriangleMesh& mesh, const Vec3& origin, const Vec3& way) {
  std::pair<double, Index> first{HUGE_VAL, in_the_sky};
  for (Index i = 0; i < mesh.triangle_count(); ++i) {
    const auto [a, b, c] = mesh.corners(i);
    const double determinant = dot(b - a, cross(way, c - a));
    const double u = dot(origin - a, cross(way, c - a)) / determinant;
    const double v = dot(way, cross(origin - a, b - a)) / determinant;
    const double distance = dot(c - a, cross(origin - a, b - a)) / determinant;
    if (u >= 0 && v >= 0 && u + v <= 1 && distance > 0) {
      first = std::min(first, {distance, face_of(i, determinant < 0)});
    }
  }
  return first.second;
}

TEST(DiffuseRays, MeetTheFaceThatTryingAllFinds) {
  for (const Index count : {1, 5, 17, 600}) {
    const TriangleMesh mesh = scattered_triangles(count);
    const RayTree tree = tree_of(mesh);
    const Emitters emitters = emitters_on(mesh, tree, false, 2000);
    const std::vector<Index> targets = targets_on(*open_cpu(), tree, emitters);
    for (Index i = 0; i < emitters.ray_count(); ++i) {
      const Ray ray = emitters.view_on_host().ray(emitters.list.front(), i);
      ASSERT_EQ(targets[i], first_face_by_trying_all(mesh, tree.mesh_point(widened(ray.origin)),
                                                     widened(ray.direction)))
          << count << ' ' << i;
    }
  }
}

TEST(DiffuseRays, FollowLambertsLaw) {
  const TriangleMesh mesh = scattered_triangles(1);
  const RayTree tree = tree_of(mesh);
  const Emitters emitters = emitters_on(mesh, tree, true, 50'000);
  Vec3 origin;
  Vec3 direction;
  for (Index i = 0; i < emitters.ray_count(); ++i) {
    const Ray ray = emitters.view_on_host().ray(emitters.list.front(), i);
    origin += widened(ray.origin) / emitters.ray_count();
    direction += widened(ray.direction) / emitters.ray_count();
  }
  // Random rays would be off by 3e-3.
  EXPECT_LT(norm(direction - 2.0 / 3 * tree.normal_of(1)), 1e-4);
  EXPECT_LT(norm(origin - tree.own_point(triangle_centroid(mesh.corners(0)))), 2e-4);
}

TEST(DiffuseRays, NeverSlipThroughAVertexOrAnEdge) {
  const TriangleMesh mesh = make_sphere(3);
  const RayTree tree = tree_of(mesh);
  const TreeView view = view_on_host(tree);
  for (const Vec3& origin : {Vec3{}, Vec3{0.3, -0.2, 0.1}}) {
    for (Index i = 0; i < mesh.triangle_count(); ++i) {
      const auto [a, b, c] = mesh.corners(i);
      for (const Vec3& aim : {a, b, c, 0.5 * (a + b)}) {
        const Hit hit =
            Tracer(view, {narrowed(tree.own_point(origin)), narrowed(normalized(aim - origin))})
                .first_hit();
        ASSERT_EQ(hit.face % 2, 1);
        ASSERT_NEAR(hit.distance * tree.unit, norm(aim - origin), 1e-5);
      }
    }
  }
}

TEST(DiffuseRays, FindTheirWayThroughTrianglesThatAllCoincideOrHalveInSize) {
  TriangleMesh mesh{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, std::vector<Triangle>(3000, {0, 1, 2})};
  for (int i = 1; i < 400; ++i) {
    const double size = std::pow(0.9, i);
    mesh.points.insert(mesh.points.end(), {{0, 0, size}, {size, 0, size}, {0, size, size}});
    mesh.triangles.push_back({3 * i, 3 * i + 1, 3 * i + 2});
  }
  const RayTree tree = tree_of(mesh);
  const TreeView view = view_on_host(tree);
  EXPECT_EQ(Tracer(view, {narrowed(tree.own_point({0.2, 0.2, -0.1})), {0, 0, 1}}).first_hit().face,
            1);
}

using DiffuseRaysOnGpu = test::OnGpu;

TEST_F(DiffuseRaysOnGpu, EndJustWhereTheyDoOnTheCpu) {
  for (const TriangleMesh& mesh : {scattered_triangles(3000), make_sphere(4)}) {
    const RayTree tree = tree_of(mesh);
    const Emitters emitters = emitters_on(mesh, tree, true, 100'000);
    EXPECT_EQ(targets_on(gpu(), tree, emitters), targets_on(*open_cpu(), tree, emitters));
  }
}

}  // namespace
}  // namespace surfheat::rays
