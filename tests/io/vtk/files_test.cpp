// Our own files, ones spelled out here, and damaged ones.

#include <algorithm>
#include <cmath>
#include <limits>
#include <locale>
#include <random>

#include "io/hdf5/writing.hpp"
#include "io/text/binary.hpp"
#include "io/text/files.hpp"
#include "io/text/gzip.hpp"
#include "mesh/measures.hpp"
#include "mesh/shapes.hpp"
#include "tests/io/vtk/vtk_fixture.hpp"

namespace surfheat {
namespace {

using test::mentions;
using test::refuses;
using Values = std::vector<double>;
using VtkFiles = test::VtkFixture;

constexpr std::array names{"m\u00e9sh.vtk", "m\u00e9sh.vtp", "m\u00e9sh.vtu", "m\u00e9sh.vtkhdf"};

/// The type's extremes, then random values that it can hold.
DataArray random_array(std::mt19937& random, ScalarType type, std::size_t rows) {
  const int number = static_cast<int>(type);
  DataArray array{"a/b <\"5%41\"> & \u00b5 " + std::to_string(number), {}, 1 + number % 4, type};
  visit_scalar_type(type, [&](auto zero) {
    using Limits = std::numeric_limits<decltype(zero)>;
    // A double holds integers of up to 53 bits.
    const double top = is_integer(type) ? std::ldexp(1, std::min(53, Limits::digits)) - 1 : 1e30;
    const double bottom = Limits::is_signed ? -top : 0;
    array.values = {bottom, top, is_integer(type) ? 0 : std::numeric_limits<double>::infinity()};
    while (array.values.size() < rows * array.components) {
      array.values.push_back(std::uniform_real_distribution(bottom, top)(random));
    }
    for (double& value : array.values) {
      value = static_cast<double>(static_cast<decltype(zero)>(value));
    }
  });
  return array;
}

Surface random_surface(unsigned seed) {
  std::mt19937 random(seed);
  Surface surface{make_rectangle(1, 1, 2 + static_cast<int>(seed), 3)};
  surface.mesh.points.push_back({9, 9, 9});
  for (Vec3& point : surface.mesh.points) {
    point += Vec3{4e6, 0, std::uniform_real_distribution(-1e-7, 1e-7)(random)};
  }
  std::ranges::shuffle(surface.mesh.triangles, random);
  for (int type = 9; type >= 0; --type) {
    surface.point_arrays.push_back(
        random_array(random, static_cast<ScalarType>(type), surface.mesh.points.size()));
    surface.cell_arrays.push_back(
        random_array(random, static_cast<ScalarType>(type), surface.mesh.triangles.size()));
  }
  surface.groups = {{"wall / 1", {4, 0}}, {"rim", {}, {{0, 1}}}, {"empty"}, {"b", {0}, {{2, 1}}}};
  surface.space = seed % 2 == 0 ? Space::lps : Space::ras;
  surface.unit = LengthUnit::um;
  surface.scanner_offset = {0.1, -2, 3};
  surface.metadata = {{"Structure", "Cortex left\n\u00e9"}, {"blank", ""}};
  return surface;
}

void expect_same(const std::vector<DataArray>& arrays, const std::vector<DataArray>& expected) {
  ASSERT_EQ(arrays.size(), expected.size());
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const auto& [name, values, components, type] = expected[i];
    EXPECT_EQ(arrays[i].name, name);
    EXPECT_EQ(arrays[i].values, values) << name;
    EXPECT_TRUE(arrays[i].components == components && arrays[i].type == type) << name;
  }
}

void expect_same(const Surface& surface, const Surface& expected) {
  EXPECT_EQ(surface.mesh.points, expected.mesh.points);
  EXPECT_EQ(surface.mesh.triangles, expected.mesh.triangles);
  expect_same(surface.point_arrays, expected.point_arrays);
  expect_same(surface.cell_arrays, expected.cell_arrays);
  EXPECT_TRUE(std::ranges::equal(surface.groups, expected.groups, [](auto& a, auto& b) {
    return a.name == b.name && a.triangles == b.triangles && a.edges == b.edges;
  }));
  EXPECT_TRUE(surface.space == expected.space && surface.unit == expected.unit);
  EXPECT_EQ(surface.scanner_offset, expected.scanner_offset);
  EXPECT_EQ(surface.metadata, expected.metadata);
}

std::string replaced(std::string text, std::string_view old_part, std::string_view new_part) {
  std::size_t at = text.find(old_part);
  EXPECT_NE(at, text.npos) << old_part;
  for (; at != text.npos; at = text.find(old_part, at + new_part.size())) {
    text.replace(at, old_part.size(), new_part);
  }
  return text;
}

TEST_F(VtkFiles, KeepEverythingInAnyLocale) {
  struct German : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\1"; }
  };
  const std::locale before = std::locale::global(std::locale(std::locale(), new German));
  for (unsigned seed = 0; seed < 4; ++seed) {
    for (const char* name : names) {
      SCOPED_TRACE(name);
      const Surface surface = random_surface(seed);
      expect_same(read(write(name, surface, seed >= 2)), surface);
    }
  }
  std::locale::global(before);
  EXPECT_EQ(notices.notes + notices.warnings, "");
}

