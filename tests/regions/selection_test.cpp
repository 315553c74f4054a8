#include <gtest/gtest.h>

#include <algorithm>
#include <numbers>

#include "tests/regions/scene.hpp"
#include "tests/support/messages.hpp"

namespace surfheat::test {
namespace {

using region::ArrayIs;
using region::BoundaryWhere;
using region::Box;
using region::Everything;
using region::Intersection;
using region::LoopNear;
using region::NamedGroup;
using region::Sphere;
using region::Union;

::testing::AssertionResult refuses_region(const Surface& surface,
                                          const RegionDefinition& definition,
                                          std::initializer_list<std::string_view> parts) {
  return refuses([&] { return Scene(surface, {definition}); }, parts);
}

TEST(Selection, HasOnlyAllUnlessMoreIsNamed) {
  const Scene bare(plate(4), Problem{});
  EXPECT_EQ(bare.regions.size(), 1U);
  EXPECT_EQ(bare["all"].vertices.size(), 25U);
  EXPECT_NEAR(bare.area(), 1, rounding);

  const Problem fixed{.conditions = {{.region = "boundary"}}};
  EXPECT_NEAR(Scene(soup_of(plate(4)), fixed).length("boundary"), 4, rounding);
  EXPECT_TRUE(Scene({make_sphere(1)}, fixed)["boundary"].vertices.empty());
}

TEST(Selection, TakesTrianglesByCentroidAndVerticesByThemselves) {
  const Scene scene(plate(10), {{"edge", where("x < 1e-9")},
                                {"strip", where("x < 0.29")},
                                {"disc", Sphere{{0, 0, 0}, 0.5}}});
  EXPECT_EQ(scene["edge"].vertices.size(), 11U);
  EXPECT_TRUE(scene["edge"].triangles.empty());
  EXPECT_EQ(scene["strip"].vertices.size(), 33U);
  EXPECT_NEAR(scene.area("strip"), 0.3, rounding);
  // The pairs of whole numbers with i^2 + j^2 <= 25, four of which are on the circle.
  EXPECT_EQ(scene["disc"].vertices.size(), 26U);
}

TEST(Selection, ABoxTakesFloat32VerticesOnItsBorder) {
  Surface surface = plate(10);
  for (Vec3& point : surface.mesh.points) {
    point.x = static_cast<float>(point.x);
  }
  const Scene scene(
      surface, {{"on", Box{{0, 0, 0}, {0.1, 1, 0}}}, {"short", Box{{0, 0, 0}, {0.09999, 1, 0}}}});
  EXPECT_EQ(scene["on"].vertices.size(), 22U);
  EXPECT_EQ(scene["short"].vertices.size(), 11U);
}

TEST(Selection, NormalsPointOutwardHoweverTheSurfaceIsWound) {
  Surface inside_out{make_sphere(2)};
  for (Triangle& triangle : inside_out.mesh.triangles) {
    std::swap(triangle[0], triangle[1]);
  }
  const Scene scene(inside_out, {{"out", where("nx*x + ny*y + nz*z > 0.9")}});
  EXPECT_EQ(scene["out"].triangles, scene["all"].triangles);
  EXPECT_EQ(scene["out"].vertices, scene["all"].vertices);
}

TEST(Selection, PointLabelsPartitionTheTriangles) {
  Surface surface = plate(9);
  add_point_array(surface, "label", ScalarType::uint8, [](const Vec3& point) {
    return std::fmod(std::floor(97 * point.x * point.x + 61 * point.y), 3);
  });
  const Scene scene(surface, {{"a", ArrayIs{"label", {0}}},
                              {"b", ArrayIs{"label", {1}}},
                              {"c", ArrayIs{"label", {2}}},
                              {"ab", ArrayIs{"label", {0, 1}}},
                              {"a_or_b", Union{{"a", "b"}}}});
  std::vector<Index> together;
  for (const char* name : {"a", "b", "c"}) {
    std::ranges::copy(scene[name].triangles, std::back_inserter(together));
  }
  std::ranges::sort(together);
  EXPECT_EQ(together, scene["all"].triangles);
  EXPECT_EQ(scene["ab"].triangles, scene["a_or_b"].triangles);
  EXPECT_EQ(count_of(scene["b"].vertices), std::ranges::count(surface.point_arrays[0].values, 1));
}

TEST(Selection, ArraysAndGroupsAreInTheFilesNumbering) {
  Surface surface = soup_of(plate(4));
  surface.mesh.triangles.insert(surface.mesh.triangles.begin(), {0, 0, 1});
  add_group(surface, "top", "y > 0.75");
  surface.cell_arrays.push_back({"gauge", std::vector(33, 0.0), 1, ScalarType::float32});
  for (const Index triangle : surface.groups[0].triangles) {
    surface.cell_arrays[0].values[triangle] = 0.1F;
  }
  surface.groups.push_back({"diagonal", {}, {{0, 2}, {4, 3}}});
  const Scene scene(surface, {{"group", NamedGroup{"top"}},
                              {"array", ArrayIs{"gauge", {0.1}}},
                              {"shape", where("y >= 0.75")},
                              {"line", NamedGroup{"diagonal"}}});
  for (const char* name : {"group", "array"}) {
    EXPECT_EQ(scene[name].triangles, scene["shape"].triangles);
    EXPECT_EQ(scene[name].vertices, scene["shape"].vertices);
  }
  EXPECT_NEAR(scene.length("line"), std::numbers::sqrt2 / 4, rounding);
  const RegionEdge& edge = scene["line"].edges.at(0);
  for (const Index end : edge.vertices) {
    EXPECT_EQ(std::ranges::count(scene.clean.mesh().triangles[edge.triangle], end), 1);
  }
}

TEST(Selection, SamplesImagesAtVerticesAndCentroids) {
  const SampledField left{[](std::span<const Vec3> points) {
    std::vector<double> values(points.size());
    std::ranges::transform(points, values.begin(), [](const Vec3& at) { return at.x < 0.29; });
    return values;
  }};
  const Scene scene(plate(10), {{"left", region::InImage{left}}});
  EXPECT_NEAR(scene.area("left"), 0.3, rounding);
  EXPECT_EQ(scene["left"].vertices.size(), 33U);
}

TEST(Selection, CombinesFacesAndEdges) {
  const Scene scene(plate(10), {{"right", BoundaryWhere{condition("x > 0.999")}},
                                {"others", Union{{"boundary"}}, {"right"}},
                                {"half", where("x < 0.5")},
                                {"in_half", Intersection{{"boundary", "half"}}},
                                {"off_half", Union{{"boundary"}}, {"half"}},
                                {"line", where("x < 1e-9")},
                                {"on_line", Intersection{{"line", "boundary"}}},
                                {"inner", Everything{}, {"boundary"}},
                                {"both", Union{{"half", "right"}}}});
  EXPECT_NEAR(scene.length("right"), 1, rounding);
  EXPECT_NEAR(scene.length("others"), 3, rounding);
  EXPECT_EQ(scene["others"].vertices.size(), 31U);
  EXPECT_NEAR(scene.length("in_half"), 2, rounding);
  EXPECT_EQ(scene["in_half"].vertices.size(), 21U);
  EXPECT_TRUE(scene["in_half"].triangles.empty());
  EXPECT_NEAR(scene.length("off_half"), 2, rounding);
  EXPECT_NEAR(scene.length("on_line"), 1, rounding);
  EXPECT_NEAR(scene.area("inner"), 1, rounding);
  EXPECT_EQ(scene["inner"].vertices.size(), 81U);
  EXPECT_NEAR(scene.area("both"), 0.5, rounding);
  EXPECT_NEAR(scene.length("both"), 1, rounding);
}

TEST(Selection, AllButSomeGroupsIsTheOtherGroups) {
  Surface surface = plate(4);
  add_group(surface, "a", "x < 0.25");
  add_group(surface, "b", "x > 0.25 && x < 0.5");
  add_group(surface, "c", "x > 0.5");
  const Scene scene(surface, {{"a", NamedGroup{"a"}},
                              {"b", NamedGroup{"b"}},
                              {"c", NamedGroup{"c"}},
                              {"rest", Everything{}, {"a", "b"}}});
  EXPECT_EQ(scene["rest"].triangles, scene["c"].triangles);
  EXPECT_EQ(scene["rest"].vertices, scene["c"].vertices);
}

TEST(Selection, TakesTheWholeLoopWhoseEdgeIsNearest) {
  // The point is nearer to the small triangle's vertices than to the square's.
  Surface surface = plate(1);
  surface.mesh.points.insert(surface.mesh.points.end(), {{0.5, -0.3, 0}, {0.5, -1, 0}, {1, -1, 0}});
  surface.mesh.triangles.push_back({4, 5, 6});
  const Scene scene(surface,
                    {{"square", LoopNear{{0.5, -0.1, 0}}}, {"other", LoopNear{{0, -9, 0}}}});
  EXPECT_NEAR(scene.length("square"), 4, rounding);
  EXPECT_EQ(scene["other"].vertices, (std::vector<Index>{4, 5, 6}));
}

TEST(Selection, ExplainsARegionThatSelectsNothing) {
  Surface surface = plate(2);
  surface.space = Space::lps;
  add_point_array(surface, "label", ScalarType::uint8, [](const Vec3& at) { return 4 * at.x; });
  EXPECT_TRUE(refuses_region(surface, {"far", Sphere{{0, 0, 5}, 1}},
                             {"regions.far: ", "x 0 to 1, y 0 to 1, z 0 to 0 mm", "is 5 from"}));
  EXPECT_TRUE(refuses_region(surface, {"r", Sphere{{-1, -1, 0}, 0.2}}, {"in RAS"}));
  EXPECT_TRUE(refuses_region(surface, {"r", Box{{-2, -2, -1}, {-0.5, -0.5, 1}}}, {"in RAS"}));
  EXPECT_TRUE(refuses_region(surface, {"r", Sphere{{0.25, 0.25, 0}, 1e-7}}, {"too small"}));
  EXPECT_TRUE(refuses_region(surface, {"r", ArrayIs{"label", {3}}}, {"values 0, 2, 4"}));
  EXPECT_TRUE(refuses_region({make_sphere(1)}, {"r", LoopNear{}}, {"closed"}));
  EXPECT_TRUE(refuses([&] { return Scene(surface, {{"a", Union{{"b"}}}, {"b", where("x > 2")}}); },
                      {"regions.b"}));
}

TEST(Selection, RefusesWhatTheGeometryLacks) {
  Surface surface = plate(2);
  surface.groups.push_back({"inlet", {}, {{0, 8}}});
  surface.point_arrays.push_back({"fibre", std::vector(27, 1.0), 3});
  EXPECT_TRUE(refuses_region(surface, {"r", NamedGroup{"inlte"}}, {"Did you mean \"inlet\""}));
  EXPECT_TRUE(refuses_region(surface, {"r", NamedGroup{"inlet"}}, {"no edge of a triangle"}));
  EXPECT_TRUE(refuses_region(surface, {"r", ArrayIs{"id", {1}}}, {"regions.r", "has \"fibre\""}));
  EXPECT_TRUE(refuses_region(surface, {"r", ArrayIs{"fibre", {1}}}, {"3 components"}));
  EXPECT_TRUE(refuses_region(surface, {"r", where("sqrt(0.7 - x) > 0")}, {"NaN at (1, 0, 0)"}));
  EXPECT_TRUE(refuses_region(surface, {"r", BoundaryWhere{condition("log(x - 2) > 0")}}, {"NaN"}));
}

}  // namespace
}  // namespace surfheat::test
