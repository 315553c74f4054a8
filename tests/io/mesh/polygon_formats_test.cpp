// STL, OBJ, PLY and OFF, from files that are written out here.

#include "io/text/gzip.hpp"
#include "mesh/measures.hpp"
#include "tests/io/mesh/mesh_fixture.hpp"

namespace surfheat::test {
namespace {

using Stl = MeshFixture;
using Obj = MeshFixture;
using Ply = MeshFixture;
using Off = MeshFixture;

std::string binary_stl(std::string title, std::uint32_t count) {
  title.resize(80, ' ');
  return title + bytes_of({count}) + bytes_of<float>({0, 0, 1, 0, 0, 0, 1, 0, 0, 1, 1, 0}) + "ab" +
         bytes_of<float>({0, 0, 1, -0.0F, 0, 0, 1, 1, 0, 0, 1, 0}) + "cd";
}

std::string facet(const std::string& a, const std::string& b, const std::string& c) {
  return "facet normal -1.#IND nan 0\n outer loop\n  vertex " + a + "\n  VERTEX " + b +
         "\n  vertex " + c + "\n endloop\nendfacet\n";
}

TEST_F(Stl, ReadsBinaryWhateverItsTitleAndMergesEqualCorners) {
  for (const char* title : {"solid part SPACE=RAS", "\xEF\xBB\xBFSPACE=RAS"}) {
    const Surface surface = read("a.STL", binary_stl(title, 2));
    EXPECT_EQ(surface.mesh.points, unit_square);
    EXPECT_EQ(surface.mesh.triangles, square_halves);
    EXPECT_EQ(surface.space, Space::ras);
  }
  EXPECT_EQ(read("a.stl", binary_stl("streamed", 0)).mesh.triangles, square_halves);
}

TEST_F(Stl, RefusesAWrongCount) {
  EXPECT_TRUE(is_refused("a.stl", binary_stl("solid", 4'000'000'000), {"4000000000", "truncated"}));
  EXPECT_TRUE(is_refused("a.stl", binary_stl("solid", 1), {"claims 1", "1 more"}));
}

/// The unit square, with these bytes after the corners of each half.
std::string square_with(const std::string& lower, const std::string& upper) {
  return std::string(80, ' ') + bytes_of({2}) +
         bytes_of<float>({0, 0, 1, 0, 0, 0, 1, 0, 0, 1, 1, 0}) + lower +
         bytes_of<float>({0, 0, 1, 0, 0, 0, 1, 1, 0, 0, 1, 0}) + upper;
}

std::string counted_bytes(std::size_t count, char byte) {
  return bytes_of({static_cast<std::uint16_t>(count)}) + std::string(count, byte);
}

TEST_F(Stl, PassesOverAttributeBytesColoursAndPadding) {
  const std::string none = counted_bytes(0, 0);
  for (const std::string& bytes :
       {square_with(counted_bytes(4, 'a'), counted_bytes(4, 'a')),
        square_with(counted_bytes(25, 'a'), counted_bytes(25, 'a')),
        square_with(counted_bytes(300, 0), none + "\n"), square_with(none, counted_bytes(3, 1)),
        square_with("ab", "cd\r\n"), square_with(none, none + std::string(200, '\0'))}) {
    const Surface surface = read("a.stl", bytes);
    EXPECT_EQ(surface.mesh.points, unit_square);
    EXPECT_EQ(surface.mesh.triangles, square_halves);
  }
  EXPECT_EQ(notices.warnings, "");
  EXPECT_EQ(read("a.stl", square_with(none, none + "endsolid a\n")).mesh.points, unit_square);
  EXPECT_TRUE(mentions(notices.warnings, {"a.stl", "ignored"}));
}

TEST_F(Stl, RefusesSpareBytesThatMayBeData) {
  const std::string none = counted_bytes(0, 0);
  const std::string plain = square_with(none, none);
  EXPECT_TRUE(is_refused("a.stl", plain + plain, {"corrupt"}));
  EXPECT_TRUE(is_refused("a.stl", binary_stl("one short", 1) + "\n", {"corrupt"}));
  EXPECT_TRUE(is_refused("a.stl", square_with(counted_bytes(2, 0), none), {"two ways"}));
  EXPECT_TRUE(
      is_refused("a.stl", square_with(counted_bytes(4, 'a'), none.substr(0, 1)), {"corrupt"}));
  // A transfer in text mode puts a carriage return before a line feed.
  EXPECT_TRUE(is_refused("a.stl", square_with("\r\n" + none.substr(1), none), {"corrupt"}));
}

TEST_F(Stl, SeveralSolidsAreGroups) {
  const std::string lower = facet("0 0 0", "+1 0 0", "1 1 0");
  const std::string upper = facet("0 0 0", "1.0E+00 1 0", "0 1 0");
  const Surface surface =
      read("a.stl", "solid hot end\n" + lower + "endsolid hot end\nSOLID b\n" + upper +
                        "endsolid\nsolid hot end\n" + lower + "endsolid");
  EXPECT_EQ(surface.mesh.points, unit_square);
  EXPECT_EQ(describe(surface.groups), "hot end: 0 2; b: 1");
  EXPECT_EQ(read("a.stl", "solid lone\n" + lower + "endsolid\n").groups.at(0).name, "lone");
  EXPECT_EQ(describe(read("a.stl", "solid\n" + lower + "endsolid\n").groups), "");
}

TEST_F(Stl, NamesTheLineOfAFault) {
  const std::string good = facet("0 0 0", "1 0 0", "1 1 0");
  EXPECT_TRUE(is_refused("a.stl", "solid\n" + good, {"endsolid", "truncated"}));
  EXPECT_TRUE(
      is_refused("a.stl", "solid\n" + facet("0 0 0", "1,5 0 0", "1 1 0"), {"line 5", "1,5"}));
  EXPECT_TRUE(
      is_refused("a.stl", "solid\n" + facet("0 0 0", "1 0 0", "1 nan 0"), {"line 6", "NaN"}));
  EXPECT_TRUE(is_refused("a.stl", "solid\nendsolid\n", {"no triangles"}));
}

constexpr std::string_view obj_square = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

TEST_F(Obj, KeepsVerticesWholeAcrossTextureSeams) {
  const Surface surface = read("a.obj", "# SPACE=LPS\nmtllib a.mtl\n" + std::string(obj_square) +
                                            "vt 0 0\nvt 1 1\nvn 0 0 1\ns off\n"
                                            "f 1/1/1 2/1/1 \\\n 3/1/1 # lower\n"
                                            "f -4/2 -2//1\\\r\n-1/2/1\nv 5 5 5 1");
  EXPECT_EQ(surface.mesh.vertex_count(), 5);
  EXPECT_EQ(surface.mesh.triangles, square_halves);
  EXPECT_EQ(surface.space, Space::lps);
}

TEST_F(Obj, ReadsObjectsGroupsLinesAndColours) {
  const Surface surface =
      read("a.obj",
           "o my part\nv 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 1 1 0 0 0 1\nv 0 1 0 0.5 0 0\ng unused\n"
           "g a b\nf 1 2 3 4\ng b\nf 1 2 3\ng rim\nl 1 2 3\no k\xF6rper\nf 1 2 3\nl 1 2\n");
  EXPECT_EQ(describe(surface.groups), "my part: 0 1 2; a: 0 1; b: 0 1 2; rim: 0-1 1-2; körper: 3");
  EXPECT_EQ(values_of(surface.point_arrays, "RGB"), (Values{1, 0, 0, 0, 1, 0, 0, 0, 1, 0.5, 0, 0}));
}

TEST_F(Obj, CoversAConcaveFaceThatComesBeforeItsVertices) {
  const Surface dart = read("a.obj", "f 1 2 3 4\nv 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 3 0\n");
  EXPECT_EQ(surface_area(dart.mesh), 4);
}

TEST_F(Obj, NamesTheLineOfAFault) {
  for (const std::string index : {"0", "5", "-5", "99999999999"}) {
    EXPECT_TRUE(is_refused("a.obj", std::string(obj_square) + "f 1 2 " + index + "\nf 1 2 3\n",
                           {"line 5", index, "out of range"}));
  }
  EXPECT_TRUE(is_refused("a.obj", std::string(obj_square) + "f 1 2", {"line 5", "truncated"}));
  EXPECT_TRUE(is_refused("a.obj", "v 0 0 0\nv 0 0\nv 1 1 1\n", {"line 2", "the line ends"}));
  EXPECT_TRUE(is_refused("a.obj", "v 0 0 inf\n", {"line 1", "infinite"}));
  EXPECT_TRUE(is_refused("a.obj", obj_square, {"4 points but no triangles"}));
}

TEST_F(Obj, ReadsTextHoweverItWasSaved) {
  const auto saved = [](const std::string& start, const std::string& ending, bool wide) {
    std::string bytes = start;
    for (const char letter : std::string(obj_square) + "f 1 2 3 4\n") {
      for (const char byte : letter == '\n' ? ending : std::string(1, letter)) {
        bytes.append(1, byte).append(wide ? 1 : 0, '\0');
      }
    }
    return bytes;
  };
  for (const std::string& bytes : {saved("\xEF\xBB\xBF", "\r\n", false), saved("", "\r", false),
                                   saved("\xFF\xFE", "\r\n", true)}) {
    const Surface surface = read("größe 肝.OBJ", bytes);
    EXPECT_EQ(surface.mesh.points, unit_square);
    EXPECT_EQ(surface.mesh.triangles, square_halves);
  }
  const std::string packed = deflated(saved("", "\n", false), DeflateWrapper::gzip);
  EXPECT_EQ(read("a.obj.gz", packed).mesh.triangles, square_halves);
}

TEST_F(Ply, ReadsPropertiesAndPassesOverUnknownElements) {
  const Surface surface =
      read("a.ply",
           "ply\r\nformat ascii 1.0\r\nCreated by hand\r\ncomment UNIT=cm\r\nelement material 1\r\n"
           "property list uchar float shine\r\nelement face 1\r\nproperty short part\r\n"
           "property list uint8 uint32 vertex_index\r\nproperty list uchar float texcoord\r\n"
           "element vertex 4\r\nproperty float y\r\nproperty float x\r\nproperty double z\r\n"
           "property uchar red\r\nproperty uchar green\r\nproperty uchar blue\r\n"
           "property float32 quality\r\nend_header\r\n2 0.5 0.5\r\n-7 4 0 1 2 3 2 0 1\r\n"
           "0 0 0 1 2 3 0.5\r\n0 1 0 4 5 6 1.5\r\n1 1 0 7 8 9 2.5\r\n1 0 0 0 0 255 3.5\r\n");
  EXPECT_EQ(surface.mesh.points, unit_square);
  EXPECT_EQ(surface.mesh.triangles, square_halves);
  EXPECT_EQ(surface.unit, LengthUnit::cm);
  EXPECT_EQ(values_of(surface.cell_arrays, "part"), (Values{-7, -7}));
  EXPECT_EQ(values_of(surface.point_arrays, "RGB"), (Values{1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 0, 255}));
  EXPECT_EQ(values_of(surface.point_arrays, "quality"), (Values{0.5, 1.5, 2.5, 3.5}));
  EXPECT_EQ(notices.warnings, "");
}

TEST_F(Ply, ReadsStripsInEitherByteOrder) {
  for (const std::endian order : {std::endian::big, std::endian::little}) {
    const std::string name = order == std::endian::big ? "big" : "little";
    const Surface surface = read(
        "a.ply", "ply\nformat binary_" + name +
                     "_endian 1.0\nelement vertex 4\nproperty short x\nproperty short y\n"
                     "element tristrips 1\nproperty list int int vertex_indices\nend_header\n" +
                     bytes_of<std::int16_t>({10, 0, 11, 0, 11, 1, 10, 1}, order) +
                     bytes_of({8, 1, 2, 0, 3, -1, 0, 1, 2}, order));
    EXPECT_EQ(surface.mesh.points, (Points{{10, 0}, {11, 0}, {11, 1}, {10, 1}}));
    EXPECT_EQ(surface.mesh.triangles, (Triangles{{1, 2, 0}, {0, 2, 3}, {0, 1, 2}}));
  }
}

TEST_F(Ply, NamesTheLineOfAFault) {
  const auto ply = [](const std::string& vertices, const std::string& faces) {
    return "ply\nformat ascii 1.0\nelement vertex " + vertices +
           "\nproperty float x\nproperty float y\nproperty float z\nelement face 1\n"
           "property list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 1 0\n" +
           faces;
  };
  EXPECT_TRUE(is_refused("a.ply", ply("3", "3 0 1 3\n"), {"line 13", "index 3", "out of range"}));
  EXPECT_TRUE(is_refused("a.ply", ply("3", "3 0 1    \n"), {"truncated"}));
  EXPECT_TRUE(is_refused("a.ply", ply("2000000000", "3 0 1 2\n"), {"2000000000", "no room"}));
  EXPECT_TRUE(is_refused("a.ply", ply("3", "3 0 1 2\n3 2 1 0\n"), {"bytes of data", "count"}));
  read("a.ply", ply("3", "3 0 1 2\n# saved in 2004\n"));
  EXPECT_TRUE(mentions(notices.warnings, {"a.ply", "ignored"}));
}

TEST_F(Off, ReadsEveryFormOfHeader) {
  const std::string body = "0 0 0\n1 0 0 # a corner\n\n1 1 0\n0 1 0\n4 0 1 2 3\n# the end\n";
  for (const std::string& bytes :
       {"# a square\nOFF\n# counts\n4 1 0\n" + body, "OFF 4 1 0\n" + body, "OFF4 1 0\n" + body,
        "4 1\n" + body, "OFF\n4 1 2\n" + body + "0 1\n2 1 2\n",
        std::string("nOFF\n2\n4 1 0\n0 0\n1 0\n1 1\n0 1\n4 0 1 2 3"),
        std::string("4OFF\n4 1 0\n0 0 0 1\n2 0 0 2\n3 3 0 3\n0 1 0 1\n4 0 1 2 3"),
        "OFF BINARY\n" + bytes_of({4, 1, 0}, std::endian::big) +
            bytes_of<float>({0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0}, std::endian::big) +
            bytes_of({4, 0, 1, 2, 3, 0}, std::endian::big)}) {
    const Surface surface = read("a.off", bytes);
    EXPECT_EQ(surface.mesh.points, unit_square) << bytes;
    EXPECT_EQ(surface.mesh.triangles, square_halves) << bytes;
  }
  EXPECT_EQ(notices.warnings, "");
}

TEST_F(Off, ReadsNormalsAndColours) {
  const Surface surface =
      read("a.off",
           "STCNOFF\n3 1 3\n0 0 0  0 0 1  1 2 3  0 0\n1 0 0  0 1 0  4 5 6  1 0\n"
           "0 1 0  1 0 0  7 8 9  0 1\n3 0 1 2  255 0 0 128\n");
  EXPECT_EQ(values_of(surface.point_arrays, "normals"), (Values{0, 0, 1, 0, 1, 0, 1, 0, 0}));
  EXPECT_EQ(values_of(surface.point_arrays, "RGB"), (Values{1, 2, 3, 4, 5, 6, 7, 8, 9}));
  EXPECT_EQ(values_of(surface.cell_arrays, "RGBA"), (Values{255, 0, 0, 128}));
}

TEST_F(Off, NamesTheLineOfAFault) {
  const std::string points = "0 0 0\n1 0 0\n0 1 0\n";
  EXPECT_TRUE(
      is_refused("a.off", "OFF\n3 1 0\n" + points + "3 1 2 3\n", {"line 6", "out of range"}));
  EXPECT_TRUE(is_refused("a.off", "OFF\n3 2 0\n" + points + "3 0 1 2\n", {"truncated"}));
  EXPECT_TRUE(is_refused("a.off", "OFF\n-3 1 0\n" + points, {"line 2", "-3 vertices"}));
  EXPECT_TRUE(is_refused("a.off", "OFF\n3 1 3\n" + points + "3 0 1 2\n3 2 1 0\n", {"count"}));
  EXPECT_TRUE(is_refused("a.off", "<html>", {"expected 'OFF'"}));
}

}  // namespace
}  // namespace surfheat::test
