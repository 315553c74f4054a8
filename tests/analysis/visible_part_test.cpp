#include "analysis/visible_part.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <random>
#include <utility>

#include "analysis/camera.hpp"
#include "analysis/rendering.hpp"
#include "core/call_scope.hpp"
#include "core/parallel.hpp"
#include "kernels/device.hpp"
#include "mesh/shapes.hpp"

namespace surfheat {
namespace {

std::vector<rendering::PixelHits> pixels_of(const TriangleMesh& mesh, const Camera& camera) {
  const auto renderer = load_renderer(*open_cpu(), mesh, Shading::flat);
  renderer->aim(camera);
  return renderer->view().pixels;
}

/// Returns the share of the triangles that is kept.
double expect_same_view(const TriangleMesh& mesh, const Camera& camera) {
  const CallScope alone(1);
  const TriangleMesh part = visible_part(mesh, camera);
  const CallScope shared(7);
  EXPECT_EQ(visible_part(mesh, camera).triangles, part.triangles);

  const auto expected = pixels_of(mesh, camera);
  const auto found = pixels_of(part, camera);
  EXPECT_EQ(std::memcmp(found.data(), expected.data(), expected.size() * sizeof(expected[0])), 0);
  return static_cast<double>(part.triangle_count()) / mesh.triangle_count();
}

Camera camera_for(const TriangleMesh& mesh) {
  Camera camera = frame_surface(mesh, view_from_angles(-55, 22), 64, 48);
  camera.samples_across = 2;
  return camera;
}

TEST(VisiblePart, LeavesOutTheBackHoweverItIsWound) {
  for (const int flip_every : {1, 3, 100000}) {
    TriangleMesh sphere = make_sphere(5);
    for (Index i = 0; i < sphere.triangle_count(); i += flip_every) {
      std::swap(sphere.triangles[i][0], sphere.triangles[i][1]);
    }
    EXPECT_LT(expect_same_view(sphere, camera_for(sphere)), 0.4);
  }
}

TEST(VisiblePart, KeepsWhatShowsThroughHolesAndLargeTriangles) {
  for (const unsigned seed : {1U, 2U, 3U}) {
    std::mt19937 random(seed);
    TriangleMesh mesh = make_sphere(5);
    std::erase_if(mesh.triangles, [&](const Triangle& /*triangle*/) { return random() % 3 == 0; });
    std::uniform_int_distribution<Index> vertex(0, mesh.vertex_count() - 1);
    for (int i = 0; i < 10; ++i) {
      mesh.triangles.push_back({vertex(random), vertex(random), vertex(random)});
    }
    EXPECT_LT(expect_same_view(mesh, camera_for(mesh)), 0.6);
  }
}

TEST(VisiblePart, LetsNoRaySlipAlongAnEdge) {
  // Every ray passes through a vertex.
  expect_same_view(make_rectangle(6.4, 6.4, 128, 128), {{}, {3.2, 3.2, 0}, 0.2, 32, 32, 2});
}

TEST(VisiblePart, IsNeverEmpty) {
  EXPECT_EQ(visible_part(make_sphere(1), {{}, {9, 9, 0}}).triangle_count(), 1);
}

}  // namespace
}  // namespace surfheat
