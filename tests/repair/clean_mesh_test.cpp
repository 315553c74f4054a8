#include "mesh/repair/clean_mesh.hpp"

#include <fmt/format.h>

#include <charconv>
#include <numbers>

#include "mesh/measures.hpp"
#include "mesh/parts.hpp"
#include "mesh/repair/edge_rings.hpp"
#include "mesh/repair/shells.hpp"
#include "mesh/repair/triangles.hpp"
#include "mesh/shapes.hpp"
#include "tests/repair/bad_meshes.hpp"

namespace surfheat::test {
namespace {

constexpr std::optional<double> by_default;
constexpr double join_nothing = -1;

Index part_count(const TriangleMesh& mesh, std::optional<double> tolerance = by_default) {
  return find_parts(clean_mesh(mesh, tolerance).own_mesh).count;
}

double open_length(const TriangleMesh& mesh) {
  const EdgeRings rings(mesh);
  double length = 0;
  for (Index side = 0; side < rings.side_count(); ++side) {
    length += rings.is_open(side) ? side_lengths(mesh.corners(side / 3))[side % 3] : 0;
  }
  return length;
}

/// Two unit squares side by side.
TriangleMesh squares_with_gap(double gap) {
  return combined(make_rectangle(1, 1, 3, 3), shifted(make_rectangle(1, 1, 3, 3), {1 + gap, 0, 0}));
}

TEST(Join, SoupBecomesItsMeshUnlessJoiningIsOff) {
  const TriangleMesh soup = soup_of(make_sphere(2));
  for (const auto tolerance : {by_default, std::optional(0.0), std::optional(1e-3)}) {
    const CleanMesh clean = clean_mesh(soup, tolerance);
    EXPECT_EQ(clean.mesh().vertex_count(), 162);
    EXPECT_EQ(clean.joined_vertices, 3 * 320 - 162);
    for (Index vertex = 0; vertex < soup.vertex_count(); ++vertex) {
      EXPECT_EQ(clean.mesh().points[clean.vertex_of[vertex]], soup.points[vertex]);
    }
  }
  EXPECT_EQ(clean_mesh(soup, join_nothing).own_mesh.triangles, soup.triangles);
}

struct Storage {
  /// Empty for binary.
  std::string format;
  bool as_float = false;
  double radius = 1;
  double centre = 0;
  /// Enough to move some coordinates across one rounding step.
  double noise = 0;