TEST_F(VtkFiles, KeepMeshesOfManyBlocksAndNaN) {
  Surface surface{make_rectangle(1, 1, 220, 220)};
  surface.point_arrays = {{"T", Values(surface.mesh.points.size(), std::nan(""))}};
  for (const char* name : names) {
    for (const bool ascii : {false, true}) {
      const Surface back = read(write(name, surface, ascii));
      EXPECT_TRUE(back.mesh.points == surface.mesh.points) << name;
      EXPECT_TRUE(back.mesh.triangles == surface.mesh.triangles) << name;
      EXPECT_TRUE(std::isnan(back.point_arrays.at(0).values.back())) << name;
    }
  }
}

TEST_F(VtkFiles, WidenAnIntegerArrayThatHoldsFractions) {
  Surface surface{make_rectangle(1, 1, 1, 1)};
  surface.cell_arrays = {{"half", {0.5, 1}, 1, ScalarType::int32},
                         {"big", {256, 1}, 1, ScalarType::uint8}};
  for (const char* name : names) {
    expect_same(read(write(name, surface)).cell_arrays, {{"half", {0.5, 1}}, {"big", {256, 1}}});
  }
}

TEST_F(VtkFiles, AreTheSameWithCrlfAByteOrderMarkOrGzip) {
  const Surface surface = random_surface(1);
  for (const char* name : {"a.vtk", "a.vtp", "a.vtu"}) {
    const std::string text = read_bytes(write(name, surface, true));
    expect_same(read_text(name, "\xEF\xBB\xBF" + replaced(text, "\n", "\r\n")), surface);
    const auto packed =
        folder.write(name + std::string(".gz"), deflated(text, DeflateWrapper::gzip));
    expect_same((name == std::string("a.vtk") ? read_legacy_vtk : read_vtp)(packed, notices, {}),
                surface);
  }
}

TEST_F(VtkFiles, DropGroupsThatWereStoredForOtherTriangles) {
  Surface surface{make_rectangle(1, 1, 1, 1)};
  surface.mesh.triangles = {{0, 1, 3}, {0, 3, 2}};
  surface.groups = {{"first", {0}}};
  const std::string text = read_bytes(write("a.vtk", surface, true));
  const std::string swapped = replaced(text, "3 0 1 3\n3 0 3 2", "3 0 3 2\n3 0 1 3");
  EXPECT_TRUE(read_text("a.vtk", swapped).groups.empty());
  EXPECT_TRUE(mentions(notices.warnings, {"a.vtk", "groups"}));
}

const std::string legacy_square = R"(# vtk DataFile Version 2.0
3D Slicer output. SPACE=RAS
ascii

dataset polydata
points 4 float
4000000.125 0 0 +1 0 0
1 1 0 0 1e0 0
METADATA
COMPONENT_NAMES
x

z
INFORMATION 0

POLYGONS 1 5
4 0 1 2 3
LINES 1 3
2 0 1
CELL_DATA 2
SCALARS wall%20id int
LOOKUP_TABLE colours
7 8
LOOKUP_TABLE colours 1
0 0 0 1
COLOR_SCALARS rgb 3
0 0 0 1 0.2 0
PEDIGREE_IDS names string
a
b
POINT_DATA 4
SCALARS pair double 2
1 2 3 4 5 6 7 8
TEXTURE_COORDINATES uv 1 float
0.1 0 0 0
)";

