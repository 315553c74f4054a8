// Properties that every format must have, on seeded random meshes.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include "mesh/shapes.hpp"
#include "tests/io/mesh/mesh_fixture.hpp"

namespace surfheat::test {
namespace {

/// A form of a format, and what the manual promises of it: a letter for each of vertex Order,
/// Doubles, Point arrays, Cell arrays, Groups of faces and of Edges, and for knowing its own
/// Length.
struct Form {
  std::string name;
  bool ascii;
  std::string promises;

  bool has(char letter) const { return promises.find(letter) != std::string::npos; }
};

const std::vector<Form> forms{
    {"a.stl", false, "L"},          {"a.stl", true, "DGL"},       {"a.obj", true, "ODGE"},
    {"a.ply", false, "ODPCL"},      {"a.ply", true, "ODPCL"},     {"a.off", true, "ODL"},
    {"a.vtk", false, "ODPCGEL"},    {"a.vtk", true, "ODPCGEL"},   {"a.vtp", false, "ODPCGEL"},
    {"a.vtp", true, "ODPCGEL"},     {"a.vtu", false, "ODPCGEL"},  {"a.vtu", true, "ODPCGEL"},
    {"a.vtkhdf", false, "ODPCGEL"}, {"a.msh", false, "ODPCGEL"},  {"a.msh", true, "ODPCGEL"},
    {"a.msh22", false, "ODPCGEL"},  {"a.msh22", true, "ODPCGEL"}, {"a.gii", false, "OPL"},
    {"a.gii", true, "OPL"},         {"a.surf.gii", false, "OL"},  {"lh.pial", false, "OL"},
    {"a.asc", true, "ODL"},
};

std::vector<DataArray> random_arrays(const std::string& prefix, Index items, std::mt19937& random) {
  std::vector<DataArray> arrays{{prefix + " <température> & 2", {}, 1, ScalarType::float64},
                                {prefix + "_label", {}, 1, ScalarType::int32},
                                {prefix + "_flow", {}, 3, ScalarType::float32}};
  std::normal_distribution<double> normal;
  for (Index i = 0; i < items; ++i) {
    arrays[0].values.push_back(std::pow(10, 3 * normal(random)) * normal(random));
    arrays[1].values.push_back(std::round(1e5 * normal(random)) + 0.0);
    for (int axis = 0; axis < 3; ++axis) {
      arrays[2].values.push_back(static_cast<float>(normal(random)));
    }
  }
  arrays[0].values[random() % items] = std::nan("");
  return arrays;
}

/// A rough sphere in shuffled order, with a stray vertex. Odd seeds lie far from the origin.
Surface random_surface(unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> noise(-0.05, 0.05);
  Surface surface{make_sphere(static_cast<int>(seed / 2 % 3))};
  TriangleMesh& mesh = surface.mesh;
  std::ranges::shuffle(mesh.triangles, random);
  mesh.points.push_back({});
  const Vec3 centre = seed % 2 == 1 ? Vec3{3e3, -4e4, 20} : Vec3{};
  for (Vec3& point : mesh.points) {
    point += centre + Vec3{noise(random), noise(random), noise(random)};
  }
  surface.point_arrays = random_arrays("p", mesh.vertex_count(), random);
  surface.cell_arrays = random_arrays("c", mesh.triangle_count(), random);
  surface.groups = {{"inlet", {0}}, {"außen", {1}}, {"rim"}};
  for (Index triangle = 2; triangle < mesh.triangle_count(); ++triangle) {
    if (const std::size_t group = random() % 3; group < 2) {
      surface.groups[group].triangles.push_back(triangle);
    }
  }
  surface.groups[2].edges = {{mesh.triangles[0][0], mesh.triangles[0][1]},
                             {mesh.triangles[5][1], mesh.triangles[5][2]}};
  surface.space = seed % 3 == 0 ? Space::ras : Space::lps;
  surface.unit = static_cast<LengthUnit>(seed % 6);
  return surface;
}

/// The corners of the chosen triangles, in a form that does not depend on any numbering.
std::multiset<Values> corners_of(const TriangleMesh& mesh, const std::vector<Index>& triangles) {
  std::multiset<Values> corners;
  for (const Index triangle : triangles) {
    const auto [a, b, c] = mesh.corners(triangle);
    corners.insert({a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z});
  }
  return corners;
}

std::multiset<Values> corners_of(const TriangleMesh& mesh) {
  std::vector<Index> all(mesh.triangles.size());
  std::iota(all.begin(), all.end(), 0);
  return corners_of(mesh, all);
}

class EveryFormat : public MeshFixture, public ::testing::WithParamInterface<Form> {
 protected:
  bool warned_of(const std::string& word) const {
    return notices.warnings.find(word) != std::string::npos;
  }

