#include <algorithm>
#include <cmath>
#include <random>

#include "analysis/rendering.hpp"
#include "mesh/measures.hpp"
#include "mesh/shapes.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/soups.hpp"

namespace surfheat {
namespace {

using test::random_point;

Vec3 random_point_on(std::mt19937& random, const TriangleMesh& mesh) {
  const auto [a, b, c] = mesh.corners(static_cast<Index>(random() % mesh.triangles.size()));
  const Vec3 weights = Vec3{1.1, 1.1, 1.1} + random_point(random, 1);
  return a + (weights.y * (b - a) + weights.z * (c - a)) / (weights.x + weights.y + weights.z);
}

TriangleMesh moved(TriangleMesh mesh, const Vec3& shift) {
  for (Vec3& point : mesh.points) {
    point += shift;
  }
  return mesh;
}

/// Triangles of every size, slivers and points among them, and forty copies of one.
TriangleMesh random_soup(std::mt19937& random) {
  TriangleMesh soup;
  for (Index i = 0; i < 600; ++i) {
    const Vec3 a = random_point(random, i % 3 == 0 ? 1e-2 : 1);
    const Vec3 b = a + random_point(random, i % 50 == 1 ? 0 : std::pow(0.1, i % 4));
    const Vec3 c = a + random_point(random, i % 5 == 1 ? 0 : std::pow(0.1, i % 7));
    soup.points.insert(soup.points.end(), {a, b, c});
    soup.triangles.push_back({3 * i, 3 * i + 1, 3 * i + 2});
  }
  soup.triangles.insert(soup.triangles.end(), 40, soup.triangles.front());
  return soup;
}

/// The distance to the first triangle, by Cramer's rule on each one. A hit counts if it is at least
/// `margin` inside the triangle's edges, as the ray sees them, so a negative margin grows them.
double brute_force(const TriangleMesh& mesh, const Ray& ray, double margin) {
  const Vec3 direction = normalized(ray.direction);
  double nearest = HUGE_VAL;
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    const std::array<Vec3, 3> corners = mesh.corners(triangle);
    const Vec3 normal = area_vector(corners);
    const double slope = dot(normal, direction);
    bool is_inside = slope != 0;
    for (int i = 0; i < 3; ++i) {
      const Vec3 sideways = cross(direction, corners[(i + 1) % 3] - corners[i]);
      const double inward = dot(ray.origin - corners[i], normalized(sideways));
      is_inside = is_inside && (slope > 0 ? inward : -inward) >= margin;
    }
    if (const double distance = dot(corners[0] - ray.origin, normal) / slope;
        is_inside && distance >= 0) {
      nearest = std::min(nearest, distance);
    }
  }
  return nearest;
}

class Rays : public test::OnEachPath {
 protected:
  std::vector<RayHit> first_hits(const TriangleMesh& mesh, const std::vector<Ray>& rays) const {
    return load_renderer(device(), mesh, Shading::flat)->first_hits(rays);
  }
};
INSTANTIATE_TEST_SUITE_P(, Rays,
                         testing::Values(test::StepPath{"Cpu"}, test::StepPath{"Gpu", true}),
                         testing::PrintToStringParamName());

/// Half of them are aimed at the mesh. They start on all scales, and a third run along an axis.
std::vector<Ray> random_rays(std::mt19937& random, const TriangleMesh& mesh) {
  std::vector<Ray> rays;
  for (int i = 0; i < 420; ++i) {
    const Vec3 aim = random_point_on(random, mesh) + random_point(random, i % 2 == 0 ? 0 : 0.5);
    Vec3 direction = random_point(random, 3);
    if (i % 3 == 0) {
      direction = {};
      direction[i / 3 % 3] = random() % 2 == 0 ? 1 : -1;
    }
    rays.push_back({aim - std::pow(30, i % 7 - 2) * direction, direction});
  }
  return rays;
}

TEST_P(Rays, EqualBruteForce) {
  std::mt19937 random(1);
  const TriangleMesh single{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{0, 1, 2}}};
  for (const TriangleMesh& mesh : {random_soup(random), make_rectangle(2, 1e-3, 300, 2),
                                   moved(make_sphere(3), {4e6, -3e6, 1e3}), single}) {
    const std::vector<Ray> rays = random_rays(random, mesh);
    const std::vector<RayHit> hits = first_hits(mesh, rays);
    int sure_hits = 0;
    for (std::size_t i = 0; i < rays.size(); ++i) {
      // Some ten roundings of the coordinates. A grazing ray magnifies that along its length.
      const double margin = 4e-15 * (norm(rays[i].origin) + norm(mesh.points[0]) + 1);
      const double found = hits[i].triangle == no_index ? HUGE_VAL : hits[i].distance;
      const double at_most = brute_force(mesh, rays[i], margin);
      ASSERT_LE(found, at_most + 1e4 * margin) << i;
      ASSERT_GE(found, brute_force(mesh, rays[i], -margin) - 1e4 * margin) << i;
      if (at_most < HUGE_VAL) {
        ++sure_hits;
        const auto [a, b, c] = mesh.corners(hits[i].triangle);
        const Vec3 point = a + hits[i].weights.y * (b - a) + hits[i].weights.z * (c - a);
        const Vec3 reached = rays[i].origin + found * normalized(rays[i].direction);
        ASSERT_LT(norm(point - reached), 1e4 * margin) << i;
      }
    }
    EXPECT_GT(sure_hits, 120);
  }
}

TEST_P(Rays, NeverSlipThroughAnEdgeOrAVertex) {
  std::mt19937 random(2);
  for (const Vec3& centre : {Vec3{}, Vec3{4e6, -3e6, 1e3}}) {
    const TriangleMesh sphere = moved(make_sphere(4), centre);
    std::vector<Ray> rays;
    for (Index triangle = 0; triangle < sphere.triangle_count(); ++triangle) {
      const auto [a, b, c] = sphere.corners(triangle);
      for (const Vec3& aim : {a, 0.5 * (b + c)}) {
        const Vec3 inside = centre + random_point(random, 0.5);
        rays.push_back({inside, aim - inside});
      }
    }
    const std::vector<RayHit> hits = first_hits(sphere, rays);
    for (std::size_t i = 0; i < rays.size(); ++i) {
      ASSERT_NE(hits[i].triangle, no_index) << i;
      // The coordinates are rounded to 5e-10.
      ASSERT_NEAR(hits[i].distance, norm(rays[i].direction), 1e-8) << i;
    }
  }
}

TEST_P(Rays, MeetTheLowestTriangleAtAVertexAndMissWhatIsBehindOrEdgeOn) {
  const TriangleMesh plate = make_rectangle(16, 16, 16, 16);
  std::vector<Ray> rays;
  rays.reserve(plate.points.size());
  for (const Vec3& point : plate.points) {
    rays.push_back({point - Vec3{0, 0, 2}, {0, 0, 1}});
  }
  const std::vector<RayHit> hits = first_hits(plate, rays);
  for (Index vertex = 0; vertex < plate.vertex_count(); ++vertex) {
    const auto lowest = std::ranges::find_if(plate.triangles, [&](const Triangle& triangle) {
      return std::ranges::count(triangle, vertex) > 0;
    });
    ASSERT_EQ(hits[vertex].triangle, lowest - plate.triangles.begin());
    ASSERT_EQ(hits[vertex].distance, 2);
  }
  for (const RayHit& hit : first_hits(plate, {{{3, 3, 1}, {0, 0, 1}}, {{-1, 3, 0}, {1, 0, 0}}})) {
    EXPECT_EQ(hit.triangle, no_index);
  }
}

}  // namespace
}  // namespace surfheat
