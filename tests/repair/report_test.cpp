#include "mesh/repair/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numbers>

#include "mesh/shapes.hpp"
#include "tests/repair/bad_meshes.hpp"
#include "tests/support/messages.hpp"

namespace surfheat::test {
namespace {

constexpr double sum_rounding = 1e-12;

MeshReport report_of(const TriangleMesh& mesh) {
  return report_mesh(mesh, std::nullopt);
}

std::string advice_on(const TriangleMesh& mesh) {
  return fmt::format("{}", fmt::join(advice(report_of(mesh)), "\n"));
}

/// Its volume is a sixth of the cube of `size`.
TriangleMesh corner_of_a_cube(double size) {
  return {{{0, 0, 0}, {size, 0, 0}, {0, size, 0}, {0, 0, size}},
          {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}}};
}

TEST(Report, MeasuresAGrid) {
  const MeshReport report = report_of(make_rectangle(30, 40, 10, 10));
  EXPECT_NEAR(report.area, 1200, sum_rounding);
  EXPECT_FALSE(report.volume);
  EXPECT_EQ(report.bounds.max, (Vec3{30, 40, 0}));
  EXPECT_EQ(report.edges, 320);
  EXPECT_EQ(report.open_edges, 40);
  EXPECT_EQ(report.boundary_loops, 1);
  EXPECT_NEAR(report.smallest_angle, std::asin(0.6) * 180 / std::numbers::pi, sum_rounding);
  EXPECT_NEAR(report.largest_angle, 90, sum_rounding);
  EXPECT_EQ(report.edge_length.min, 3);
  EXPECT_EQ(report.edge_length.median, 4);
  EXPECT_EQ(report.edge_length.max, 5);
  EXPECT_NEAR(report.typical_edge, 5, sum_rounding);
  EXPECT_EQ(report.negative_weight_share, 0);
  // A corner with one triangle has a quarter of an inner vertex's weights, and a sixth of its area.
  EXPECT_NEAR(report.stiffness.median, 2.0 / 9 + 2.0 / 16, sum_rounding);
  EXPECT_NEAR(report.delaunay_stiffness.max, 1.5 * report.stiffness.median, sum_rounding);
}

TEST(Report, CountsEachFault) {
  TriangleMesh mesh = corner_of_a_cube(1);
  mesh.triangles[0] = {0, 1, 2};
  mesh.triangles.insert(mesh.triangles.end(), {{3, 2, 1}, {0, 0, 1}});
  mesh = soup_of(mesh);
  mesh.points.push_back({7, 7, 7});
  const MeshReport report = report_of(mesh);
  EXPECT_EQ(report.vertices, 19);
  EXPECT_EQ(report.vertices - report.joined_vertices - report.unused_vertices, 4);
  EXPECT_EQ(report.inconsistent_edges, 3);
  EXPECT_EQ(report.euler_characteristic, 2);
  EXPECT_NEAR(report.volume.value_or(0), 1.0 / 6, sum_rounding);
  EXPECT_TRUE(mentions(advice_on(mesh),
                       {"14 vertices lie within", "1 vertex belongs to no triangle",
                        "1 triangle has no area", "1 triangle repeats", "1 triangle faces"}));
}

TEST(Report, CountsRimsThatTouchOrEndOnARib) {
  const TriangleMesh square = make_rectangle(1, 1, 1, 1);
  const MeshReport touching = report_of(combined(square, shifted(square, {1, 1, 0})));
  EXPECT_EQ(touching.parts, 1);
  EXPECT_EQ(touching.boundary_loops, 2);
  const TriangleMesh finned = combined(corner_of_a_cube(1), shifted(square, {0, -1, 0}));
  EXPECT_TRUE(mentions(advice_on(finned), {"1 rim of 3 edges", "1 edge has more than two"}));
}

TEST(Advice, GivesAVerdictFirst) {
  const std::vector<std::string> good = advice(report_of(make_sphere(3)));
  ASSERT_EQ(good.size(), 1);
  EXPECT_TRUE(good[0].starts_with("Fit to use"));
  EXPECT_TRUE(mentions(advice_on(make_rectangle(300, 200, 1, 200)),
                       {"Too coarse", "A run refines it", "slivers"}));
  EXPECT_TRUE(mentions(advice_on(combined(make_sphere(3), make_sphere(0, 1e-3))),
                       {"2 parts share no vertex", "times as stiff"}));
  EXPECT_EQ(advice_on({{{0, 0, 0}, {1, 0, 0}, {2, 0, 0}}, {{0, 1, 2}}}),
            "Not fit to use: no triangle has any area.");
}

TEST(TypicalEdge, FollowsTheAreaAndNotTheCount) {
  const TriangleMesh mesh = combined(make_rectangle(3, 4, 1, 1), make_rectangle(3, 4, 50, 50));
  EXPECT_NEAR(typical_edge_length(mesh), (5 + 0.1) / 2, sum_rounding);
}

}  // namespace
}  // namespace surfheat::test
