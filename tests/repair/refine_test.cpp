#include "mesh/refinement/refine.hpp"

#include <algorithm>
#include <numbers>

#include "mesh/measures.hpp"
#include "mesh/refinement/refiner.hpp"
#include "mesh/refinement/subdivision.hpp"
#include "mesh/repair/clean_mesh.hpp"
#include "mesh/repair/edge_rings.hpp"
#include "mesh/repair/intrinsic_delaunay.hpp"
#include "mesh/repair/report.hpp"
#include "mesh/shapes.hpp"
#include "tests/repair/bad_meshes.hpp"
#include "tests/support/messages.hpp"
#include "tests/support/solids.hpp"

namespace surfheat::test {
namespace {

using std::numbers::pi;

/// For sums of some thousand numbers that total about one.
constexpr double split_rounding = 1e-12;

/// The plate from the origin to (2, 1), as 400 triangles that span its whole length.
Surface sliver_plate() {
  return {make_rectangle(2, 1, 1, 200)};
}

Surface refined(const Surface& surface, double max_edge) {
  return refine(surface, max_edge, std::nullopt);
}

/// Joins nothing, so that a crack shows.
MeshReport report_as_is(const Surface& surface) {
  return report_mesh(surface.mesh, -1);
}

DataArray sampled(const TriangleMesh& mesh, const Field& field,
                  ScalarType type = ScalarType::float64) {
  DataArray array{"field", std::vector<double>(mesh.points.size()), 1, type};
  std::ranges::transform(mesh.points, array.values.begin(), field);
  return array;
}

TEST(Refine, SliverPlateBecomesAnEvenMeshThatDecaysAtTheRightRate) {
  const Surface plate = sliver_plate();
  const Surface fine = refined(plate, 0.05);
  const MeshReport report = report_as_is(fine);
  EXPECT_LE(report.edge_length.max, 0.05);
  EXPECT_NEAR(report.area, 2, split_rounding);
  EXPECT_EQ(report.boundary_loops, 1);
  EXPECT_EQ(report.euler_characteristic, 1);
  EXPECT_EQ(report.inconsistent_edges, 0);
  EXPECT_TRUE(std::ranges::equal(plate.mesh.points, std::span(fine.mesh.points).first(402)));
  // Equilateral triangles would number 1850, and cutting each sliver to length gives 32000.
  EXPECT_LT(report.triangles, 3 * 1850);
  const auto mode = [](const Vec3& p) { return std::cos(pi * p.x / 2) * std::cos(pi * p.y); };
  const double rate = 1.25 * pi * pi;
  // Linear elements err by about (k h)^2 / 12.
  EXPECT_NEAR(decay_rate(delaunay_operator(fine.mesh), fine.mesh, mode) / rate, 1,
              rate * 0.05 * 0.05 / 12);
}

TEST(Refine, PlateNeedsNoFlipAtItsRim) {
  for (const double max_edge : {0.3, 0.071, 0.013}) {
    const Surface fine = refined({make_rectangle(0.6, 1, 1, 1)}, max_edge);
    EXPECT_LE(report_as_is(fine).edge_length.max, max_edge);
    const CotangentOperator plain = cotangent_operator(fine.mesh);
    for (Index vertex = 0; vertex < fine.mesh.vertex_count(); ++vertex) {
      // Flips and splits both leave ties within 1e-6 alone.
      ASSERT_GT(std::ranges::min(plain.neighbours[vertex], {}, &Neighbour::weight).weight, -1e-6);
    }
  }
}

TEST(Refine, ObliqueFloat32PlateLosesItsSliversToo) {
  const Surface plate{moved(sliver_plate().mesh, [](const Vec3& p) {
    const auto rounded = [](double value) { return double{static_cast<float>(value)}; };
    return Vec3{rounded(0.6 * p.x + 0.48 * p.y), rounded(0.8 * p.x - 0.36 * p.y),
                rounded(0.8 * p.y)};
  })};
  const Surface fine = refined(plate, 0.05);
  EXPECT_LT(fine.mesh.triangle_count(), 3 * 1850);
  // The slivers tilt by 1e-7 / 0.005, and area goes with the square of that.
  EXPECT_NEAR(surface_area(fine.mesh) / surface_area(plate.mesh), 1, 4e-10);
}

TEST(Refine, ShallowRidgeWithASliverAlongItStays) {
  const auto roof = [](double y) { return -0.005 * std::max(std::abs(y) - 1e-5, 0.0); };
  const TriangleMesh ridge = moved(make_rectangle(2, 3, 1, 3), [&](const Vec3& p) {
    const double y = std::array{-1.0, -1e-5, 1e-5, 1.0}[static_cast<int>(p.y)];
    return Vec3{p.x, y, roof(y)};
  });
  for (const Vec3& point : refined({ridge}, 0.1).mesh.points) {
    ASSERT_NEAR(point.z, roof(point.y), 1e-6);  // What rounding allows a mesh of this size.
  }
}

TEST(Refine, CurvedSoupKeepsItsShapeAndComesOutClosed) {
  const TriangleMesh cigar =
      moved(make_sphere(1), [](const Vec3& p) { return Vec3{20 * p.x, p.y, p.z}; });
  const MeshReport report = report_as_is(refined({soup_of(cigar)}, 0.4));
  EXPECT_LE(report.edge_length.max, 0.4);
  EXPECT_EQ(report.open_edges + report.unused_vertices + report.reversed_triangles, 0);
  EXPECT_NEAR(report.area / surface_area(cigar), 1, split_rounding);
  EXPECT_NEAR(report.volume.value_or(0) / enclosed_volume(cigar).volume, 1, split_rounding);
}

TEST(Refine, PointArraysKeepTheirPiecewiseLinearShape) {
  Surface plate = sliver_plate();
  const auto vee = [](const Vec3& p) { return std::abs(p.y - 0.5) + 3 * p.x; };
  const auto end = [](const Vec3& p) { return p.x < 1 ? 7 : 300; };
  const auto gap = [](const Vec3& p) { return p.y > 0.5 ? std::nan("") : 37.1; };
  plate.point_arrays = {sampled(plate.mesh, vee),
                        sampled(plate.mesh, end, ScalarType::int16),
                        sampled(plate.mesh, gap),
                        {"position", {}, 2}};
  for (const Vec3& point : plate.mesh.points) {
    plate.point_arrays[3].values.insert(plate.point_arrays[3].values.end(), {point.x, point.y});
  }
  const Surface fine = refined(plate, 0.07);
  for (Index vertex = 0; vertex < fine.mesh.vertex_count(); ++vertex) {
    const Vec3& point = fine.mesh.points[vertex];
    ASSERT_NEAR(fine.point_arrays[0].values[vertex], vee(point), split_rounding);
    ASSERT_NEAR(fine.point_arrays[3].values[2 * vertex + 1], point.y, split_rounding);
    if (std::abs(point.x - 1) > 1e-3) {
      ASSERT_EQ(fine.point_arrays[1].values[vertex], end(point));
    }
    if (point.y <= 0.5) {
      ASSERT_EQ(fine.point_arrays[2].values[vertex], 37.1);
    }
  }
}

TEST(Refine, SeamBetweenDifferentValuesStaysAndMatches) {
  const TriangleMesh half = make_rectangle(1, 1, 1, 1);
  Surface plate{combined(half, shifted(half, {1 + 1e-8, 0, 0}))};
  plate.point_arrays = {{"side", {1, 1, 1, 1, 2, 2, 2, 2}}};
  plate.groups = {{"seam", {}, {{1, 6}}}};
  const Surface fine = refined(plate, 0.11);
  for (Index triangle = 0; triangle < fine.mesh.triangle_count(); ++triangle) {
    for (const Index vertex : fine.mesh.triangles[triangle]) {
      ASSERT_EQ(fine.point_arrays[0].values[vertex],
                triangle_centroid(fine.mesh.corners(triangle)).x < 1 ? 1 : 2);
    }
  }
  const MeshReport joined = report_mesh(fine.mesh, 0);
  const auto on_seam = std::ranges::count_if(
      fine.mesh.points, [](const Vec3& p) { return std::abs(p.x - 1) < 1e-7; });
  EXPECT_GE(on_seam, 2 * 11);
  EXPECT_EQ(2 * joined.joined_vertices, on_seam);
  EXPECT_EQ(joined.boundary_loops, 1);
  EXPECT_EQ(joined.euler_characteristic, 1);
  EXPECT_EQ(count_of(fine.groups[0].edges), joined.joined_vertices - 1);
}

TEST(Refine, GroupsAndCellValuesKeepTheirBorders) {
  Surface plate = sliver_plate();
  plate.cell_arrays = {{"upper", std::vector<double>(400, 0)}};
  std::fill_n(plate.cell_arrays[0].values.begin() + 300, 100, 1);
  plate.groups = {{"band", {20, 21, 22, 23}}, {"line", {}, {{201, 200}}}, {"copy", {400}}};
  plate.mesh.triangles.push_back(plate.mesh.triangles[0]);
  plate.cell_arrays[0].values.push_back(0);
  const Surface fine = refined(plate, 0.11);
  const TriangleMesh& mesh = fine.mesh;

  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    for (const Vec3& corner : mesh.corners(triangle)) {
      ASSERT_TRUE(fine.cell_arrays[0].values[triangle] == 1 ? corner.y >= 0.75 : corner.y <= 0.75);
    }
  }
  const auto area_of = [&](const Group& group) {
    double area = 0;
    for (const Index triangle : group.triangles) {
      area += triangle_area(mesh.corners(triangle));
    }
    return area;
  };
  EXPECT_NEAR(area_of(fine.groups[0]), 0.02, split_rounding);
  EXPECT_NEAR(area_of(fine.groups[2]), 0.005, split_rounding);

