#include "mesh/measures.hpp"

#include <gtest/gtest.h>

#include <numbers>

#include "mesh/parts.hpp"
#include "mesh/shapes.hpp"
#include "tests/support/solids.hpp"

namespace surfheat {
namespace {

using std::numbers::pi;

TEST(Measures, SphereFarFromTheOriginHasItsAreaVolumeAndCentre) {
  TriangleMesh sphere = make_sphere(5, 2);
  const Vec3 centre{4e6, -3e6, 1e5};
  for (Vec3& point : sphere.points) {
    point += centre;
  }
  EXPECT_EQ(sphere.vertex_count(), 10242);
  // An inscribed mesh falls short by about (edge / radius)^2 / 4, which is 4e-4 here.
  EXPECT_NEAR(surface_area(sphere) / (16 * pi), 1, 1e-3);
  const test::EnclosedVolume solid = test::enclosed_volume(sphere);
  EXPECT_NEAR(solid.volume / (32 * pi / 3), 1, 1e-3);
  EXPECT_LT(norm(solid.centroid - centre), 1e-8);
  EXPECT_LT(norm(bounds_of(sphere).centre() - centre), 1e-8);
}

TEST(Measures, NormalsOfASpherePointAlongItsRadius) {
  const TriangleMesh sphere = make_sphere(3);
  const std::vector<Vec3> normals = vertex_normals(sphere);
  for (Index vertex = 0; vertex < sphere.vertex_count(); ++vertex) {
    EXPECT_GT(dot(normals[vertex], sphere.points[vertex]), 0.999);
  }
}

Surface two_triangles_and_a_stray_point() {
  Surface surface;
  surface.mesh.points = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {9, 9, 9},
                         {0, 0, 1}, {2, 0, 1}, {0, 2, 1}};
  surface.mesh.triangles = {{0, 1, 2}, {6, 4, 5}};
  surface.point_arrays = {{"id", {0, 1, 2, 3, 4, 5, 6}}};
  surface.cell_arrays = {{"pair", {1, 2, 3, 4}, 2}};
  surface.groups = {{"both", {0, 1}, {{0, 1}, {5, 6}}}};
  return surface;
}

TEST(Parts, AreFoundThroughSharedVertices) {
  const TriangleMesh mesh = two_triangles_and_a_stray_point().mesh;
  const Parts parts = find_parts(mesh);
  EXPECT_EQ(parts.of_vertex.to_vector(), (std::vector<Index>{0, 0, 0, no_index, 1, 1, 1}));
  EXPECT_EQ(part_areas(mesh, parts), (std::vector<double>{0.5, 2}));
}

TEST(Parts, KeptTrianglesTakeTheirArraysAndGroupsAlong) {
  const Surface kept = keep_triangles(two_triangles_and_a_stray_point(), {false, true});
  EXPECT_EQ(kept.mesh.triangles, (std::vector<Triangle>{{2, 0, 1}}));
  EXPECT_EQ(kept.point_arrays[0].values, (std::vector<double>{4, 5, 6}));
  EXPECT_EQ(kept.cell_arrays[0].values, (std::vector<double>{3, 4}));
  EXPECT_EQ(kept.groups[0].triangles, (std::vector<Index>{0}));
  EXPECT_EQ(kept.groups[0].edges, (std::vector<Edge>{{1, 2}}));
}

}  // namespace
}  // namespace surfheat