  double stored(double value) const {
    if (!format.empty()) {
      const std::string text = fmt::format(fmt::runtime(format), value);
      std::from_chars(text.data(), text.data() + text.size(), value);
    }
    return as_float ? static_cast<float>(value) : value;
  }
};

TEST(Join, SeamsThatDifferByRoundingClose) {
  std::mt19937 random = seeded(1);
  for (const Storage& storage : std::vector<Storage>{{"", false, 1, 0, 1e-7},
                                                     {"", false, 1, 4e6, 1e-9},
                                                     {"", true, 1, 0, 1e-7},
                                                     {"", true, 1, 1000, 3e-5},
                                                     {"{:.6g}", false, 1.1, 0, 4e-7},
                                                     {"{:.6g}", false, 1, 10, 2e-5},
                                                     {"{:.6g}", true, 1, 10, 2e-5},
                                                     {"{:.6e}", false, 1, 100, 2e-5},
                                                     {"{:.6f}", false, 0.01, 0, 3e-7}}) {
    const TriangleMesh soup = moved(soup_of(make_sphere(2, storage.radius)), [&](Vec3 point) {
      for (int axis = 0; axis < 3; ++axis) {
        point[axis] =
            storage.stored(point[axis] + storage.centre + storage.noise * random_signed(random));
      }
      return point;
    });
    SCOPED_TRACE(fmt::format("'{}' about {}", storage.format, storage.centre));
    EXPECT_GT(clean_mesh(soup, 0).own_mesh.vertex_count(), 162);
    EXPECT_EQ(clean_mesh(soup, by_default).own_mesh.vertex_count(), 162);
  }
}

TEST(Join, PolesAndDateLineOfAFloat32GlobeClose) {
  const TriangleMesh globe = moved(make_rectangle(2, 1, 16, 8), [](const Vec3& point) {
    const float around = std::numbers::pi_v<float> * static_cast<float>(point.x);
    const float down = std::numbers::pi_v<float> * static_cast<float>(point.y);
    return Vec3{std::sin(down) * std::cos(around), std::sin(down) * std::sin(around),
                std::cos(down)};
  });
  const CleanMesh clean = clean_mesh(globe, by_default);
  EXPECT_EQ(clean.mesh().vertex_count(), 16 * 7 + 2);
  EXPECT_EQ(open_length(clean.mesh()), 0);
}

TEST(Join, RibJoinsTheInsideOfAPlate) {
  const TriangleMesh rib =
      moved(make_rectangle(1, 1, 4, 4), [](const Vec3& p) { return Vec3{0.5, p.x, p.y + 1e-8}; });
  EXPECT_EQ(clean_mesh(combined(make_rectangle(1, 1, 4, 4), rib), by_default).joined_vertices, 5);
}

TEST(Join, RealGapsAndSmallFeaturesStay) {
  EXPECT_EQ(part_count(squares_with_gap(1e-5)), 2);
  EXPECT_EQ(part_count(shifted(squares_with_gap(1e-5), {4e6, 4e6, 0})), 2);
  EXPECT_EQ(part_count(combined(make_sphere(1), make_sphere(1, 1 + 1e-7))), 2);
  const TriangleMesh speck = shifted(make_rectangle(1e-7, 1e-7, 5, 5), {0, 0, 1});
  EXPECT_EQ(clean_mesh(combined(make_rectangle(1, 1, 2, 2), speck), by_default).joined_vertices, 0);
  // Its edges are one float32 step long.
  const TriangleMesh far = shifted(make_rectangle(500, 0.5, 2000, 2), {4e6, 4e6, 0});
  EXPECT_EQ(clean_mesh(far, by_default).own_mesh.triangles, far.triangles);
}

TEST(Join, GivenToleranceIsADistanceAndNeverChains) {
  EXPECT_EQ(part_count(squares_with_gap(0.01), 0.0101), 1);
  EXPECT_EQ(part_count(squares_with_gap(0.01), 0.0099), 2);
  const TriangleMesh comb = make_rectangle(1, 1, 100, 1);
  const CleanMesh clean = clean_mesh(comb, 0.025);
  EXPECT_EQ(clean.mesh().vertex_count(), 2 * 34);
  for (Index vertex = 0; vertex < comb.vertex_count(); ++vertex) {
    EXPECT_LE(norm(clean.mesh().points[clean.vertex_of[vertex]] - comb.points[vertex]), 0.025);
  }
}

TEST(Clean, DropsWhatHasNoAreaOrComesTwice) {
  const TriangleMesh mesh{
      {{9, 9, 9}, {0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}, {0, 0, 1}, {0, 0, 2}, {0, 0, 3}},
      {{1, 1, 2}, {1, 2, 3}, {2, 3, 1}, {5, 6, 7}, {3, 2, 1}, {2, 3, 4}}};
  for (const auto tolerance : {by_default, std::optional(join_nothing)}) {
    const CleanMesh clean = clean_mesh(mesh, tolerance);
    EXPECT_EQ(clean.mesh().triangles, (std::vector<Triangle>{{0, 1, 2}, {1, 2, 3}}));
    EXPECT_EQ(clean.source_triangle, (std::vector<Index>{1, 5}));
    EXPECT_EQ(clean.vertex_of, (std::vector<Index>{-1, 0, 1, 2, 3, -1, -1, -1}));
    EXPECT_EQ(clean.unused_vertices, 4);
    EXPECT_EQ(clean.degenerate_triangles, 2);
    EXPECT_EQ(clean.repeated_triangles, 2);
  }
  EXPECT_TRUE(
      clean_mesh(TriangleMesh{mesh.points, {{5, 6, 7}}}, by_default).own_mesh.points.empty());
}

TEST(Clean, FlatTrianglesLeaveTheirTJunctionsSealed) {
  // Vertices 0 to 4 lie on a line. The fan above uses 0, 1, 2 and 4, and the one below 0, 3 and 4.
  const std::vector<Vec3> points{{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {3, 0, 0},
                                 {4, 0, 0}, {2, 1, 0}, {2, -1, 0}};
  const std::vector<Triangle> fans{{0, 1, 5}, {1, 2, 5}, {2, 4, 5}, {3, 0, 6}, {4, 3, 6}};
  for (const std::vector<Triangle>& seal : std::vector<std::vector<Triangle>>{
           {{0, 1, 2}, {0, 2, 3}, {2, 3, 4}}, {{0, 1, 4}, {1, 2, 4}, {0, 3, 4}}}) {
    TriangleMesh mesh{points, fans};
    mesh.triangles.insert(mesh.triangles.end(), seal.begin(), seal.end());
    const auto turned = [](const Vec3& p) { return Vec3{0.6 * p.x + 7, p.y, 0.8 * p.x}; };
    const CleanMesh clean = clean_mesh(moved(mesh, turned), by_default);
    EXPECT_NEAR(open_length(clean.mesh()), 4 * std::sqrt(5), 1e-12);
    EXPECT_NEAR(surface_area(clean.mesh()), 4, 1e-12);
    std::vector<Index> sources = clean.source_triangle;
    std::ranges::sort(sources);
    EXPECT_EQ(sources, (std::vector<Index>{0, 1, 2, 2, 3, 3, 3, 4}));
  }
}

/// The least agreement between the normals of a sphere's vertices and `sign` times their radius.
double least_agreement(const TriangleMesh& mesh, int sphere, double sign, const Vec3& centre = {}) {
  const std::vector<Vec3> normals = outward_normals(mesh);
  double least = 1;
  for (Index vertex = 162 * sphere; vertex < 162 * (sphere + 1); ++vertex) {
    least = std::min(least, sign * dot(normals[vertex], normalized(mesh.points[vertex] - centre)));
  }
  return least;
}

TEST(OutwardNormals, IgnoreTheWindingOfClosedParts) {
  std::mt19937 random = seeded(2);
  const TriangleMesh sphere = make_sphere(2);
  EXPECT_GT(least_agreement(inverted(sphere), 0, 1), 0.99);
  EXPECT_GT(least_agreement(randomly_wound(sphere, random), 0, 1), 0.99);
  const TriangleMesh pair = combined(make_sphere(2, 2), shifted(inverted(sphere), {0, 0, -4}));
  EXPECT_GT(least_agreement(pair, 0, 1), 0.99);
  EXPECT_GT(least_agreement(pair, 1, 1, {0, 0, -4}), 0.99);
}

TEST(OutwardNormals, CavityWallFacesItsCavity) {
  const TriangleMesh hollow = combined(make_sphere(2, 2), inverted(make_sphere(2)));
  for (const TriangleMesh& mesh : {hollow, inverted(hollow)}) {
    EXPECT_GT(least_agreement(mesh, 0, 1), 0.99);
    EXPECT_GT(least_agreement(mesh, 1, -1), 0.99);
  }
  EXPECT_GT(least_agreement(combined(make_sphere(2, 2), make_sphere(2)), 1, 1), 0.99);
}

TEST(OutwardNormals, OpenPartsFollowMostOfTheirWinding) {
  TriangleMesh sheet = inverted(make_rectangle(1, 1, 3, 3));
  std::swap(sheet.triangles[0][0], sheet.triangles[0][1]);
  for (const Vec3& normal : outward_normals(sheet)) {
    EXPECT_EQ(normal, (Vec3{0, 0, -1}));
  }
}

TEST(Shells, SkinStaysClosedWithAFinOrABaffle) {
  // Two tetrahedra of volume 1/6 on one base, wound inward.
  TriangleMesh mesh{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, -1}, {1, 1, 0}},
                    {{1, 0, 3}, {2, 1, 3}, {0, 2, 3}, {0, 1, 4}, {1, 2, 4}, {2, 0, 4}, {1, 5, 2}}};
  const Shells finned = oriented_shells(mesh);
  ASSERT_EQ(finned.list.size(), 2);
  EXPECT_NEAR(finned.list[0].volume, 1.0 / 3, 1e-15);
  EXPECT_FALSE(finned.list[1].closed);
  mesh.triangles.back() = {0, 1, 2};
  const Shells baffled = oriented_shells(mesh);
  ASSERT_EQ(baffled.list.size(), 1);
  EXPECT_GT(baffled.list[0].volume, 0);
  EXPECT_TRUE(baffled.list[0].closed && baffled.list[0].has_inner_wall);
}

}  // namespace
}  // namespace surfheat::test