TEST_F(VtkFiles, LegacyAttributesOfEveryKindBecomeArrays) {
  const Surface surface = read_text("a.vtk", legacy_square);
  EXPECT_EQ(surface.mesh.points[0].x, 4000000.125);
  EXPECT_EQ(surface.space, Space::ras);
  // Cell data counts lines before polygons, wherever the file lists them.
  expect_same(surface.cell_arrays, {{"wall id", {8, 8}, 1, ScalarType::int32},
                                    {"rgb", {255, 51, 0, 255, 51, 0}, 3, ScalarType::uint8}});
  expect_same(surface.point_arrays, {{"pair", {1, 2, 3, 4, 5, 6, 7, 8}, 2},
                                     {"uv", {0.1F, 0, 0, 0}, 1, ScalarType::float32}});
  EXPECT_TRUE(mentions(notices.notes, {"1 cells that are points or lines"}));
  EXPECT_TRUE(mentions(notices.warnings, {"names", "holds text"}));
}

TEST_F(VtkFiles, XmlTakesASizeThatIsEncodedApartFromItsData) {
  // The bytes 3 0 0 0 and 0 1 2; then 1 0 0 0 3 in one piece.
  const Surface surface = read_text("a.vtp", R"(<VTKFile type="PolyData" byte_order="LittleEndian">
<PolyData><Piece NumberOfPoints="3" NumberOfPolys="1">
<Points><DataArray type="Float32" format="ascii">4000000.125 0 0 1 0 0 0 1 0</DataArray></Points>
<Polys><DataArray type="UInt8" Name="connectivity" format="binary">AwAAAA==AAEC</DataArray>
<DataArray type="UInt8" Name="offsets" format="binary">AQAAAAM=</DataArray></Polys>
</Piece></PolyData></VTKFile>)");
  EXPECT_EQ(surface.mesh.triangles, (std::vector<Triangle>{{0, 1, 2}}));
  EXPECT_EQ(surface.mesh.points[0].x, 4000000.125);
}

struct Fault {
  std::string_view sound;
  std::string_view faulty;
  std::string_view cause;
};

TEST_F(VtkFiles, LegacyFaultsAreNamed) {
  for (const Fault& fault : {Fault{"# vtk", "solid", "not a legacy VTK file"},
                             {"polydata", "STRUCTURED_POINTS", "STRUCTURED_POINTS"},
                             {"points 4", "points 4000000000000", "claims"},
                             {"points 4", "points -4", "-4"},
                             {"points 4", "points 3", "new section"},
                             {"1e0", "1,0", "1,0"},
                             {"4 0 1 2 3", "4 0 1 2 4", "index 4"},
                             {"4 0 1 2 3", "4 0 1 2 -1", "index -1"},
                             {"4 0 1 2 3", "4 0 1 2 2.5", "index 2.5"},
                             {"4 0 1 2 3", "9 0 1 2 3", "9 points"},
                             {"POLYGONS 1", "POLYGONS 2", "2 cells"},
                             {"LINES 1 3\n2 0 1", "", "1 cells"}}) {
    const std::string text = replaced(legacy_square, fault.sound, fault.faulty);
    EXPECT_TRUE(refuses([&] { read_text("bad.vtk", text); }, {"bad.vtk", fault.cause}));
  }
}

TEST_F(VtkFiles, XmlFaultsAreNamed) {
  const std::string sound = R"(<VTKFile type="UnstructuredGrid"><UnstructuredGrid>
<Piece NumberOfPoints="4" NumberOfCells="2">
<PointData><DataArray type="Int8" Name="T" format="ascii">11 12 13 14</DataArray></PointData>
<Points><DataArray type="Float32" format="ascii">0 0 0 1 0 0 0 1 0 1 1 0</DataArray></Points>
<Cells><DataArray type="Int32" Name="connectivity" format="ascii">0 1 3 0 3 2</DataArray>
<DataArray type="Int32" Name="offsets" format="ascii">3 6</DataArray>
<DataArray type="UInt8" Name="types" format="ascii">5 5</DataArray></Cells>
</Piece></UnstructuredGrid></VTKFile>)";
  EXPECT_EQ(surface_area(read_text("a.vtu", sound).mesh), 1);
  for (const Fault& fault : {Fault{"VTKFile", "svg", "not one of VTK's"},
                             {"UnstructuredGrid", "ImageData", "ImageData"},
                             {"Points=\"4\"", "Points=\"4000000000000\"", "claims"},
                             {"Cells=\"2\"", "Cells=\"4000000000000\"", "claims"},
                             {"Cells=\"2\"", "Cells=\"1\"", "claims"},
                             {"Cells=\"2\"", "Cells=\"-2\"", "no count"},
                             {"0 3 2", "0 3 4", "index 4"},
                             {"0 3 2", "0 3 2.5", "connectivity"},
                             {"0 3 2", "0 3 2 1", "holds 7"},
                             {"3 6", "7 6", "offsets"},
                             {"5 5", "5 10", "type 10 and 3 points"},
                             {"5 5", "5 200", "type 200"},
                             {"5 5", "5 42", "Extract Surface"},
                             {" 14", "", "3 values"},
                             {"13", "x", "\"T\""},
                             {"\"T\"", R"("T" NumberOfComponents="2000000000")", "\"T\""},
                             {"\"offsets\"", "\"other\"", "lacks"}}) {
    const std::string text = replaced(sound, fault.sound, fault.faulty);
    EXPECT_TRUE(refuses([&] { read_text("bad.vtu", text); }, {"bad.vtu", fault.cause}));
  }
}