  void expect_arrays(bool kept, const std::vector<DataArray>& sent,
                     const std::vector<DataArray>& got) const {
    ASSERT_EQ(got.size(), kept ? sent.size() : 0);
    for (std::size_t i = 0; i < sent.size(); ++i) {
      const bool is_rounded = !GetParam().has('D') && sent[i].type == ScalarType::float64;
      EXPECT_EQ(warned_of(sent[i].name), !kept || is_rounded) << notices.warnings;
      if (kept) {
        EXPECT_EQ(got[i].name, sent[i].name);
        EXPECT_EQ(got[i].components, sent[i].components);
        const auto same = [&](double a, double b) {
          const double stored = GetParam().has('D') ? a : static_cast<float>(a);
          return stored == b || (std::isnan(a) && std::isnan(b));
        };
        EXPECT_TRUE(std::ranges::equal(sent[i].values, got[i].values, same)) << sent[i].name;
      }
    }
  }

  void expect_groups(const Surface& sent, const Surface& got) const {
    for (const Group& group : sent.groups) {
      const bool kept = GetParam().has(group.edges.empty() ? 'G' : 'E');
      const auto found = std::ranges::find(got.groups, group.name, &Group::name);
      ASSERT_EQ(found != got.groups.end(), kept) << group.name;
      EXPECT_EQ(warned_of(group.name), !kept) << notices.warnings;
      if (kept) {
        EXPECT_EQ(corners_of(got.mesh, found->triangles), corners_of(sent.mesh, group.triangles));
        EXPECT_EQ(found->edges, group.edges);
      }
    }
  }
};

TEST_P(EveryFormat, KeepsWhatItPromisesAndWarnsOfTheRest) {
  const Form& form = GetParam();
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Surface sent = random_surface(seed);
    write(form.name, sent, form.ascii);
    const Surface got = read_mesh(folder / form.name, notices);

    EXPECT_EQ(warned_of("precision"), !form.has('D') && seed % 2 == 1);
    for (Vec3& point : sent.mesh.points) {
      for (int axis = 0; axis < 3 && !form.has('D'); ++axis) {
        point[axis] = static_cast<float>(point[axis]);
      }
    }
    EXPECT_EQ(corners_of(got.mesh), corners_of(sent.mesh));
    if (form.has('O')) {
      EXPECT_EQ(got.mesh.points, sent.mesh.points);
      EXPECT_EQ(got.mesh.triangles, sent.mesh.triangles);
    }
    expect_arrays(form.has('P'), sent.point_arrays, got.point_arrays);
    expect_arrays(form.has('C'), sent.cell_arrays, got.cell_arrays);
    expect_groups(sent, got);
    EXPECT_EQ(got.space, sent.space);
    EXPECT_EQ(got.unit, sent.unit);
  }
}

TEST_P(EveryFormat, NeverGivesPartOfATruncatedMesh) {
  const Form& form = GetParam();
  const Surface sent{random_surface(0).mesh};
  const std::string bytes = write(form.name, sent, form.ascii);
  std::mt19937 random(bytes.size());
  for (int trial = 0; trial < 60; ++trial) {
    const std::size_t size = random() % bytes.size();
    try {
      const Surface got = read(form.name, bytes.substr(0, size));
      // Without counts, a file cut between two faces is just a smaller file.
      if (form.has('L')) {
        EXPECT_EQ(got.mesh.triangle_count(), sent.mesh.triangle_count()) << "cut at " << size;
      }
    } catch (const BadInput& error) {
      EXPECT_TRUE(mentions(error.what(), {form.name}));
    }
  }
}

TEST_P(EveryFormat, AnswersDamageWithAValidMeshOrARefusal) {
  const Form& form = GetParam();
  const std::string bytes = write(form.name, random_surface(0), form.ascii);
  std::mt19937 random(bytes.size());
  for (int trial = 0; trial < 100; ++trial) {
    std::string damaged = bytes;
    damaged[random() % bytes.size()] = trial % 2 == 0 ? '9' : static_cast<char>(random());
    try {
      const TriangleMesh mesh = read(form.name, damaged).mesh;
      EXPECT_TRUE(std::ranges::all_of(mesh.points, is_finite));
      for (const Triangle& triangle : mesh.triangles) {
        EXPECT_GE(std::ranges::min(triangle), 0);
        EXPECT_LT(std::ranges::max(triangle), mesh.vertex_count());
      }
    } catch (const BadInput& error) {
      EXPECT_TRUE(mentions(error.what(), {form.name}));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, EveryFormat, ::testing::ValuesIn(forms), [](const auto& test) {
  std::string name = test.param.name.substr(test.param.name.find('.') + 1);
  std::ranges::replace(name, '.', '_');
  return name + (test.param.ascii ? "_text" : "");
});

using MeshFile = MeshFixture;

TEST_F(MeshFile, ListsTheFormatsForAnUnknownName) {
  EXPECT_FALSE(is_mesh_file("scan.nii.gz"));
  EXPECT_TRUE(is_mesh_file("part.StL"));
  EXPECT_TRUE(refuses([] { require_writable_mesh_format("a.step"); }, {"a.step", ".stl", ".ply"}));
  EXPECT_TRUE(is_refused("a.3mf", "PK", {".stl"}));
  EXPECT_TRUE(is_refused("a.ply", "", {"empty"}));
}

TEST_F(MeshFile, AFailedWriteLeavesTheOldFile) {
  const auto file = folder.write("a.stl", "old");
  const Surface huge{{{{0, 0, 0}, {1e39, 0, 0}, {0, 1, 0}}, {{0, 1, 2}}}};
  EXPECT_TRUE(refuses([&] { write_mesh(file, huge, {}, notices); }, {"too large", "--ascii"}));
  EXPECT_EQ(read_bytes(file), "old");
}

TEST_F(MeshFile, RefusesToFlattenAMeshByRounding) {
  // At 4e6, floats are 0.25 apart, and at 1e5, 0.008.
  Surface ball{make_sphere(3)};
  for (Vec3& point : ball.mesh.points) {
    point.y += 4e6;
  }
  const Surface thin{{{{0, 0, 1e5}, {100, 0, 1e5}, {0, 100, 1e5}, {0, 0, 1e5 + 1e-3}},
                      {{0, 2, 1}, {0, 1, 3}, {1, 2, 3}, {2, 0, 3}}}};
  for (const Surface& surface : {ball, thin}) {
    for (const std::string name : {"a.stl", "a.gii", "a.surf.gii", "lh.pial"}) {
      EXPECT_TRUE(refuses([&] { write(name, surface); }, {name, "flatten", ".vtp"}));
      EXPECT_FALSE(std::filesystem::exists(folder / name));
    }
    EXPECT_EQ(corners_of(read("b.stl", write("b.stl", surface, true)).mesh),
              corners_of(surface.mesh));
  }
  const Surface with_sliver{
      {{{0, 1, 0}, {1, 1, 0}, {0.5, 1 + 1e-9, 0}, {0, 0, 0}}, {{0, 1, 2}, {0, 3, 1}}}};
  write("a.stl", with_sliver);
  EXPECT_EQ(notices.warnings, "");
}

TEST_F(MeshFile, SaysWhatBecomesOfAwkwardGroups) {
  Surface surface{{unit_square, square_halves}};
  surface.groups = {{"hot end", {0, 1}}, {"hot_end", {1}}};
  EXPECT_EQ(describe(read("b.obj", write("a.obj", surface)).groups), "hot_end_: 0 1; hot_end: 1");
  EXPECT_TRUE(mentions(notices.warnings, {"'hot end'", "'hot_end_'"}));
  EXPECT_EQ(describe(read("b.stl", write("a.stl", surface, true)).groups),
            "hot end: 0; hot_end: 1");
  EXPECT_TRUE(mentions(notices.warnings, {"overlap", "'hot end'"}));
}

TEST_F(MeshFile, SaysWhatBecomesOfAwkwardArrayNames) {
  Surface surface{{unit_square, square_halves}};
  surface.point_arrays = {{"a\nb", {1, 2, 3, 4}}, {"a_b", {5, 6, 7, 8}}};
  surface.cell_arrays = {{"c\td", {9, 10}}};
  for (const char* file : {"a.ply", "a.msh"}) {
    const Surface stored = read(file, write(file, surface));
    EXPECT_TRUE(mentions(notices.warnings, {"'a\nb'", "'a_b_'", "'c_d'"}));
    EXPECT_EQ(values_of(stored.point_arrays, "a_b_"), (Values{1, 2, 3, 4}));
    EXPECT_EQ(values_of(stored.point_arrays, "a_b"), (Values{5, 6, 7, 8}));
    EXPECT_EQ(values_of(stored.cell_arrays, "c_d"), (Values{9, 10}));
  }
}

}  // namespace
}  // namespace surfheat::test
