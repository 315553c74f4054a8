#include "mesh/repair/intrinsic_delaunay.hpp"

#include <numbers>
#include <numeric>

#include "core/call_scope.hpp"
#include "core/parallel.hpp"
#include "mesh/measures.hpp"
#include "mesh/repair/clean_mesh.hpp"
#include "mesh/repair/triangles.hpp"
#include "mesh/shapes.hpp"
#include "tests/repair/bad_meshes.hpp"

namespace surfheat::test {
namespace {

using std::numbers::pi;

/// For sums of a few numbers of order one.
constexpr double rounding = 1e-12;

double along_x(const Vec3& point) {
  return point.x;
}

double slope(const Vec3& point) {
  return point.x + 2 * point.y;
}

bool is_inner(const Vec3& point, double margin = 0) {
  return std::min({point.x, point.y, 1 - point.x, 1 - point.y}) > margin;
}

std::vector<std::pair<Index, double>> entries_of(const CotangentOperator& cotangent) {
  std::vector<std::pair<Index, double>> entries;
  for (Index vertex = 0; vertex < cotangent.neighbours.key_count(); ++vertex) {
    entries.emplace_back(vertex, cotangent.area[vertex]);
    for (const auto& [other, weight] : cotangent.neighbours[vertex]) {
      entries.emplace_back(other, weight);
    }
  }
  return entries;
}

void expect_same_operator(const CotangentOperator& a, const CotangentOperator& b) {
  const auto first = entries_of(a);
  const auto second = entries_of(b);
  ASSERT_EQ(first.size(), second.size());
  for (std::size_t i = 0; i < first.size(); ++i) {
    ASSERT_EQ(first[i].first, second[i].first);
    ASSERT_NEAR(first[i].second, second[i].second, rounding);
  }
}

TEST(Delaunay, FoldedRhombusGetsItsOtherDiagonal) {
  const std::vector<Vec3> flat{{-1.5, 0, 0}, {1.5, 0, 0}, {0, 1, 0}, {0, -1, 0}};
  TriangleMesh folded{flat, {{0, 1, 2}, {1, 0, 3}}};
  folded.points[3] = {0, 0, 1};
  expect_same_operator(delaunay_operator(folded),
                       cotangent_operator({flat, {{0, 3, 2}, {1, 2, 3}}}));
}

TEST(Delaunay, ObtuseTriangleConductsLikeHalfOfItsMirroredRhombus) {
  const CotangentOperator cotangent =
      delaunay_operator({{{-3, 0, 0}, {3, 0, 0}, {0, 1, 0}}, {{0, 1, 2}}});
  ASSERT_EQ(cotangent.neighbours[0].size(), 1);
  EXPECT_EQ(cotangent.neighbours[0][0].vertex, 2);
  EXPECT_NEAR(cotangent.neighbours[0][0].weight, 1.0 / 6, rounding);
  EXPECT_NEAR(cotangent.area[0], 0.5, rounding);
  EXPECT_NEAR(cotangent.area[2], 2, rounding);
}

TEST(Delaunay, LeavesAGoodMeshAlone) {
  for (const TriangleMesh& mesh : {make_sphere(2), make_rectangle(0.7, 0.1, 7, 9)}) {
    expect_same_operator(delaunay_operator(mesh), cotangent_operator(mesh));
  }
}

TEST(Delaunay, LinearFieldsThatSuitAnInsulatedRimStayHarmonic) {
  std::mt19937 random = seeded(3);
  // Squeezed, so that many angles that face the long sides are obtuse.
  const TriangleMesh square = jittered_square(12, random);
  const TriangleMesh strip = moved(square, [](const Vec3& p) { return Vec3{p.x, 0.2 * p.y, 0}; });
  EXPECT_GT(intrinsic_delaunay(strip).triangles.size(), strip.triangles.size());
  EXPECT_TRUE(conducts_soundly(strip, rounding));
  const CotangentOperator cotangent = delaunay_operator(strip);
  for (Index vertex = 0; vertex < strip.vertex_count(); ++vertex) {
    if (strip.points[vertex].x > 0 && strip.points[vertex].x < 1) {
      EXPECT_NEAR(outflow(cotangent, strip, along_x, vertex), 0, rounding);
    }
    if (is_inner(square.points[vertex], 0.3)) {
      EXPECT_NEAR(outflow(cotangent, strip, slope, vertex), 0, rounding);
    }
  }
}

TEST(Delaunay, EveryLinearFieldStaysHarmonicInsideAnUninsulatedRim) {
  std::mt19937 random = seeded(3);
  const TriangleMesh square = jittered_square(12, random);
  const TriangleMesh strip = moved(square, [](const Vec3& p) { return Vec3{p.x, 0.2 * p.y, 0}; });
  const std::vector<bool> everywhere(strip.points.size(), true);
  const CotangentOperator cotangent = cotangent_operator(
      strip.vertex_count(), intrinsic_delaunay(strip, {.uninsulated = everywhere}).triangles);
  for (Index vertex = 0; vertex < strip.vertex_count(); ++vertex) {
    if (is_inner(square.points[vertex])) {
      EXPECT_NEAR(outflow(cotangent, strip, slope, vertex), 0, rounding);
      EXPECT_GE(std::ranges::min(cotangent.neighbours[vertex], {}, &Neighbour::weight).weight, 0);
    }
  }
}

TEST(Delaunay, DecayRateOnDistortedSpheresConvergesAtSecondOrder) {
  const auto error = [](int subdivisions) {
    const TriangleMesh sphere = moved(make_sphere(subdivisions), [](const Vec3& p) {
      return normalized({p.x + 1.5 * p.y, p.y, 2 * p.z});
    });
    return decay_rate(delaunay_operator(sphere), sphere, along_x) - 2;
  };
  // Third order would give 8 and first order 2; the pattern of flips differs between the two.
  EXPECT_NEAR(error(3) / error(4), 4, 0.5);
}

TEST(Delaunay, RibConductsIntoAllThreeSheets) {
  // Sheets of width 1 about the y axis, with insulated far ends. The slowest mode is
  // c_i sin(pi r / 2), where the c_i sum to zero.
  std::mt19937 random = seeded(4);
  const TriangleMesh sheet = jittered_square(24, random);
  const auto turned = [&](double x, double z) {
    return moved(sheet, [&](const Vec3& p) { return Vec3{x * p.x, 3 * p.y, z * p.x}; });
  };
  const TriangleMesh tee =
      clean_mesh(combined(combined(turned(1, 0), turned(-1, 0)), turned(0, 1)), 0).own_mesh;
  EXPECT_TRUE(conducts_soundly(tee, rounding));
  const auto mode = [](const Vec3& p) {
    return std::sin(pi / 2 * std::abs(p.x)) - 2 * std::sin(pi / 2 * p.z);
  };
  // (k h)^2 / 12 is 3e-3 for the longest edges, of 1/8.
  EXPECT_NEAR(decay_rate(delaunay_operator(tee), tee, mode) / (pi * pi / 4), 1, 3e-3);
}

TEST(Delaunay, NeitherWindingNorThreadCountMatters) {
  std::mt19937 random = seeded(5);
  const TriangleMesh mesh = moved(jittered_square(80, random), [](const Vec3& p) {
    return Vec3{p.x + p.y, 0.5 * p.y, p.x * p.x};
  });
  const CallScope alone(1);
  const CotangentOperator serial = delaunay_operator(mesh);
  const CallScope shared(5);
  EXPECT_TRUE(entries_of(delaunay_operator(mesh)) == entries_of(serial));
  expect_same_operator(delaunay_operator(randomly_wound(mesh, random)), serial);
}

TEST(Delaunay, RandomJunkConductsSoundly) {
  for (int seed = 0; seed < 2000; ++seed) {
    std::mt19937 random = seeded(seed);
    const TriangleMesh junk = random_junk(random);
    for (const auto tolerance : {std::optional<double>(), std::optional(-1.0)}) {
      // Mollifying a flat triangle gives it a height of the root of 1e-13, times its length.
      ASSERT_TRUE(conducts_soundly(clean_mesh(junk, tolerance).own_mesh, 1e-5)) << "seed " << seed;
    }
  }
}

TEST(Delaunay, CapThatRoundingLeftNearlyFlatConductsLikeASeam) {
  // Vertex 2 lies on the edge from 0 to 1, but for its rounding to either side.
  for (const double offset : {1e-4, 2e-7, -2e-7, 1e-9, -1e-15}) {
    const TriangleMesh mesh{{{0, 0, 0}, {2, 0, 0}, {1, 0, offset}, {1, 1, 0}, {1, -1, 0}},
                            {{0, 2, 3}, {2, 1, 3}, {0, 1, 2}, {1, 0, 4}}};
    const CotangentOperator cotangent = delaunay_operator(clean_mesh(mesh, std::nullopt).own_mesh);
    ASSERT_EQ(cotangent.neighbours[2].size(), 4);
    for (const Neighbour& neighbour : cotangent.neighbours[2]) {
      // The cap's height changes the angles by as much, and mollifying lifts it to 4.5e-7.
      EXPECT_NEAR(neighbour.weight, 1, 2 * std::max(std::abs(offset), 4.5e-7));
    }
  }
}

TEST(Delaunay, RegionsKeepTheirBorders) {
  const TriangleMesh square = make_rectangle(1, 1, 8, 8);
  const TriangleMesh mesh =
      moved(square, [](const Vec3& p) { return Vec3{p.x, p.y + 3 * p.x, 0}; });
  std::vector<Index> region(square.triangles.size());
  for (Index triangle = 0; triangle < square.triangle_count(); ++triangle) {
    region[triangle] = triangle_centroid(square.corners(triangle)).y < 0.25 ? 0 : 1;
  }
  const IntrinsicTriangulation flipped = intrinsic_delaunay(
      mesh, {.is_border = [&](Index a, Index b) { return region[a] != region[b]; }});
  RawVector<IntrinsicTriangle> lower;
  for (Index i = 0; i < count_of(flipped.triangles); ++i) {
    if (region[flipped.source_triangle(i)] == 0) {
      lower.push_back(flipped.triangles[i]);
    }
  }
  const std::vector<double> area = cotangent_operator(mesh.vertex_count(), lower).area;
  EXPECT_NEAR(std::accumulate(area.begin(), area.begin() + 3 * 9, 0.0), 0.25, rounding);
  EXPECT_EQ(std::accumulate(area.begin() + 3 * 9, area.end(), 0.0), 0);
}

TEST(Delaunay, MetricActsLikeAStretchedMesh) {
  std::mt19937 random = seeded(6);
  const TriangleMesh mesh = jittered_square(8, random);
  const TriangleMesh stretched =
      moved(mesh, [](const Vec3& p) { return Vec3{2 * p.x + p.y / 2, p.y / 2, 0}; });
  std::vector<std::array<double, 3>> lengths(mesh.triangles.size());
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    lengths[triangle] = side_lengths(stretched.corners(triangle));
  }
  const IntrinsicTriangulation flipped = intrinsic_delaunay(mesh, {.lengths = lengths});
  expect_same_operator(cotangent_operator(mesh.vertex_count(), flipped.triangles),
                       delaunay_operator(stretched));
}

}  // namespace
}  // namespace surfheat::test