TEST_F(VtkFiles, XmlThatIsNestedTooDeeplyIsRefused) {
  std::string text = "<VTKFile>";
  for (const char* tag : {"<a>", "</a>"}) {
    for (int level = 0; level < 500'000; ++level) {
      text += tag;
    }
  }
  EXPECT_TRUE(refuses([&] { read_text("a.vtp", text + "</VTKFile>"); }, {"a.vtp", "limit is 64"}));
}

TEST_F(VtkFiles, XmlTextKeepsItsInfinitiesAndArraysOfOneName) {
  const Surface surface = read_text("a.vtp", R"(<VTKFile type="PolyData"><PolyData>
<Piece NumberOfPoints="3" NumberOfPolys="1"><PointData>
<DataArray type="Float64" Name="T" format="ascii">-inf Infinity 1</DataArray>
<DataArray type="Float64" Name="T" format="ascii">4 5 6</DataArray></PointData>
<Points><DataArray type="Float32" format="ascii">0.1 0 0 1 0 0 0 1 0</DataArray></Points>
<Polys><DataArray type="Int32" Name="connectivity" format="ascii">0 1 2</DataArray>
<DataArray type="Int32" Name="offsets" format="ascii">3</DataArray></Polys>
</Piece></PolyData></VTKFile>)");
  const double infinity = std::numeric_limits<double>::infinity();
  expect_same(surface.point_arrays, {{"T", {-infinity, infinity, 1}}, {"T", {4, 5, 6}}});
  EXPECT_EQ(surface.mesh.points[0].x, 0.1);
}

