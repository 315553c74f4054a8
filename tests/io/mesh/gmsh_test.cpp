#include <cmath>

#include "mesh/measures.hpp"
#include "tests/io/mesh/mesh_fixture.hpp"
#include "tests/support/solids.hpp"

namespace surfheat::test {
namespace {

using Gmsh = MeshFixture;

std::string version_2(const std::string& nodes, const std::string& elements) {
  return "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n" + nodes + "$EndNodes\n$Elements\n" +
         elements + "$EndElements\n";
}

const std::string square_nodes = "4\n40 0 0 0\n7 1 0 0\n900000000000 1 1 0\n8 0 1 0\n";

TEST_F(Gmsh, ReadsVersion2WithSparseTagsAndElementsInTwoGroups) {
  const Surface surface =
      read("a.msh",
           version_2(square_nodes,
                     "5\n1 15 2 9 1 40\n2 1 2 1 1 40 7\n3 3 2 1 1 40 7 900000000000 8\n"
                     "4 3 2 5 1 40 8 900000000000 7\n5 1 3 2 1 0 7 8\n") +
               "$PhysicalNames\n1\n2 5 \"hot plate\"\n$EndPhysicalNames\n$Other\n$x\n$EndOther");
  EXPECT_EQ(surface.mesh.points, unit_square);
  EXPECT_EQ(surface.mesh.triangles, square_halves);
  EXPECT_EQ(describe(surface.groups), "curve 1: 0-1; 2: 1-3; surface 1: 0 1; hot plate: 0 1");
  EXPECT_TRUE(mentions(write("b.msh", surface), {"2 5 \"hot plate\"", "1 2 \"2\""}));
}

TEST_F(Gmsh, ReadsVersion2InEitherByteOrder) {
  for (const std::endian order : {std::endian::big, std::endian::little}) {
    std::string bytes =
        "$MeshFormat\n2.2 1 8\n" + bytes_of({1}, order) + "\n$EndMeshFormat\n$Nodes\n4\n";
    for (int i = 0; i < 4; ++i) {
      bytes +=
          bytes_of({10 + i}, order) + bytes_of({unit_square[i].x, unit_square[i].y, 0.0}, order);
    }
    bytes += "\n$EndNodes\n$Elements\n2\n" +
             bytes_of({2, 2, 2, 1, 0, 1, 10, 11, 12, 2, 3, 2, 10, 12, 13}, order) +
             "\n$EndElements\n";
    const Surface surface = read("a.msh", bytes);
    EXPECT_EQ(surface.mesh.points, unit_square);
    EXPECT_EQ(surface.mesh.triangles, square_halves);
    EXPECT_EQ(describe(surface.groups), "3: 1");
  }
}

TEST_F(Gmsh, ReadsVersion2WithParametricNodes) {
  // A node on a point, a curve, a surface and a volume has 0, 1, 2 and 0 parameters.
  const std::string text = "1 0 0 0 0 1\n2 1 0 0 1 1 0.5\n3 1 1 0 2 1 0.5 0.5\n4 0 1 0 3 1\n";
  std::string bytes;
  for (int i = 0; i < 4; ++i) {
    bytes += bytes_of({i + 1}) + bytes_of({unit_square[i].x, unit_square[i].y, 0.0}) +
             bytes_of({i, 1}) + bytes_of({0.5, 0.5}).substr(0, std::size_t{8} * (i % 3));
  }
  const auto file = [](const std::string& format, const std::string& nodes,
                       const std::string& element) {
    return "$MeshFormat\n2.2 " + format + "\n$EndMeshFormat\n$ParametricNodes\n4\n" + nodes +
           "\n$EndParametricNodes\n$Elements\n1\n" + element + "\n$EndElements\n";
  };
  for (const std::string& whole :
       {file("0 8", text, "1 3 0 1 2 3 4"),
        file("1 8\n" + bytes_of({1}), bytes, bytes_of({3, 1, 0, 1, 1, 2, 3, 4}))}) {
    const Surface surface = read("a.msh", whole);
    EXPECT_EQ(surface.mesh.points, unit_square);
    EXPECT_EQ(surface.mesh.triangles, square_halves);
  }
}

TEST_F(Gmsh, ReadsVersion4WithParametricNodesAndViews) {
  const Surface surface = read("a.msh", R"($MeshFormat
4.1 0 8
$EndMeshFormat
$Entities
1 1 1 0
1 0 0 0 0
4 0 0 0 1 0 0 1 -6 2 1 -1
4 0 0 0 1 1 0 2 2 3 1 4
$EndEntities
$Nodes
2 4 2 9
1 4 1 2
9
2
0 0 0 0.0
1 0 0 1.0
2 4 0 2
5
6
1 1 0
0 1 0
$EndNodes
$Elements
2 3 1 30
1 4 1 1
1 9 2
2 4 2 2
30 9 2 5
20 9 5 6
$EndElements
$NodeData
1
"T"
1
0.0
3
0
1
3
2 20
9 10
6 40
$EndNodeData
$ElementData
1
"k"
0
3
0
1
2
20 0.5
30 1.5
$EndElementData
)");
  EXPECT_EQ(surface.mesh.points, unit_square);
  EXPECT_EQ(surface.mesh.triangles, square_halves);
  EXPECT_EQ(describe(surface.groups), "6: 0-1; 2: 0 1; 3: 0 1");
  EXPECT_EQ(values_of(surface.cell_arrays, "k"), (Values{1.5, 0.5}));
  const Values temperature = values_of(surface.point_arrays, "T");
  ASSERT_EQ(temperature.size(), 4);
  EXPECT_EQ((Values{temperature[0], temperature[1], temperature[3]}), (Values{10, 20, 40}));
  EXPECT_TRUE(std::isnan(temperature[2]));
}

TEST_F(Gmsh, SplitsSecondOrderElementsAtTheirNodes) {
  // A square of side 2 whose lower side bulges by 0.5, which adds a triangle of area 0.5.
  const std::string nodes =
      "9\n1 0 0 0\n2 2 0 0\n3 2 2 0\n4 0 2 0\n5 1 -0.5 0\n6 2 1 0\n7 1 2 0\n8 0 1 0\n9 1 1 0\n";
  const std::string line = "9 8 2 1 1 1 2 5\n";
  for (const std::string& elements :
       {"2\n1 10 0 1 2 3 4 5 6 7 8 9\n" + line, "2\n1 16 0 1 2 3 4 5 6 7 8\n" + line,
        "3\n1 9 0 1 2 3 5 6 9\n2 9 0 1 3 4 9 7 8\n" + line}) {
    const Surface surface = read("a.msh", version_2(nodes, elements));
    EXPECT_EQ(surface_area(surface.mesh), 4.5) << elements;
    EXPECT_EQ(describe(surface.groups), "1: 0-4 4-1");
  }
}

TEST_F(Gmsh, AVolumeGivesItsBoundaryWithItsGroups) {
  // Two tetrahedra, with labels on an outer face and on the face between them, and a fin.
  const Surface surface = read(
      "a.msh", version_2("6\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n5 0 0 -1\n6 -1 0 0\n",
                         "6\n1 2 2 1 1 2 4 3\n2 2 2 2 2 1 2 3\n3 2 2 3 3 1 4 6\n4 4 2 7 1 1 2 3 4\n"
                         "5 4 2 8 1 1 2 3 4\n6 4 2 8 2 1 2 3 5\n"));
  EXPECT_EQ(describe(surface.groups), "1: 1; 3: 6; 7: 0 1 2; 8: 0 1 2 3 4 5");
  TriangleMesh solid = surface.mesh;
  solid.triangles.pop_back();
  EXPECT_DOUBLE_EQ(enclosed_volume(solid).volume, 1.0 / 3);
  EXPECT_TRUE(mentions(notices.notes, {"volume mesh", "only that surface is simulated"}));
  EXPECT_TRUE(mentions(notices.notes, {"left out: '2'", "--group"}));
}

TEST_F(Gmsh, ASheetBetweenTwoVolumesStaysThoughItHasNoNodeOfItsOwn) {
  const Surface surface =
      read("a.msh", version_2("8\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n"
                              "5 5 0 0\n6 6 0 0\n7 5 1 0\n8 5 0 1\n",
                              "3\n1 4 0 1 2 3 4\n2 4 0 5 6 7 8\n3 2 2 9 1 2 5 7\n"));
  EXPECT_EQ(describe(surface.groups), "9: 8");
}

TEST_F(Gmsh, ASecondOrderTetrahedronHasSixteenFlatFaces) {
  const Surface surface =
      read("a.msh", version_2("10\n1 0 0 0\n2 2 0 0\n3 0 2 0\n4 0 0 2\n5 1 0 0\n6 1 1 0\n7 0 1 0\n"
                              "8 0 0 1\n9 0 1 1\n10 1 0 1\n",
                              "1\n1 11 0 1 2 3 4 5 6 7 8 9 10\n"));
  EXPECT_EQ(surface.mesh.triangle_count(), 16);
  EXPECT_NEAR(surface_area(surface.mesh), 6 + 2 * std::sqrt(3.0), 1e-14);
  EXPECT_NEAR(enclosed_volume(surface.mesh).volume, 8.0 / 6, 1e-14);
}

TEST_F(Gmsh, NamesTheCauseOfAFault) {
  const auto with = [](const std::string& elements) { return version_2(square_nodes, elements); };
  EXPECT_TRUE(
      is_refused("a.msh", with("1\n1 2 0 40 7 3\n"), {"line 13", "node 3", "out of range"}));
  EXPECT_TRUE(is_refused("a.msh", with("1\n1 140 0 40 7 8\n"), {"element type 140"}));
  EXPECT_TRUE(is_refused("a.msh", with("2\n1 2 0 40 7 8\n"), {"'$EndElements'"}));
  EXPECT_TRUE(is_refused("a.msh", with("1\n1 1 0 40 7\n"), {"Physical Surface"}));
  EXPECT_TRUE(is_refused("a.msh", version_2("2\n1 0 0 0\n1 1 0 0\n", ""), {"two nodes", "tag 1"}));
  EXPECT_TRUE(is_refused("a.msh", "$MeshFormat\n4 0 8\n$EndMeshFormat\n", {"4.1 or 2.2"}));
}

TEST_F(Gmsh, OverlappingGroupsSurviveInBothVersions) {
  Surface surface{{unit_square, square_halves}, {}, {{"k", {3, 4}}}};
  surface.groups = {{"all", {0, 1}}, {"upper", {1}}};
  for (const std::string name : {"a.msh", "a.msh22"}) {
    const Surface again = read(name, write(name, surface));
    EXPECT_EQ(again.mesh.triangles, square_halves);
    EXPECT_EQ(describe(again.groups), "all: 0 1; upper: 1");
    EXPECT_EQ(values_of(again.cell_arrays, "k"), (Values{3, 4}));
  }
}

}  // namespace
}  // namespace surfheat::test
