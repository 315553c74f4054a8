#include "mesh/polygons.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numbers>
#include <numeric>
#include <random>

#include "mesh/measures.hpp"
#include "tests/support/solids.hpp"

namespace surfheat {
namespace {

/// The polygon through the points, from each of them in turn, must be covered once by triangles
/// that face +z. Areas are sums of a few dozen terms near 1, hence the tolerance.
void expect_covered(const std::vector<Vec3>& points, double area) {
  std::vector<Index> polygon(points.size());
  std::iota(polygon.begin(), polygon.end(), 0);
  for (std::size_t start = 0; start < points.size(); ++start) {
    TriangleMesh mesh{points, {}};
    triangulate_polygon(points, polygon, mesh.triangles);
    ASSERT_EQ(mesh.triangles.size(), points.size() - 2);
    for (Index t = 0; t < mesh.triangle_count(); ++t) {
      EXPECT_GT(area_vector(mesh.corners(t)).z, 0) << "from corner " << start;
    }
    EXPECT_NEAR(surface_area(mesh), area, 1e-12) << "from corner " << start;
    std::ranges::rotate(polygon, polygon.begin() + 1);
  }
}

TEST(Polygons, CoversConcaveStraightAndHoledOutlines) {
  expect_covered({{0, 0}, {2, 1}, {4, 0}, {2, 3}}, 4);
  expect_covered({{0, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2}}, 3);
  expect_covered({{0, 0}, {1, 0}, {2, 0}, {3, 0}, {3, 1}, {0, 1}}, 3);
  expect_covered({{0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0}, {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1}},
                 8);
}

TEST(Polygons, CoversRandomStars) {
  std::uniform_real_distribution<double> radius(0.1, 1);
  for (int size = 4; size < 30; ++size) {
    std::mt19937 random(size);
    std::vector<Vec3> points;
    for (int i = 0; i < size; ++i) {
      const double angle = 2 * std::numbers::pi * i / size;
      points.push_back(radius(random) * Vec3{std::cos(angle), std::sin(angle)});
    }
    double area = 0;
    for (int i = 0; i < size; ++i) {
      area += cross(points[i], points[(i + 1) % size]).z / 2;
    }
    expect_covered(points, area);
  }
}

TEST(Polygons, FansAWarpedQuadAndSurvivesAFlatOne) {
  const std::vector<Index> quad{0, 1, 2, 3};
  std::vector<Triangle> triangles;
  triangulate_polygon(std::vector<Vec3>{{0, 0}, {1, 0}, {1, 1, 0.5}, {0, 1}}, quad, triangles);
  EXPECT_EQ(triangles, (std::vector<Triangle>{{0, 1, 2}, {0, 2, 3}}));
  triangulate_polygon(std::vector<Vec3>{{0}, {1}, {2}, {3}}, quad, triangles);
  EXPECT_EQ(triangles.size(), 4);
}

TEST(Polygons, RepeatedCornersAddNoArea) {
  TriangleMesh mesh{{{0, 0}, {2, 1}, {4, 0}, {2, 3}}, {}};
  triangulate_polygon(mesh.points, std::vector<Index>{0, 0, 1, 1, 2, 2, 3, 3, 0}, mesh.triangles);
  EXPECT_EQ(mesh.triangle_count(), 7);
  EXPECT_EQ(surface_area(mesh), 4);
}

TEST(Polygons, UnrollsStripsWithOneWinding) {
  std::vector<Triangle> triangles;
  triangulate_strip(std::vector<Index>{0, 1, 2, 3, 3, 4, 4, 5, 6}, triangles);
  EXPECT_EQ(triangles, (std::vector<Triangle>{{0, 1, 2}, {2, 1, 3}, {4, 5, 6}}));
}

TEST(Polygons, VolumeBoundaryFacesOutwardInEitherHandedness) {
  // A unit cube with a pyramid on top, a tetrahedron on that, and a wedge on its side.
  std::vector<Vec3> points{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1},
                           {1, 1, 1}, {0, 1, 1}, {0, 0, 2}, {2, 0, 0}, {2, 0, 1}, {0, -1, 1}};
  for (const VolumeCell& wedge :
       {VolumeCell{ElementShape::wedge, {1, 9, 2, 5, 10, 6}},
        VolumeCell{ElementShape::hexahedron, {1, 9, 2, 2, 5, 10, 6, 6}}}) {
    const std::vector<VolumeCell> cells{{ElementShape::hexahedron, {0, 1, 2, 3, 4, 5, 6, 7}},
                                        {ElementShape::pyramid, {4, 5, 6, 7, 8}},
                                        {ElementShape::tetrahedron, {4, 5, 8, 11}},
                                        wedge};
    const VolumeBoundary boundary = volume_boundary(points, cells);
    for (const auto& [cell, triangles] : {std::pair{0, 8}, {1, 3}, {2, 3}, {3, 6}}) {
      EXPECT_EQ(std::ranges::count(boundary.cells, cell), triangles);
    }
    EXPECT_NEAR(test::enclosed_volume({points, boundary.triangles}).volume, 2, 1e-14);
    for (Vec3& point : points) {
      point.x = -point.x;
    }
  }
}

}  // namespace
}  // namespace surfheat
