#include <gtest/gtest.h>

#include <algorithm>
#include <numbers>
#include <random>

#include "mesh/repair/edge_rings.hpp"
#include "mesh/repair/triangles.hpp"
#include "tests/regions/scene.hpp"
#include "tests/support/messages.hpp"

namespace surfheat::test {
namespace {

using region::ArrayIs;
using region::Box;
using region::Everything;
using region::Intersection;
using region::NamedGroup;
using region::Rim;
using region::Sphere;
using region::Union;
using std::numbers::pi;

/// With the regions "hole", which is removed, "rim" and "open", which is every open edge.
template <class Form>
Scene with_hole(const Surface& surface, const Form& form) {
  return {surface, {{"hole", form}, {"rim", Rim{"hole"}}, {"open", Union{{"boundary"}}}}, {"hole"}};
}

Index euler_characteristic(const TriangleMesh& mesh) {
  const EdgeRings rings(mesh);
  Index edges = 0;
  for (Index side = 0; side < rings.side_count(); ++side) {
    edges += rings.stands_for_edge(side) ? 1 : 0;
  }
  return mesh.vertex_count() - edges + mesh.triangle_count();
}

/// Each edge is open or has two triangles that are wound alike, and no two rims meet at a vertex.
bool is_oriented_manifold(const TriangleMesh& mesh) {
  const EdgeRings rings(mesh);
  std::vector<int> rims(mesh.points.size());
  for (Index side = 0; side < rings.side_count(); ++side) {
    const Index start = side_ends(mesh.triangles, side)[0];
    const Index twin = rings.twin(side);
    if (rings.is_open(side) ? ++rims[start] > 1
                            : twin == no_index || side_ends(mesh.triangles, twin)[1] != start) {
      return false;
    }
  }
  return true;
}

/// The least height of a triangle over its longest side: 0.5 on a grid of squares.
double worst_shape(const TriangleMesh& mesh) {
  double worst = 1;
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    const double longest = longest_side(mesh.corners(triangle));
    worst = std::min(worst, 2 * triangle_area(mesh.corners(triangle)) / (longest * longest));
  }
  return worst;
}

/// Seeded, and the same with any standard library.
struct Uniform {
  explicit Uniform(int seed) : random(seed) {}
  double operator()(double low, double high) {
    return low + (high - low) * static_cast<double>(random()) / std::mt19937::max();
  }
  std::mt19937 random;
};

/// Two plates that meet at a right angle, in a seam along the y axis.
Surface angle_iron(int cells) {
  Surface surface = plate(cells);
  const TriangleMesh flat = surface.mesh;
  for (const Vec3& point : flat.points) {
    surface.mesh.points.push_back({0, point.y, point.x});
  }
  const Index shift = flat.vertex_count();
  for (const auto& [a, b, c] : flat.triangles) {
    surface.mesh.triangles.push_back({a + shift, c + shift, b + shift});
  }
  return surface;
}

TEST(Removal, ARoundHoleConvergesAtSecondOrder) {
  const Sphere ball{{0.513, 0.471, 0}, 0.3};
  for (const int cells : {10, 20, 40, 80}) {
    const Scene scene = with_hole(plate(cells), ball);
    for (const Index vertex : scene["rim"].vertices) {
      EXPECT_NEAR(norm(scene.clean.mesh().points[vertex] - ball.centre), 0.3, 1e-15);
    }
    // Chords of length c miss pi c^2 / 6 of a disc's area, and pi c^2 / (12 r) of its border. On
    // average they are shorter than a square's diagonal.
    const double chord_squared = 2.0 / (cells * cells);
    EXPECT_NEAR(scene.area(), 1 - pi * 0.09, pi * chord_squared / 6);
    EXPECT_NEAR(scene.length("rim"), 2 * pi * 0.3, pi * chord_squared / (12 * 0.3));
    EXPECT_NEAR(scene.length("open"), 4 + scene.length("rim"), rounding);
    EXPECT_EQ(euler_characteristic(scene.surface.mesh), 0);
  }
}

/// The heat through a ring of unit conductance whose rims are a degree apart, by linear elements.
double heat_through_ring(int cells) {
  const Vec3 centre{0.503, 0.491, 0};
  const Scene scene(plate(cells),
                    {{"core", Sphere{centre, 0.15}},
                     {"disc", Sphere{centre, 0.45}},
                     {"outside", Everything{}, {"disc"}},
                     {"inner", Rim{"core"}},
                     {"outer", Rim{"outside"}}},
                    {"core", "outside"});
  const TriangleMesh& mesh = scene.clean.mesh();
  std::vector<std::vector<std::pair<Index, double>>> links(mesh.points.size());
  for (Index side = 0; side < 3 * mesh.triangle_count(); ++side) {
    const auto [a, b] = side_ends(mesh.triangles, side);
    const Vec3& apex = mesh.points[mesh.triangles[side / 3][side % 3]];
    const double weight = dot(mesh.points[a] - apex, mesh.points[b] - apex) /
                          (4 * triangle_area(mesh.corners(side / 3)));
    links[a].emplace_back(b, weight);
    links[b].emplace_back(a, weight);
  }
  std::vector<double> field(links.size());
  const auto inflow = [&](Index vertex, double& conductance) {
    double sum = 0;
    for (const auto& [other, weight] : links[vertex]) {
      sum += weight * (field[other] - field[vertex]);
      conductance += weight;
    }
    return sum;
  };
  std::vector<bool> is_fixed(links.size());
  for (const auto& [name, value] : {std::pair{"inner", 1}, {"outer", 0}}) {
    for (const Index vertex : scene[name].vertices) {
      is_fixed[vertex] = true;
      field[vertex] = value;
    }
  }
  double heat = 0;
  for (int sweep = 0; sweep < 200; ++sweep) {  // Each leaves 0.8 of the error.
    heat = 0;
    for (Index vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
      double conductance = 0;
      const double gain = inflow(vertex, conductance);
      field[vertex] += is_fixed[vertex] ? 0 : 1.8 * gain / conductance;
      heat -= is_fixed[vertex] ? field[vertex] * gain : 0;
    }
  }
  return heat;
}

TEST(Removal, HeatRoundAHoleConvergesAtSecondOrder) {
  const double exact = 2 * pi / std::log(3);
  const double coarse = std::abs(heat_through_ring(20) / exact - 1);
  const double fine = std::abs(heat_through_ring(80) / exact - 1);
  // A quarter of the edge gives a sixteenth at second order, and a quarter at first.
  EXPECT_LT(fine, coarse / 10);
  EXPECT_LT(fine, std::pow(1 / (80 * 0.15), 2) / 12);  // The rim polygon's own error in radius.
}

TEST(Removal, BoxesAndCompoundConditionsKeepTheirCorners) {
  const auto expect_rectangle = [](const Scene& scene, double width, double height) {
    EXPECT_NEAR(scene.area(), 1 - width * height, rounding);
    EXPECT_NEAR(scene.length("rim"), 2 * (width + height), rounding);
    EXPECT_TRUE(is_oriented_manifold(scene.surface.mesh));
  };
  const Surface grid = plate(10);
  expect_rectangle(with_hole(grid, where("!(abs(x - 0.55) >= 0.01) && abs(y - 0.5) < 0.33")), 0.02,
                   0.66);
  expect_rectangle(with_hole(grid, Box{{0.21, 0.34, -1}, {0.66, 0.79, 1}}), 0.45, 0.45);
  expect_rectangle(with_hole(grid, Box{{0.43, 0.15, 0}, {0.46, 0.85, 0}}), 0.03, 0.7);
  expect_rectangle(with_hole(grid, where("abs(x - 0.5) < 0.24 && !(y < 0.33 || y > 0.61)")), 0.48,
                   0.28);
}

TEST(Removal, ACutAlongGridLinesAddsNothing) {
  const Scene box = with_hole(plate(10), Box{{0.2, 0.3, 0}, {0.6, 0.7, 0}});
  EXPECT_EQ(box.surface.mesh.triangle_count(), 200 - 32);
  EXPECT_EQ(box.surface.mesh.vertex_count(), 121 - 9);
  for (const char* text : {"x < y", "x <= y", "0.1*x + 0.3 < 0.1*y + 0.3", "x > 0.5"}) {
    const Scene half = with_hole(plate(10), where(text));
    EXPECT_EQ(half.surface.mesh.triangle_count(), 100) << text;
    EXPECT_NEAR(half.area(), 0.5, rounding);
  }
}

TEST(Removal, SnapsToAnOutlineThatPassesClose) {
  for (const std::string gap : {"1e-11", "1e-7", "1e-4", "0.02"}) {
    const Scene scene = with_hole(plate(10), where("x > 0.5 + " + gap));
    EXPECT_NEAR(scene.area(), 0.5 + condition(gap)({}), rounding);
    EXPECT_NEAR(scene.length("rim"), 1, rounding);
    EXPECT_GT(worst_shape(scene.surface.mesh), 0.25);
  }
}

TEST(Removal, KeepsFoldsAndCutsAcrossSeams) {
  const Scene slant = with_hole(angle_iron(10), where("y > 0.41 + 0.2*x + 0.3*z"));
  EXPECT_NEAR(slant.area(), 0.51 + 0.56, rounding);
  EXPECT_NEAR(slant.length("rim"), std::hypot(1, 0.2) + std::hypot(1, 0.3), rounding);
  EXPECT_NEAR(with_hole(angle_iron(10), where("z > 0.01")).area(), 1.01, rounding);

  Surface soup = soup_of(plate(10));
  for (Index vertex = 0; vertex < soup.mesh.vertex_count(); ++vertex) {
    soup.mesh.points[vertex].z = 1e-8 * (vertex % 7);
  }
  const Scene holed = with_hole(soup, Sphere{{0.52, 0.47, 0}, 0.3});
  EXPECT_NEAR(holed.length("open") - holed.length("rim"), 4, rounding);
  EXPECT_EQ(euler_characteristic(holed.clean.mesh()), 0);
}

TEST(Removal, ANormalConditionCutsSmoothlyOrAtTheFold) {
  const Scene face = with_hole(angle_iron(4), where("nz > 0.9"));
  EXPECT_NEAR(face.area(), 1, rounding);
  EXPECT_NEAR(face.length("rim"), 1, rounding);
  // Whole triangles would give a zigzag, at least 5% longer.
  const Scene cap = with_hole({make_sphere(4)}, where("nz > 0.6"));
  EXPECT_NEAR(cap.length("rim") / (2 * pi * 0.8), 1, 0.01);
}

TEST(Removal, EachOfOverlappingRegionsHasItsOwnRim) {
  const Scene scene(plate(10),
                    {{"a", Box{{-1, 0.22, -1}, {0.53, 0.64, 1}}},
                     {"b", Box{{0.41, 0.45, -1}, {0.77, 0.88, 1}}},
                     {"c", Box{{0.77, 0.55, -1}, {0.86, 0.75, 1}}},
                     {"rim_a", Rim{"a"}},
                     {"rim_b", Rim{"b"}},
                     {"rim_c", Rim{"c"}}},
                    {"a", "b", "c"});
  EXPECT_NEAR(scene.length("rim_a"), 0.53 + 0.23 + 0.41, rounding);
  EXPECT_NEAR(scene.length("rim_b"), 0.24 + (0.43 - 0.2) + 0.36 + 0.24, rounding);
  EXPECT_NEAR(scene.length("rim_c"), 0.09 + 0.2 + 0.09, rounding);
}

TEST(Removal, ArraysAndGroupsFollow) {
  Surface surface = plate(10);
  add_point_array(surface, "ramp", ScalarType::float64,
                  [](const Vec3& at) { return at.x - 2 * at.y; });
  add_point_array(surface, "label", ScalarType::float32,
                  [](const Vec3& at) { return at.x > 0.45 ? 7 : 2; });
  add_point_array(surface, "index", ScalarType::int32,
                  [](const Vec3& at) { return std::round(10 * at.x + 110 * at.y); });
  add_group(surface, "low", "y < 0.4");
  surface.cell_arrays.push_back({"side", {}});
  for (Index triangle = 0; triangle < 200; ++triangle) {
    surface.cell_arrays[0].values.push_back(triangle % 20 < 6 ? 0.5 : 1.5);
  }
  surface.groups.push_back({"line"});
  for (Index vertex = 55; vertex < 65; ++vertex) {
    surface.groups[1].edges.push_back({vertex, vertex + 1});
  }
  const Scene scene(surface,
                    {{"hole", Box{{0.26, 0.39, -1}, {0.67, 0.51, 1}}},
                     {"low", NamedGroup{"low"}},
                     {"line", NamedGroup{"line"}},
                     {"left", ArrayIs{"side", {0.5}}},
                     {"labelled", ArrayIs{"label", {2, 7}}}},
                    {"hole"});
  EXPECT_NEAR(scene.area("low"), 0.4 - 0.41 * 0.01, rounding);
  EXPECT_NEAR(scene.area("left"), 0.3 - 0.04 * 0.12, rounding);
  EXPECT_NEAR(scene.length("line"), 1 - 0.41, rounding);
  EXPECT_EQ(scene["labelled"].vertices, scene["all"].vertices);

  const std::vector<DataArray>& arrays = scene.surface.point_arrays;
  ASSERT_EQ(arrays.size(), 3U);
  EXPECT_EQ(arrays[1].type, ScalarType::float32);
  for (Index vertex = 0; vertex < scene.surface.mesh.vertex_count(); ++vertex) {
    const Vec3& at = scene.surface.mesh.points[vertex];
    EXPECT_NEAR(arrays[0].values[vertex], at.x - 2 * at.y, rounding);
  }
  // Two rows of four vertices were in the hole.
  EXPECT_TRUE(std::is_sorted(arrays[2].values.begin(), arrays[2].values.begin() + 121 - 8));
}

TEST(Removal, GroupsGoWholeAndPointLabelsPartMidway) {
  Surface surface = plate(10);
  add_group(surface, "patch", "x > 0.7");
  add_point_array(surface, "label", ScalarType::uint8, [](const Vec3& at) { return at.x > 0.72; });
  EXPECT_NEAR(with_hole(surface, NamedGroup{"patch"}).area(), 0.7, rounding);
  EXPECT_NEAR(with_hole(surface, ArrayIs{"label", {1}}).area(), 0.75, rounding);

  const Scene only(
      surface,
      {{"one", ArrayIs{"label", {1}}}, {"rest", Everything{}, {"one"}}, {"same", Union{{"one"}}}},
      {"rest"});
  EXPECT_NEAR(only.area(), 0.25, rounding);
  EXPECT_EQ(only["same"].vertices, only["all"].vertices);

  const Scene mixed(surface,
                    {{"patch", NamedGroup{"patch"}},
                     {"top", where("y > 0.56")},
                     {"hole", Intersection{{"patch", "top"}}}},
                    {"hole"});
  EXPECT_NEAR(mixed.area(), 1 - 0.3 * 0.44, rounding);
}

TEST(Removal, RandomHolesLeaveAWellShapedManifold) {
  const Surface ball{make_sphere(3)};
  for (int trial = 0; trial < 100; ++trial) {
    Uniform between(trial);
    const Vec3 pole = normalized({between(-1, 1), between(-1, 1), between(-1, 1)});
    const Scene round = with_hole(ball, Sphere{pole, between(0.25, 1.8)});
    const Vec3 low{between(0.1, 0.4), between(0.1, 0.4), -1};
    const Vec3 high{between(0.45, 0.9), between(0.45, 0.9), 1};
    const Scene square = with_hole(plate(12), Box{low, high});
    for (const auto& [scene, characteristic] : {std::pair{&round, 1}, {&square, 0}}) {
      EXPECT_TRUE(is_oriented_manifold(scene->surface.mesh)) << trial;
      EXPECT_EQ(euler_characteristic(scene->surface.mesh), characteristic) << trial;
      // Without snapping, a crossing within 1% of an edge's end comes in most trials.
      EXPECT_GT(worst_shape(scene->surface.mesh), 0.02) << trial;
      EXPECT_EQ(scene->clean.mesh().triangles, scene->surface.mesh.triangles) << trial;
    }
    EXPECT_EQ(round["rim"].vertices, round["open"].vertices);
    EXPECT_NEAR(square.area(), 1 - (high.x - low.x) * (high.y - low.y), rounding) << trial;
  }
}

TEST(Removal, RandomPairsOfDiscsCutAnUnevenPlate) {
  for (int trial = 0; trial < 40; ++trial) {
    Uniform between(trial);
    Surface surface = plate(20);
    for (Vec3& point : surface.mesh.points) {
      if (std::max(std::abs(point.x - 0.5), std::abs(point.y - 0.5)) < 0.49) {
        point += {between(-0.012, 0.012), between(-0.012, 0.012), 0};
      }
    }
    constexpr double radius = 0.25;
    const double apart = between(0.05, 0.3);
    const double turn = between(0, pi);
    const Vec3 middle{between(0.47, 0.53), between(0.47, 0.53), 0};
    const Vec3 shift = apart / 2 * Vec3{std::cos(turn), std::sin(turn), 0};
    const double lens = 2 * radius * radius * std::acos(apart / (2 * radius)) -
                        apart * std::sqrt(radius * radius - apart * apart / 4);
    const auto expect_hole = [&](const RegionDefinition& hole, double area) {
      const Scene scene(
          surface,
          {{"a", Sphere{middle + shift, radius}}, {"b", Sphere{middle - shift, radius}}, hole},
          {"hole"});
      EXPECT_TRUE(is_oriented_manifold(scene.surface.mesh)) << trial;
      EXPECT_EQ(euler_characteristic(scene.surface.mesh), 0) << trial;
      // What chords of a square's diagonal would miss of two discs.
      EXPECT_NEAR(scene.area(), 1 - area, 2 * pi * (2.0 / 400) / 6) << trial;
    };
    expect_hole({"hole", Union{{"a", "b"}}}, 2 * pi * radius * radius - lens);
    expect_hole({"hole", Intersection{{"a", "b"}}}, lens);
  }
}

TEST(Removal, RegionsThatWentWithTheCutAreLeftOut) {
  Problem problem{.regions = {{"ball", Sphere{{0.5, 0.5, 0}, 0.3}},
                              {"top", where("y > 0.33")},
                              {"hole", Intersection{{"ball", "top"}}},
                              {"spot", Sphere{{0.5, 0.5, 0}, 0.1}},
                              {"rest", Everything{}, {"hole"}},
                              {"frame", Union{{"boundary"}}, {"hole"}}},
                  .removed_regions = {"hole"}};
  const Scene scene(plate(20), problem);
  for (const char* name : {"ball", "top", "hole", "spot"}) {
    EXPECT_FALSE(scene.regions.contains(name)) << name;
  }
  EXPECT_EQ(scene["rest"].vertices, scene["all"].vertices);
  EXPECT_NEAR(scene.length("frame"), 4, rounding);

  const auto run = [&] { return Scene(plate(20), problem); };
  problem.conditions.push_back({.region = "top"});
  EXPECT_TRUE(run().regions.contains("top"));
  problem.conditions.push_back({.region = "spot"});
  EXPECT_TRUE(refuses(run, {"regions.spot", "leaves nothing"}));
  problem.regions.push_back({"slip", where("x > 5")});
  EXPECT_TRUE(refuses(run, {"regions.slip", "selects nothing"}));
}

TEST(Removal, RefusesNothingEverythingAndEdges) {
  const auto removing = [](const auto& form) {
    return [form] { return with_hole(plate(4), form); };
  };
  EXPECT_TRUE(refuses(removing(where("x > 2")), {"regions.hole", "no area", "x 0 to 1"}));
  EXPECT_TRUE(refuses(removing(where("x < 1e-9")), {"no area"}));
  EXPECT_TRUE(refuses(removing(Sphere{{0.1, 0.1, 0}, 0.01}), {"geometry.refine"}));
  const auto with_pinhole = [] {
    return Scene(plate(4),
                 {{"pin", Sphere{{0.1, 0.1, 0}, 0.01}},
                  {"end", where("x > 0.8")},
                  {"holes", Union{{"pin", "end"}}}},
                 {"holes"});
  };
  EXPECT_TRUE(refuses(with_pinhole, {"regions.pin", "geometry.refine"}));
  EXPECT_TRUE(refuses(removing(where("x < 2")), {"geometry.remove", "nothing of the surface"}));
  EXPECT_TRUE(refuses(removing(region::LoopNear{}), {"geometry.remove", "holds edges"}));
  EXPECT_TRUE(refuses(removing(where("log(x - 0.5) > -1")), {"regions.hole", "NaN"}));
}

}  // namespace
}  // namespace surfheat::test
