// Against VTK itself: the files that it writes, what it reads from ours, and its kinds of cell.

#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkCellType.h>
#include <vtkDoubleArray.h>
#include <vtkGenericCell.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkPolyDataReader.h>
#include <vtkPolyDataWriter.h>
#include <vtkStringArray.h>
#include <vtkUnstructuredGrid.h>
#include <vtkXMLPolyDataReader.h>
#include <vtkXMLPolyDataWriter.h>
#include <vtkXMLUnstructuredGridReader.h>

#include <algorithm>
#include <random>
#include <set>

#include "io/mesh/vtk/content.hpp"
#include "mesh/measures.hpp"
#include "mesh/polygons.hpp"
#include "mesh/shapes.hpp"
#include "tests/io/vtk/vtk_fixture.hpp"
#include "tests/support/solids.hpp"

namespace surfheat {
namespace {

using test::mentions;
using Values = std::vector<double>;
using VtkLibrary = test::VtkFixture;

/// A line, an L of area 3 that cannot be fanned from its first corner, and a strip of area 1.
void make_poly_data(vtkPolyData& data) {
  vtkNew<vtkPoints> points;
  for (const auto& [x, y] : std::vector<std::array<double, 2>>{
           {2, 1}, {1, 1}, {1, 2}, {0, 2}, {0, 0}, {2, 0}, {3, 1}, {3, 0}}) {
    points->InsertNextPoint(x, y, 0);
  }
  // Unused points, to fill several compressed blocks.
  while (points->GetNumberOfPoints() < 200) {
    points->InsertNextPoint(0, 0, static_cast<double>(points->GetNumberOfPoints()));
  }
  data.SetPoints(points);
  data.AllocateEstimate(3, 6);
  const std::vector<vtkIdType> ids{0, 1, 2, 3, 4, 5, 0, 5, 6, 7};
  data.InsertNextCell(VTK_LINE, 2, ids.data());
  data.InsertNextCell(VTK_POLYGON, 6, ids.data());
  data.InsertNextCell(VTK_TRIANGLE_STRIP, 4, &ids[6]);
  vtkNew<vtkDoubleArray> id;
  id->SetName("wall \u00b5 id");
  id->SetComponentName(0, "only");
  for (const double value : {10, 20, 30}) {
    id->InsertNextValue(value);
  }
  data.GetCellData()->SetScalars(id);
  vtkNew<vtkStringArray> space;
  space->SetName("SPACE");
  space->InsertNextValue("RAS");
  data.GetFieldData()->AddArray(space);
}

void expect_poly_data(const Surface& surface) {
  ASSERT_EQ(surface.mesh.triangle_count(), 6);
  EXPECT_EQ(surface.mesh.points.back(), (Vec3{0, 0, 199}));
  EXPECT_EQ(surface_area(surface.mesh), 4);
  for (Index triangle = 0; triangle < 6; ++triangle) {
    EXPECT_GE(area_vector(surface.mesh.corners(triangle)).z, 0);
  }
  EXPECT_EQ(surface.cell_arrays.at(0).name, "wall \u00b5 id");
  EXPECT_EQ(surface.cell_arrays.at(0).values, (Values{20, 20, 20, 20, 30, 30}));
  EXPECT_EQ(surface.space, Space::ras);
}

/// `variant` counts through 2 x 2 x 2 x 3 x 4 encodings.
std::string encoded_xml(int variant) {
  vtkNew<vtkPolyData> data;
  make_poly_data(*data);
  vtkNew<vtkXMLPolyDataWriter> writer;
  writer->SetInputData(data);
  writer->SetBlockSize(1200);
  writer->SetByteOrder(variant % 2);
  writer->SetHeaderType(variant / 2 % 2 == 0 ? 32 : 64);
  writer->SetEncodeAppendedData(variant / 4 % 2);
  writer->SetDataMode(variant / 8 % 3);
  writer->SetCompressorType(variant / 24);
  writer->WriteToOutputStringOn();
  writer->Write();
  return writer->GetOutputString();
}

constexpr int xml_variants = 96;

TEST_F(VtkLibrary, ItsXmlIsReadInEveryEncoding) {
  for (int variant = 0; variant < xml_variants; ++variant) {
    SCOPED_TRACE(variant);
    expect_poly_data(read_text("a.vtp", encoded_xml(variant)));
  }
}

TEST_F(VtkLibrary, ItsXmlIsRefusedOrValidWhenDamaged) {
  int refusals = 0;
  for (int variant = 0; variant < xml_variants; ++variant) {
    std::mt19937 random(variant);
    const std::string sound = encoded_xml(variant);
    EXPECT_TRUE(test::refuses([&] { read_text("a.vtp", sound.substr(0, sound.size() - 50)); },
                              {"a.vtp", "truncated"}))
        << variant;
    // Short of the closing tags, which VTK does not look for after appended data.
    const std::size_t cut = 1 + random() % (sound.size() - 50);
    EXPECT_TRUE(test::refuses([&] { read_text("a.vtp", sound.substr(0, cut)); }, {"a.vtp"}))
        << variant;
    for (int trial = 0; trial < 4; ++trial) {
      std::string bytes = sound;
      bytes[random() % bytes.size()] = "/9A\xFF"[random() % 4];
      try {
        const TriangleMesh mesh = read_text("a.vtp", bytes).mesh;
        for (const Triangle& triangle : mesh.triangles) {
          EXPECT_LT(std::ranges::max(triangle), mesh.vertex_count());
        }
      } catch (const BadInput&) {
        ++refusals;
      }
    }
  }
  EXPECT_GT(refusals, 0);
}

TEST_F(VtkLibrary, ItsLegacyFilesAreReadInBothVersions) {
  vtkNew<vtkPolyData> data;
  make_poly_data(*data);
  for (const int version : {42, 51}) {
    for (const int type : {VTK_ASCII, VTK_BINARY}) {
      vtkNew<vtkPolyDataWriter> writer;
      writer->SetInputData(data);
      writer->SetFileVersion(version);
      writer->SetFileType(type);
      writer->SetFileName((folder / "a.vtk").c_str());
      writer->Write();
      expect_poly_data(read(folder / "a.vtk"));
    }
  }
}

template <class Reader>
void expect_read_by(const std::filesystem::path& file, const Surface& surface) {
  vtkNew<Reader> reader;
  reader->SetFileName(file.c_str());
  reader->Update();
  vtkDataSet& data = *reader->GetOutput();
  ASSERT_EQ(data.GetNumberOfPoints(), surface.mesh.vertex_count());
  ASSERT_EQ(data.GetNumberOfCells(), surface.mesh.triangle_count());
  for (Index triangle = 0; triangle < surface.mesh.triangle_count(); ++triangle) {
    for (int corner = 0; corner < 3; ++corner) {
      const double* point = data.GetPoint(data.GetCell(triangle)->GetPointId(corner));
      EXPECT_EQ((Vec3{point[0], point[1], point[2]}), surface.mesh.corners(triangle)[corner]);
    }
  }
  vtkDataArray* array = data.GetPointData()->GetArray(surface.point_arrays[0].name.c_str());
  ASSERT_NE(array, nullptr);
  EXPECT_EQ(array->GetDataTypeSize(), 8);
  EXPECT_EQ(array->GetComponent(11, 1), surface.point_arrays[0].values.back());
  // Where 3D Slicer looks for the space.
  if constexpr (std::is_same_v<Reader, vtkPolyDataReader>) {
    EXPECT_TRUE(mentions(reader->GetHeader(), {"SPACE=LPS"}));
  } else if constexpr (std::is_same_v<Reader, vtkXMLPolyDataReader>) {
    auto* space = vtkStringArray::SafeDownCast(data.GetFieldData()->GetAbstractArray("SPACE"));
    EXPECT_TRUE(space != nullptr && space->GetValue(0) == "LPS");
  }
}

TEST_F(VtkLibrary, ReadsOurFiles) {
  Surface surface{make_sphere(0)};
  surface.point_arrays = {{"<a> & \"\u00b5\" 5%", Values(24, -1e12), 2, ScalarType::int64}};
  surface.groups = {{"a b", {1}, {{0, 1}}}, {"empty"}};
  surface.metadata = {{"key", "two words"}};
  surface.space = Space::lps;
  for (const bool ascii : {false, true}) {
    expect_read_by<vtkPolyDataReader>(write("a.vtk", surface, ascii), surface);
    expect_read_by<vtkXMLPolyDataReader>(write("a.vtp", surface, ascii), surface);
    expect_read_by<vtkXMLUnstructuredGridReader>(write("a.vtu", surface, ascii), surface);
  }
}

/// One cell with its points where VTK's reference element has them.
vtk::Content reference_cell(int type, int listed_as, int point_count, const Vec3& shift = {}) {
  vtkNew<vtkGenericCell> cell;
  cell->SetCellType(type);
  const double* at = cell->GetParametricCoords();
  vtk::Content content{"cell.vtu"};
  vtk::CellArrays cells{{0, static_cast<double>(point_count)}};
  for (int i = 0; i < point_count; ++i) {
    // A pyramid's reference element is a cube whose top stands for the apex.
    const double width = type == VTK_QUADRATIC_PYRAMID ? 1 - at[3 * i + 2] : 1;
    content.points.push_back(Vec3{width * at[3 * i], width * at[3 * i + 1], at[3 * i + 2]} + shift);
    cells.connectivity.push_back(i);
  }
  content.add_cells(cells, listed_as);
  return content;
}

std::size_t used_points(const TriangleMesh& mesh) {
  std::set<Index> used;
  for (const Triangle& triangle : mesh.triangles) {
    used.insert(triangle.begin(), triangle.end());
  }
  return used.size();
}

/// Whether each edge is walked as often one way as the other.
bool is_closed(const TriangleMesh& mesh) {
  std::multiset<Edge> forward;
  std::multiset<Edge> backward;
  for (const Triangle& triangle : mesh.triangles) {
    for (int i = 0; i < 3; ++i) {
      forward.insert({triangle[i], triangle[(i + 1) % 3]});
      backward.insert({triangle[(i + 1) % 3], triangle[i]});
    }
  }
  return forward == backward;
}

struct CellCase {
  int type;
  int points;
  /// The area of a flat cell, or the volume of a solid one.
  double size;
  /// A Lagrange cell that has its points in the order of another type.
  int laid_out_as = type;
};

Surface surface_of(const CellCase& cell, Notices& notices, double mirror = 1) {
  vtk::Content content = reference_cell(cell.laid_out_as, cell.type, cell.points);
  for (Vec3& point : content.points) {
    point.x *= mirror;
  }
  return to_surface(content, notices);
}

// Sizes are sums of a few products of numbers up to 1.
constexpr double rounding = 1e-14;

TEST_F(VtkLibrary, FlatCellsAreCoveredThroughAllTheirPoints) {
  for (const CellCase& cell : {CellCase{VTK_TRIANGLE, 3, 0.5},
                               {VTK_QUAD, 4, 1},
                               {VTK_PIXEL, 4, 1},
                               {VTK_QUADRATIC_TRIANGLE, 6, 0.5},
                               {VTK_BIQUADRATIC_TRIANGLE, 7, 0.5},
                               {VTK_QUADRATIC_LINEAR_QUAD, 6, 1},
                               {VTK_QUADRATIC_QUAD, 8, 1},
                               {VTK_BIQUADRATIC_QUAD, 9, 1},
                               {VTK_LAGRANGE_TRIANGLE, 3, 0.5, VTK_TRIANGLE},
                               {VTK_LAGRANGE_TRIANGLE, 6, 0.5, VTK_QUADRATIC_TRIANGLE},
                               {VTK_LAGRANGE_QUADRILATERAL, 4, 1, VTK_QUAD},
                               {VTK_LAGRANGE_QUADRILATERAL, 9, 1, VTK_BIQUADRATIC_QUAD}}) {
    SCOPED_TRACE(cell.type);
    const TriangleMesh mesh = surface_of(cell, notices).mesh;
    EXPECT_NEAR(surface_area(mesh), cell.size, rounding);
    EXPECT_EQ(used_points(mesh), cell.points);
    for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
      EXPECT_GT(area_vector(mesh.corners(triangle)).z, 0);
    }
  }
}

TEST_F(VtkLibrary, SolidCellsGiveAClosedOutwardBoundaryEitherWayRound) {
  for (const CellCase& cell : {CellCase{VTK_TETRA, 4, 1 / 6.0},
                               {VTK_VOXEL, 8, 1},
                               {VTK_HEXAHEDRON, 8, 1},
                               {VTK_WEDGE, 6, 0.5},
                               {VTK_PYRAMID, 5, 1 / 3.0},
                               {VTK_QUADRATIC_TETRA, 10, 1 / 6.0},
                               {VTK_QUADRATIC_PYRAMID, 13, 1 / 3.0},
                               {VTK_QUADRATIC_LINEAR_WEDGE, 12, 0.5},
                               {VTK_QUADRATIC_WEDGE, 15, 0.5},
                               {VTK_BIQUADRATIC_QUADRATIC_WEDGE, 18, 0.5},
                               {VTK_QUADRATIC_HEXAHEDRON, 20, 1},
                               {VTK_BIQUADRATIC_QUADRATIC_HEXAHEDRON, 24, 1},
                               {VTK_TRIQUADRATIC_HEXAHEDRON, 27, 1},
                               {VTK_LAGRANGE_TETRAHEDRON, 10, 1 / 6.0, VTK_QUADRATIC_TETRA}}) {
    for (const double mirror : {1, -1}) {
      SCOPED_TRACE(cell.type * mirror);
      const TriangleMesh mesh = surface_of(cell, notices, mirror).mesh;
      EXPECT_TRUE(is_closed(mesh));
      EXPECT_NEAR(test::enclosed_volume(mesh).volume, cell.size, rounding);
      // Only the largest has a point inside.
      EXPECT_EQ(used_points(mesh), std::min(cell.points, 26));
    }
  }
  EXPECT_TRUE(mentions(notices.notes, {"cell.vtu", "only the surface is simulated"}));
}

TEST_F(VtkLibrary, AnyTypeOfCellWithAnyNumberOfPointsIsReadOrRefused) {
  std::mt19937 random(1);
  int accepted = 0;
  for (int type = 0; type < 100; ++type) {
    for (const int count :
         {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 13, 15, 18, 19, 20, 21, 24, 27, 40}) {
      vtk::Content content{"cell.vtu"};
      vtk::CellArrays cells{{0, static_cast<double>(count)}};
      std::uniform_real_distribution coordinate;
      for (int i = 0; i < count; ++i) {
        content.points.push_back({coordinate(random), coordinate(random), coordinate(random)});
        cells.connectivity.push_back(i);
      }
      try {
        content.add_cells(cells, type);
        const TriangleMesh mesh = to_surface(content, notices).mesh;
        EXPECT_TRUE(std::exchange(notices.notes, "").find("volume") == std::string::npos ||
                    is_closed(mesh))
            << type << ' ' << count;
        ++accepted;
      } catch (const BadInput& error) {
        EXPECT_TRUE(mentions(error.what(), {"cell.vtu", "cell 0"}));
      }
    }
  }
  EXPECT_GT(accepted, 0);
}

// A stored run continues only on the triangles that it started with.
TEST_F(VtkLibrary, LinearSolidsGiveTheTrianglesThatTheyDoInAGmshFile) {
  for (const auto& [type, shape] : {std::pair{VTK_TETRA, ElementShape::tetrahedron},
                                    {VTK_PYRAMID, ElementShape::pyramid},
                                    {VTK_WEDGE, ElementShape::wedge},
                                    {VTK_HEXAHEDRON, ElementShape::hexahedron}}) {
    for (const double mirror : {1, -1}) {
      const TriangleMesh mesh = surface_of({type, corner_count(shape)}, notices, mirror).mesh;
      const std::array cells{VolumeCell{shape, {0, 1, 2, 3, 4, 5, 6, 7}}};
      EXPECT_EQ(mesh.triangles, volume_boundary(mesh.points, cells).triangles) << type;
    }
  }
}

TEST_F(VtkLibrary, PiecesOfASolidHaveNoWallBetweenThemAndGhostsDoNotCount) {
  vtk::Content content{"pieces.vtu"};
  for (const auto& [x, ghost] : {std::pair{0.0, 0.0}, {1, 0}, {1, 1}}) {
    vtk::Content piece =
        reference_cell(VTK_QUADRATIC_HEXAHEDRON, VTK_QUADRATIC_HEXAHEDRON, 20, {x, 0, 0});
    piece.cell_arrays = {{"vtkGhostType", {ghost}}};
    content.add_piece(piece);
  }
  const TriangleMesh mesh = to_surface(content, notices).mesh;
  EXPECT_TRUE(is_closed(mesh));
  EXPECT_NEAR(surface_area(mesh), 10, rounding);
}

TEST_F(VtkLibrary, FlatCellsLabelASolidsBoundaryOrStandBesideIt) {
  const Surface surface = read_text("a.vtk", R"(# vtk DataFile Version 3.0

ASCII
DATASET UNSTRUCTURED_GRID
POINTS 5 double
0 0 0 1 0 0 0 1 0 0 0 1 -1 0 0
CELLS 3 13
3 0 1 2
3 0 2 4
4 0 1 2 3
CELL_TYPES 3
5 5 10
CELL_DATA 3
FIELD f 1
label 1 3 int
1 2 3
)");
  ASSERT_EQ(surface.mesh.triangle_count(), 5);
  for (Index triangle = 0; triangle < 5; ++triangle) {
    const Vec3 centre = triangle_centroid(surface.mesh.corners(triangle));
    const double flat_label = centre.x < 0 ? 2 : 1;
    EXPECT_EQ(surface.cell_arrays.at(0).values[triangle], centre.z > 0 ? 3 : flat_label);
  }
}

}  // namespace
}  // namespace surfheat