  const CotangentOperator cotangent = cotangent_operator(mesh);
  Index reached = 201;
  for (const auto [from, to] : fine.groups[1].edges) {
    EXPECT_EQ(from, std::exchange(reached, to));
    EXPECT_EQ(mesh.points[to].y, 0.5);
    EXPECT_EQ(std::ranges::count(cotangent.neighbours[from], to, &Neighbour::vertex), 1);
  }
  EXPECT_EQ(reached, 200);
}

/// The length of the edges with an odd number of triangles. A crack adds to it; an edge that falls
/// on another, where the mesh overlaps itself, does not.
double odd_edge_length(const TriangleMesh& mesh) {
  const EdgeRings rings(mesh);
  double length = 0;
  for (Index side = 0; side < rings.side_count(); ++side) {
    int triangles = 0;
    rings.around(side, [&](Index /*each*/) { ++triangles; });
    const auto [from, to] = side_ends(mesh.triangles, side);
    length += triangles % 2 == 1 ? norm(mesh.points[from] - mesh.points[to]) / triangles : 0;
  }
  return length;
}

TEST(Refine, RandomJunkKeepsItsAreaRimsAndRibs) {
  for (int seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random = seeded(seed);
    const TriangleMesh junk = clean_mesh(random_junk(random), std::nullopt).own_mesh;
    const Surface surface{junk};
    Refiner without_sag(surface, -1, 0.3, 0);
    subdivide(without_sag.mesh(), {0.3});
    const TriangleMesh fine = without_sag.surface().mesh;
    for (Index side = 0; side < 3 * fine.triangle_count(); ++side) {
      const auto [from, to] = side_ends(fine.triangles, side);
      ASSERT_LE(norm(fine.points[from] - fine.points[to]), 0.3);
    }
    // Slivers that are level to within rounding: a width of 1e-4 times the square of a tilt of
    // 1e-2.
    ASSERT_NEAR(surface_area(fine), surface_area(junk), 1e-8);
    ASSERT_NEAR(odd_edge_length(fine), odd_edge_length(junk), 1e-10);

    const TriangleMesh redrawn = refine(surface, 0.3, -1).mesh;
    ASSERT_NEAR(surface_area(redrawn) / surface_area(junk), 1, usual_sag / 3);
    ASSERT_NEAR(odd_edge_length(redrawn), odd_edge_length(junk), 1e-10);
  }
}

TEST(Refine, FineMeshComesBackAsItIs) {
  const Surface soup{soup_of(make_sphere(1))};
  EXPECT_EQ(refined(soup, 1).mesh.triangles, soup.mesh.triangles);
}

TEST(Refine, RefusesAnAbsurdEdge) {
  EXPECT_TRUE(refuses([] { refined(sliver_plate(), 1e-6); }, {"max_edge", "1.0e+13 triangles"}));
  // Thin, so that its length decides and not its area.
  EXPECT_TRUE(refuses([] { refine({make_rectangle(1, 1e-12, 1, 1)}, 1e-9, 0); }, {"2.0e+09"}));
  for (const double max_edge : {0.0, -1.0, std::nan("")}) {
    EXPECT_TRUE(refuses([&] { refined(sliver_plate(), max_edge); }, {"max_edge", "positive"}));
  }
}

}  // namespace
}  // namespace surfheat::test