TEST_F(VtkFiles, KeepLongNamesAndTexts) {
  Surface surface = random_surface(0);
  for (const std::string& name : {std::string(300, 'n'), std::string(301, 'n')}) {
    surface.cell_arrays.push_back({name, Values(surface.mesh.triangles.size(), 1)});
    surface.groups.push_back({name, {1}});
    surface.metadata[name] = "\u00e9";
    surface.metadata[name].append(100'000, 't');
  }
  for (const char* name : {"a.vtk", "a.vtp", "a.vtu"}) {
    for (const bool ascii : {false, true}) {
      expect_same(read(write(name, surface, ascii)), surface);
    }
  }
}

void put(const H5::Group& group, const std::string& name, const Values& values, int columns = 1) {
  const ScalarType type = name == "Points" ? ScalarType::float32 : ScalarType::int32;
  hdf5::add_dataset(group, name, hdf5::native_type(type), std::ssize(values) / columns, columns)
      .write(values.data(), H5::PredType::NATIVE_DOUBLE);
}

/// Two pieces: a square, and two triangles that have their own point numbers.
void write_two_pieces(const std::filesystem::path& file, bool poly_data, double last_index = 0) {
  const H5::H5File hdf(file.string(), H5F_ACC_TRUNC);
  const H5::Group root = hdf.createGroup("VTKHDF");
  hdf5::add_attribute(root, "Type", std::string(poly_data ? "PolyData" : "UnstructuredGrid"));
  put(root, "NumberOfPoints", {4, 3});
  put(root, "Points", {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0, 0, 0, 5, 2, 0, 5, 0, 2, 5}, 3);
  const H5::Group cells = poly_data ? root.createGroup("Polygons") : hdf.openGroup("VTKHDF");
  put(cells, "NumberOfCells", {1, 2});
  put(cells, "NumberOfConnectivityIds", {4, 6});
  put(cells, "Offsets", {0, 4, 0, 3, 6});
  put(cells, "Connectivity", {0, 1, 2, 3, 0, 1, 2, 2, 1, last_index});
  if (poly_data) {
    for (const char* name : {"Vertices", "Lines", "Strips"}) {
      put(root.createGroup(name), "NumberOfCells", {0, 0});
      put(root.openGroup(name), "NumberOfConnectivityIds", {0, 0});
    }
  } else {
    put(root, "Types", {9, 5, 5});
  }
  put(root.createGroup("CellData"), "id", {7, 8, 9});
  put(root.createGroup("PointData"), "n", {0, 1, 2, 3, 4, 5, 6});
}

TEST_F(VtkFiles, VtkhdfPiecesAreJoined) {
  for (const bool poly_data : {true, false}) {
    write_two_pieces(folder / "a.vtkhdf", poly_data);
    const Surface surface = read(folder / "a.vtkhdf");
    EXPECT_EQ(surface.mesh.triangles,
              (std::vector<Triangle>{{0, 1, 2}, {0, 2, 3}, {4, 5, 6}, {6, 5, 4}}));
    EXPECT_EQ(surface_area(surface.mesh), 5);
    EXPECT_EQ(surface.cell_arrays.at(0).values, (Values{7, 7, 8, 9}));
    EXPECT_EQ(surface.point_arrays.at(0).values, (Values{0, 1, 2, 3, 4, 5, 6}));
    // In range for the whole file, but not for its piece.
    write_two_pieces(folder / "a.vtkhdf", poly_data, 3);
    EXPECT_TRUE(refuses([&] { read(folder / "a.vtkhdf"); }, {"a.vtkhdf", "index 3"}));
  }
}

TEST_F(VtkFiles, VtkhdfWhosePieceIsInAMissingFileIsRefused) {
  write_two_pieces(folder / "part.vtkhdf", false);
  write_two_pieces(folder / "a.vtkhdf", false);
  {
    const H5::H5File file((folder / "a.vtkhdf").string(), H5F_ACC_RDWR);
    const char* name = "/VTKHDF/Points";
    const H5::DataSpace space = file.openDataSet(name).getSpace();
    const H5::DSetCreatPropList view;
    H5Pset_virtual(view.getId(), space.getId(), "part.vtkhdf", name, space.getId());
    file.unlink(name);
    file.createDataSet(name, H5::PredType::NATIVE_FLOAT, space, view);
  }
  EXPECT_EQ(surface_area(read(folder / "a.vtkhdf").mesh), 5);
  std::filesystem::remove(folder / "part.vtkhdf");
  EXPECT_TRUE(refuses([&] { read(folder / "a.vtkhdf"); }, {"a.vtkhdf", "part.vtkhdf"}));
}

TEST_F(VtkFiles, VtkhdfStringsAreOfTheOneKindThatVtkReads) {
  const H5::H5File file = hdf5::open_file(write("a.vtkhdf", random_surface(0)));
  const H5::StrType type = file.openDataSet("/VTKHDF/FieldData/SPACE").getStrType();
  EXPECT_TRUE(type.isVariableStr());
  EXPECT_EQ(type.getCset(), H5T_CSET_ASCII);
}

TEST_F(VtkFiles, VtkhdfThatClaimsMoreThanItHoldsIsRefused) {
  {
    const H5::H5File hdf((folder / "a.vtkhdf").string(), H5F_ACC_TRUNC);
    const H5::Group root = hdf.createGroup("VTKHDF");
    hdf5::add_attribute(root, "Type", std::string("UnstructuredGrid"));
    put(root, "NumberOfPoints", {2e9});
    hdf5::add_dataset(root, "Points", H5::PredType::NATIVE_DOUBLE, 2'000'000'000, 3);
  }
  EXPECT_TRUE(refuses([&] { read(folder / "a.vtkhdf"); }, {"a.vtkhdf", "Points claims"}));
  H5::H5File((folder / "b.vtkhdf").string(), H5F_ACC_TRUNC).createGroup("other");
  EXPECT_TRUE(refuses([&] { read(folder / "b.vtkhdf"); }, {"b.vtkhdf", "not VTKHDF"}));
}

}  // namespace
}  // namespace surfheat
