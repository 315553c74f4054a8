// GIFTI and FreeSurfer: surfaces, and data on their vertices.

#include <fmt/format.h>

#include "io/mesh/vertex_data.hpp"
#include "io/mesh/volume_geometry.hpp"
#include "io/text/base64.hpp"
#include "io/text/gzip.hpp"
#include "tests/io/mesh/mesh_fixture.hpp"

namespace surfheat::test {
namespace {

using Gifti = MeshFixture;
using FreeSurfer = MeshFixture;
using PerVertexData = MeshFixture;

constexpr std::endian big = std::endian::big;

std::string metadata(std::initializer_list<std::pair<const char*, const char*>> entries) {
  std::string text;
  for (const auto& [name, value] : entries) {
    text += fmt::format("<MD><Name>{}</Name><Value><![CDATA[{}]]></Value></MD>", name, value);
  }
  return "<MetaData>" + text + "</MetaData>";
}

std::string data_array(std::string_view intent, std::string_view type, int rows, int columns,
                       std::string_view attributes, std::string_view data,
                       std::string_view children = "") {
  return fmt::format(R"(<DataArray Intent="NIFTI_INTENT_{}" DataType="NIFTI_TYPE_{}" )"
                     R"(Dimensionality="2" Dim0="{}" Dim1="{}" {}>{}<Data>{}</Data></DataArray>)",
                     intent, type, rows, columns, attributes, children, data);
}

std::string gifti(const std::string& content) {
  return "<?xml version='1.0'?>\n<!DOCTYPE GIFTI SYSTEM 'gifti.dtd'>\n<GIFTI>" + content +
         "</GIFTI>";
}

constexpr std::string_view as_text = "Encoding='ASCII'";

std::string square_gifti(std::string_view children, std::string_view corners = "0 1 2 0 2 3") {
  return gifti(
      data_array("TRIANGLE", "INT32", 2, 3, as_text, corners) +
      data_array("POINTSET", "FLOAT32", 4, 3, as_text, "0 0 0\n1 0 0\n1 1 0\n0 1 0", children));
}

TEST_F(Gifti, ReadsEveryEncodingOrderAndEndianness) {
  const std::string rows = bytes_of<float>({0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0});
  const std::string columns = bytes_of<float>({0, 1, 1, 0, 0, 0, 1, 1, 0, 0, 0, 0}, big);
  folder.write("points.dat", "skip" + rows + "more");
  using Case = std::pair<std::string, std::string>;
  for (const auto& [attributes, data] :
       {Case{"Encoding='Base64Binary'", encode_base64(rows)},
        Case{"Encoding='GZipBase64Binary'", encode_base64(deflated(rows, DeflateWrapper::gzip))},
        Case{"Encoding='GZipBase64Binary' Endian='BigEndian' ArrayIndexingOrder='ColumnMajorOrder'",
             encode_base64(deflated(columns, DeflateWrapper::zlib))},
        Case{"Encoding='ExternalFileBinary' ExternalFileName='points.dat' ExternalFileOffset='4'",
             ""}}) {
    const Surface surface =
        read("a.GII", gifti(data_array("POINTSET", "FLOAT32", 4, 3, attributes, data) +
                            data_array("TRIANGLE", "INT32", 2, 3, as_text, "0 1 2 0 2 3")));
    EXPECT_EQ(surface.mesh.points, unit_square) << attributes;
    EXPECT_EQ(surface.mesh.triangles, square_halves);
    EXPECT_EQ(surface.space, Space::ras);
    EXPECT_EQ(surface.unit, LengthUnit::mm);
  }
}

TEST_F(Gifti, KeepsStructureAndCentreUnlessTheCentreIsAppliedAlready) {
  const std::string facts = metadata({{"AnatomicalStructurePrimary", "CortexRight"},
                                      {"VolGeomC_R", "1.5"},
                                      {"VolGeomC_A", "-18"},
                                      {"VolGeomC_S", "4"}});
  const Surface again = read("b.gii", write("b.gii", read("a.gii", square_gifti(facts))));
  EXPECT_EQ(again.mesh.points, unit_square);
  EXPECT_EQ(again.scanner_offset, (Vec3{1.5, -18, 4}));
  EXPECT_EQ(again.metadata.at("AnatomicalStructurePrimary"), "CortexRight");
  write("a.ply", again);
  EXPECT_TRUE(mentions(notices.warnings, {"c_ras", "(1.5, -18, 4)"}));

  const std::string in_scanner =
      "<CoordinateSystemTransformMatrix><DataSpace>NIFTI_XFORM_SCANNER_ANAT</DataSpace>"
      "</CoordinateSystemTransformMatrix>";
  EXPECT_EQ(read("a.gii", square_gifti(facts + in_scanner)).scanner_offset, Vec3{});
}

TEST_F(Gifti, NamesTheCauseOfAFault) {
  EXPECT_TRUE(is_refused("a.gii", square_gifti("", "0 1 2 0 2 4"), {"index 4", "out of range"}));
  EXPECT_TRUE(is_refused("a.gii", square_gifti("", "0 1 2 0 2"), {"6 values", "truncated"}));
  EXPECT_TRUE(is_refused("a.gii", square_gifti("").substr(0, 200), {"line 3", "truncated"}));
  std::string nested;
  for (int level = 0; level < 100'000; ++level) {
    nested += "<a>";
  }
  EXPECT_TRUE(is_refused("a.gii", gifti(nested), {"nested too deeply", "64 levels"}));
  const auto shape = [](int rows) {
    return gifti(data_array("SHAPE", "FLOAT32", rows, 1, "Encoding='Base64Binary'", "AAAAAA=="));
  };
  EXPECT_TRUE(is_refused("a.gii", shape(1), {"no surface", "per-vertex data"}));
  EXPECT_TRUE(is_refused("a.gii", shape(2'000'000'000), {"2000000000 values"}));
}

TEST_F(Gifti, WarnsOfCoordinatesThatItsReadersWouldMistake) {
  Surface surface{{unit_square, square_halves}};
  for (const std::string name : {"a.gii", "lh.white"}) {
    EXPECT_TRUE(mesh_format_assumes_ras(name));
    surface.space = Space::lps;
    surface.unit = LengthUnit::m;
    EXPECT_EQ(read(name, write(name, surface)).mesh.points, unit_square);
    EXPECT_TRUE(mentions(notices.warnings, {"LPS", "RAS", "are in m,"}));
    surface.space = Space::ras;
    surface.unit = LengthUnit::mm;
    write(name, surface);
    EXPECT_EQ(notices.warnings + notices.notes, "");
  }
  EXPECT_FALSE(mesh_format_assumes_ras("a.stl"));
}

std::string freesurfer_square(int real_ras, std::string_view x_axis) {
  return "\xFF\xFF\xFE"
         "created by nobody\n\n" +
         bytes_of({4, 2}, big) + bytes_of<float>({0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0}, big) +
         bytes_of({0, 1, 2, 0, 2, 3, 2, real_ras, 20}, big) +
         fmt::format(
             "valid = 1  # volume info valid\nfilename = ../mri/my scan.mgz\n"
             "volume = 320 320 320\nvoxelsize = 0.8 0.8 0.8\nxras   = {}\n"
             "yras   = 0 0 -1\nzras   = 0 1 0\ncras   = 5.25e+00 18 -2\n",
             x_axis);
}

TEST_F(FreeSurfer, IsKnownByItsFirstBytesAndKeepsItsScan) {
  const std::string bytes = freesurfer_square(0, "-1 0 0");
  EXPECT_TRUE(is_mesh_file(folder.write("rh.anything", bytes)));
  const Surface surface = read("rh.anything", bytes);
  EXPECT_EQ(surface.mesh.points, unit_square);
  EXPECT_EQ(surface.mesh.triangles, square_halves);
  EXPECT_EQ(surface.scanner_offset, (Vec3{5.25, 18, -2}));
  EXPECT_EQ(surface.metadata.at("AnatomicalStructurePrimary"), "CortexRight");
  EXPECT_EQ(notices.warnings, "");
  const Surface through_gifti = read("a.gii", write("a.gii", surface));
  EXPECT_TRUE(
      mentions(write("rh.pial", through_gifti), {"= 320 320 320\n", "cras   = 5.25 18 -2\n"}));
}

TEST_F(FreeSurfer, AppliesTheCentreOnlyWhereItIsRight) {
  EXPECT_EQ(read("lh.pial", freesurfer_square(1, "-1 0 0")).scanner_offset, Vec3{});
  const Surface mirrored = read("lh.pial", freesurfer_square(0, "1 0 0"));
  EXPECT_EQ(scanner_axes(mirrored)({1, 2, 3}), (Vec3{-1, 2, 3}));
  const std::string bytes = freesurfer_square(0, "-1 0 0");
  EXPECT_TRUE(is_refused("lh.pial", bytes.substr(0, bytes.size() - 5), {"truncated", "cras"}));
}

TEST_F(FreeSurfer, ReadsQuadrangles) {
  using Bytes = std::initializer_list<std::uint8_t>;
  const Surface surface =
      read("lh.orig.nofix", bytes_of(Bytes{255, 255, 253, 0, 0, 4, 0, 0, 1}) +
                                bytes_of<float>({0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0}, big) +
                                bytes_of(Bytes{0, 0, 0, 0, 0, 1, 0, 0, 2, 0, 0, 3}));
  EXPECT_EQ(surface.mesh.triangles, square_halves);
}

const std::string curv =
    "\xFF\xFF\xFF" + bytes_of({4, 2, 1}, big) + bytes_of<float>({1, 2, 3, 4}, big);

TEST_F(PerVertexData, EveryFormatGivesTheSameColumns) {
  std::string mgh = bytes_of({1, 2, 1, 2, 2, 3, 0}, big);
  mgh.resize(284);
  mgh += bytes_of<float>({1, 2, 3, 4, 5, 6, 7, 8}, big);
  const std::string named =
      data_array("SHAPE", "FLOAT32", 4, 1, as_text, "1 2 3 4", metadata({{"Name", "a"}})) +
      data_array("LABEL", "INT32", 4, 1, as_text, "5 6 7 8");
  using Case = std::array<std::string, 3>;
  for (const auto& [name, bytes, second] :
       {Case{"a.func.gii", gifti(named), "label"},
        Case{"b.gii", gifti(data_array("NONE", "FLOAT64", 4, 2, as_text, "1 5 2 6 3 7 4 8")),
             "data_1"},
        Case{"a.mgh", mgh, "column_2"},
        Case{"a.MGZ", deflated(mgh, DeflateWrapper::gzip), "column_2"},
        Case{"a.csv", ",a,b\n0,1,5\n1,2,6\n2,3,7\n3,4,8\n", "b"}}) {
    const VertexData data = read_vertex_data(folder.write(name, bytes));
    ASSERT_EQ(data.columns.size(), 2) << name;
    EXPECT_EQ(data.columns[0].values, (Values{1, 2, 3, 4})) << name;
    EXPECT_EQ(values_of(data.columns, second), (Values{5, 6, 7, 8})) << name;
  }
  EXPECT_EQ(values_of(read_vertex_data(folder.write("lh.sulc", curv)).columns, "sulc"),
            (Values{1, 2, 3, 4}));
}

TEST_F(PerVertexData, AnAnnotationMayHaveTheFirstVersionOfItsTable) {
  const auto text = [](const std::string& letters) {
    return bytes_of({static_cast<int>(letters.size()) + 1}, big) + letters + '\0';
  };
  const VertexData data = read_vertex_data(
      folder.write("lh.old.annot", bytes_of({4, 3, 7, 1, 0x030201, 2, 99, 0, 7, 1, 2}, big) +
                                       text("table") + text("a") + bytes_of({1, 2, 3, 0}, big) +
                                       text("b") + bytes_of({7, 0, 0, 0}, big)));
  EXPECT_EQ(data.columns.at(0).values, (Values{1, 0, no_label, 1}));
  EXPECT_EQ(data.labels.at(0).at(1).name, "b");
}

TEST_F(PerVertexData, RefusesDataThatDoesNotBelong) {
  Surface right = read("rh.pial", freesurfer_square(0, "-1 0 0"));
  const auto use = [&](const std::string& name, const std::string& bytes) {
    return [&, file = folder.write(name, bytes)] {
      require_data_fits(file, read_vertex_data(file), right);
    };
  };
  EXPECT_NO_THROW(use("rh.sulc", curv)());
  EXPECT_TRUE(refuses(use("lh.sulc", curv), {"lh.sulc", "other hemisphere"}));
  EXPECT_TRUE(refuses(use("a.gii", gifti(metadata({{"AnatomicalStructurePrimary", "CortexLeft"}}) +
                                         data_array("SHAPE", "UINT8", 4, 1, as_text, "1 2 3 4"))),
                      {"CortexLeft", "CortexRight"}));
  EXPECT_TRUE(refuses(use("a.csv", "1\n2\n3\n"), {"3 vertices", "the surface has 4"}));
  EXPECT_TRUE(refuses(use("rh.sulc", curv.substr(0, curv.size() - 1)), {"truncated"}));
  EXPECT_TRUE(refuses(use("a.dscalar.nii", "?"), {"CIFTI"}));
  EXPECT_TRUE(refuses(use("a.gii", square_gifti("")), {"no per-vertex data"}));
  EXPECT_TRUE(is_refused("rh.sulc", curv, {"per-vertex data"}));
}

}  // namespace
}  // namespace surfheat::test
